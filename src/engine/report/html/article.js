// One report: its tables, and the pages and hosts that open to show their links.

import { action, make, showDialog, shown } from "./dom.js";
import { Grid } from "./grid.js";
import { readRows, shortened, whole } from "./rows.js";
import { ticket, ticketButton } from "./tickets.js";

/** @import {Column, Row} from "./rows.js" */
/** @import {Table} from "./grid.js" */

/** The first columns of the tables of links, of pages and of causes. */
const [LINK, GOES_TO, ENDS_AT, ON_PAGE, ANCHOR] = [0, 1, 2, 3, 4];
const [PAGE, LINKING_PAGES] = [0, 3];
const [SUBJECT, FINDING, ITS_ISSUES] = [0, 1, 6];
const PRINTED_PAGES = 12;

export class Article {
  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.origin = element.dataset.origin ?? "";
    /** @type {Map<HTMLElement, Grid>} */
    this.grids = new Map();
    /** @type {Map<string, import("./tickets.js").Finding>} By their titles. */
    this.findings = new Map();
    for (const holder of /** @type {NodeListOf<HTMLElement>} */ (element.querySelectorAll(".table"))) {
      this.grids.set(holder, new Grid(this.table(holder)));
    }
    const named = (/** @type {string} */ name) => [...this.grids].find(([holder]) => holder.dataset.name === name)?.[1].table;
    this.links = named("links");
    this.pages = new Map((this.links && named("pages"))?.rows.map((row) => [row[PAGE], row]));
    for (const [holder, grid] of this.grids) holder.replaceChildren(...grid.build());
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
    }));
    const id = holder.dataset.rows ?? "";
    const table = { ...this.plainTable(holder.querySelector("table")?.ariaLabel ?? "", columns, readRows(id)), id };
    const advice = holder.closest(".finding")?.querySelector(".advice")?.textContent;
    if (typeof advice === "string") {
      const finding = { title: table.title, advice, rows: table.rows };
      this.findings.set(table.title, finding);
      table.button = (row) => ticketButton(() => ticket({ ...finding, rows: [row] }, String(row[SUBJECT]), this.origin));
    }
    if (holder.dataset.name === "causes") table.button = (row) => ticketButton(() => this.ticketOfCause(row));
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
    return { title, columns, rows, origin: this.origin, content: this.content.bind(this) };
  }

  /** @param {Row} cause */
  ticketOfCause(cause) {
    const finding = this.findings.get(String(cause[FINDING])) ?? { title: String(cause[FINDING]), advice: "", rows: [] };
    const urls = new Set(String(cause[ITS_ISSUES] || cause[SUBJECT]).split("\n"));
    const rows = finding.rows.filter((issue) => urls.has(String(issue[SUBJECT])));
    return ticket({ ...finding, rows }, String(cause[SUBJECT]), this.origin);
  }

  /** @param {Row} link */
  target(link) {
    return link[GOES_TO] || shortened(String(link[LINK]).split("#")[0], this.origin);
  }

  /**
   * @param {string} kind
   * @param {string} text
   * @param {boolean} isPrinted
   * @returns {Node | string}
   */
  content(kind, text, isPrinted) {
    if (kind === "word") return make("span", { className: `word ${text}` }, text);
    if (kind === "pages") return isPrinted ? printedList(text.split("\n")) : this.pageList(text.split("\n"));
    if (kind === "page" && this.pages.has(text) && !isPrinted) return action(text, () => this.openPage(text), { ariaHasPopup: "dialog" });
    if (kind === "host" && this.links && !isPrinted) return action(text, () => this.openHost(text), { ariaHasPopup: "dialog" });
    return text;
  }

  /** @param {string[]} addresses */
  pageList([first, ...others]) {
    const page = (/** @type {string} */ address) => this.content("page", address, false);
    if (others.length === 0) return page(first);
    const list = make("ul");
    const details = make("details", {}, make("summary", {}, first, " ", make("small", {}, "and more")), list);
    details.addEventListener("toggle", () => list.append(...others.map((address) => make("li", {}, page(address)))), { once: true });
    return details;
  }

  /**
   * @param {string} title
   * @param {(link: Row) => boolean} isWanted
   * @param {(Column & {of: (link: Row) => import("./rows.js").Cell})[]} leading The columns before the anchor.
   */
  part(title, isWanted, leading) {
    const { columns = [], rows = [] } = this.links ?? {};
    const links = rows.filter(isWanted).map((link) => [...leading.map((column) => column.of(link)), ...link.slice(ANCHOR)]);
    const grid = new Grid(this.plainTable(title, [...leading, ...columns.slice(ANCHOR)], links));
    const heading = make("h3", {}, `${title} `, make("span", { className: "count" }, shown(links.length)));
    return make("section", {}, heading, ...(links.length ? grid.build() : [make("p", {}, "None in this file.")]));
  }

  /** @param {number[]} places */
  columnsAt(...places) {
    return places.flatMap((at) => (this.links ? [{ ...this.links.columns[at], of: (/** @type {Row} */ link) => link[at] }] : []));
  }

  /** @param {string} address */
  openPage(address) {
    const via = { title: "Via", kind: "address", isFilter: false, of: (/** @type {Row} */ link) => link[ENDS_AT] && this.target(link) };
    const leadsHere = (/** @type {Row} */ link) => (link[ENDS_AT] || this.target(link)) === address && link[ON_PAGE] !== address;
    const incoming = this.part("Links to this page", leadsHere, [...this.columnsAt(ON_PAGE), via]);
    const pages = this.pages.get(address)?.[LINKING_PAGES];
    if (pages) incoming.querySelector(".count")?.append(`, on ${shown(pages)} other ${pages === 1 ? "page" : "pages"}`);
    const outgoing = this.part("Links from this page", (link) => link[ON_PAGE] === address, this.columnsAt(LINK, GOES_TO, ENDS_AT));
    showDialog(this.element, address, incoming, outgoing);
  }

  /** @param {string} host */
  openHost(host) {
    const isOnHost = (/** @type {import("./rows.js").Cell} */ address) => {
      const url = whole(address, this.origin);
      return url.includes(host) && URL.canParse(url) && new URL(url).hostname === host;
    };
    const isAtEitherEnd = (/** @type {Row} */ link) => isOnHost(this.target(link)) || isOnHost(link[ON_PAGE]);
    showDialog(this.element, host, this.part("Links", isAtEitherEnd, this.columnsAt(LINK, GOES_TO, ON_PAGE)));
  }
}

/** @param {string[]} addresses */
function printedList(addresses) {
  return addresses.slice(0, PRINTED_PAGES).join(", ") + (addresses.length > PRINTED_PAGES ? ", and more" : "");
}
