// One report: its tables, and the URLs, pages and hosts that open to show their links.

import { action, download, make, showDialog, shown } from "./dom.js";
import { Grid } from "./grid.js";
import { lines, reader, readRows, shortened, toCsv } from "./rows.js";

/** @import {Cell, Column, Row} from "./rows.js" */
/** @import {Table} from "./grid.js" */

/** The keys of the columns that say where a link is and where it goes. A dialog shows only some of them. */
const ENDS_OF_A_LINK = ["link", "target", "end", "page"];
const PRINTED_PAGES = 12;
const SAYS_COPIED_MS = 2000;
/** The downloaded redirect map has the same headings as the one that the command line writes. */
const MAP_HEADINGS = ["old_url", "new_url", "by", "inlinks"];

export class Article {
  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.origin = element.dataset.origin ?? "";
    /** @type {Map<HTMLElement, Grid>} */
    this.grids = new Map();
    for (const holder of /** @type {NodeListOf<HTMLElement>} */ (element.querySelectorAll(".table"))) {
      this.grids.set(holder, new Grid(this.table(holder)));
    }
    const named = (/** @type {string} */ name) =>
      [...this.grids].find(([holder]) => holder.dataset.name === name)?.[1].table;
    this.links = named("links");
    const ofLink = (/** @type {string} */ key) => reader(this.links?.columns ?? [], key);
    this.link = {
      written: ofLink("link"),
      target: ofLink("target"),
      end: ofLink("end"),
      page: ofLink("page"),
      host: ofLink("host"),
    };
    const { columns = [], rows = [] } = (this.links && named("pages")) ?? {};
    const [address, linking] = [reader(columns, "page"), reader(columns, "linking")];
    /** Maps each page that opens a dialog to the number of other pages that link to it. */
    this.pages = new Map(rows.map((row) => [address(row), linking(row)]));
    for (const [holder, grid] of this.grids) holder.replaceChildren(...grid.build());
    const map = named("moved");
    if (map) element.querySelector(".table[data-name=moved]")?.prepend(mapButton(map));
  }

  /**
   * @param {HTMLElement} holder
   * @returns {Table}
   */
  table(holder) {
    const columns = [...holder.querySelectorAll("th")].map((heading) => ({
      title: heading.textContent ?? "",
      kind: heading.className,
      isFilter: "filter" in heading.dataset,
      key: heading.dataset.key,
    }));
    const id = holder.dataset.rows ?? "";
    const table = { ...this.plainTable(holder.querySelector("table")?.ariaLabel ?? "", columns, readRows(id)), id };
    if (holder.dataset.name === "causes") table.button = (row) => ticketButton(String(reader(columns, "ticket")(row)));
    if (holder.dataset.name === "links") table.destination = (row) => this.target(row);
    return table;
  }

  /**
   * @param {string} title
   * @param {Column[]} columns
   * @param {Row[]} rows
   * @returns {Table}
   */
  plainTable(title, columns, rows) {
    /** @type {Table["content"]} */
    const content = (kind, text, row, isPrinted) => {
      if (kind === "word") return make("span", { className: `word ${text}` }, text);
      if (kind === "pages") return isPrinted ? printedList(text.split("\n")) : this.pageList(text.split("\n"));
      if (isPrinted) return text;
      if (kind === "url") return dialogButton(text, () => this.openUrl(text, reader(columns, "pages")(row)));
      if (kind === "host" && this.links) return dialogButton(text, () => this.openHost(text));
      return kind === "page" ? this.page(text) : text;
    };
    return { title, columns, rows, origin: this.origin, content };
  }

  /** @param {Row} link */
  target(link) {
    return this.link.target(link) || shortened(String(this.link.written(link)).split("#")[0], this.origin);
  }

  /** @param {string} address */
  page(address) {
    return this.pages.has(address) ? dialogButton(address, () => this.openPage(address)) : address;
  }

  /** @param {string[]} addresses */
  pageList([first, ...others]) {
    if (others.length === 0) return this.page(first);
    const list = make("ul");
    const summary = make("summary", {}, first, " ", make("small", {}, `and ${shown(others.length)} more`));
    const details = make("details", {}, summary, list);
    const fill = () => others.forEach((address) => list.append(make("li", {}, this.page(address))));
    details.addEventListener("toggle", fill, { once: true });
    return details;
  }

  /**
   * @param {string} title
   * @param {Column[]} columns
   * @param {Row[]} rows
   */
  part(title, columns, rows) {
    const grid = new Grid(this.plainTable(title, columns, rows));
    const heading = make("h3", {}, `${title} `, make("span", { className: "count" }, shown(rows.length)));
    return make("section", {}, heading, ...(rows.length ? grid.build() : [make("p", {}, "None in this file.")]));
  }

  /**
   * @param {string} title
   * @param {Row[]} links
   * @param {(Column & {of: (link: Row) => Cell})[]} leading These replace the columns of a link's two ends.
   */
  partWithLinks(title, links, leading) {
    const others = (this.links?.columns ?? []).flatMap((column, at) =>
      ENDS_OF_A_LINK.includes(column.key ?? "") ? [] : [{ ...column, of: (/** @type {Row} */ link) => link[at] }],
    );
    const columns = [...leading, ...others];
    return this.part(title, columns, links.map((link) => columns.map((column) => column.of(link))));
  }

  /** @param {(link: Row) => boolean} isWanted */
  linksWhere(isWanted) {
    return this.links?.rows.filter(isWanted) ?? [];
  }

  /** @param {string[]} keys */
  columns(...keys) {
    const all = this.links?.columns ?? [];
    const withKey = (/** @type {string} */ key) => all.filter((column) => column.key === key);
    return keys.flatMap((key) => withKey(key).map((column) => ({ ...column, of: reader(all, key) })));
  }

  /**
   * Shows the links to a URL. The table of links has no images or scripts, so for those it shows the pages instead.
   * @param {string} url
   * @param {Cell} pages
   */
  openUrl(url, pages) {
    const links = this.linksWhere((link) => this.target(link) === url);
    const onPages = lines(pages).filter(Boolean).map((page) => [page]);
    const part = links.length
      ? this.partWithLinks("Links to this URL", links, this.columns("page", "link"))
      : this.part("Pages with this URL", [{ title: "On page", kind: "page", isFilter: false }], onPages);
    showDialog(this.element, url, part);
  }

  /** @param {string} address */
  openPage(address) {
    const { end, page } = this.link;
    const redirectedUrl = (/** @type {Row} */ link) => end(link) && this.target(link);
    const via = { title: "Via", kind: "address", isFilter: false, of: redirectedUrl };
    const leadHere = this.linksWhere((link) => (end(link) || this.target(link)) === address && page(link) !== address);
    const incoming = this.partWithLinks("Links to this page", leadHere, [...this.columns("page"), via]);
    const pages = this.pages.get(address);
    if (pages) incoming.querySelector(".count")?.append(`, on ${shown(pages)} other ${pages === 1 ? "page" : "pages"}`);
    const standHere = this.linksWhere((link) => page(link) === address);
    const outgoing = this.partWithLinks("Links from this page", standHere, this.columns("link", "target", "end"));
    showDialog(this.element, address, incoming, outgoing);
  }

  /** @param {string} host */
  openHost(host) {
    const links = this.linksWhere((link) => this.link.host(link) === host);
    showDialog(this.element, host, this.partWithLinks("Links", links, this.columns("link", "target", "page")));
  }
}

/**
 * @param {string} text
 * @param {() => void} open
 */
const dialogButton = (text, open) => action(text, open, { ariaHasPopup: "dialog" });

/** @param {string[]} addresses */
function printedList(addresses) {
  const more = addresses.length - PRINTED_PAGES;
  return addresses.slice(0, PRINTED_PAGES).join(", ") + (more > 0 ? `, and ${shown(more)} more` : "");
}

/**
 * Returns a button that downloads the whole redirect map, whatever the table's filters show.
 * @param {Table} map
 */
function mapButton({ columns, rows, origin }) {
  const save = () => {
    const mapColumns = columns.map((column, at) => ({ ...column, title: MAP_HEADINGS[at] }));
    const mapRows = rows.map(([from, to, by, inlinks]) => [from, to, to ? by : "", inlinks]);
    download(toCsv(mapColumns, mapRows, origin), `${new URL(origin).hostname}-redirect-map.csv`);
  };
  return make("div", { className: "tools" }, action("Download the map to fill in (CSV)", save));
}

/**
 * Makes the button that copies a problem's ticket. If the page may not use the clipboard, a dialog shows the text.
 * @param {string} text
 */
function ticketButton(text) {
  const label = "Copy ticket";
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), SAYS_COPIED_MS);
    } catch {
      const field = make("textarea", { value: text, readOnly: true, rows: 12, ariaLabel: "Ticket" });
      showDialog(document.body, "Copy this ticket", field);
      field.select();
    }
  };
  const button = action(label, copy, { ariaLive: "polite" });
  return button;
}
