// Makes the report's tables sort, filter and search, and opens a page to show its links.
// A sender's text only ever becomes a text node.

/** @typedef {string | number} Cell */
/** @typedef {Cell[]} Row */
/** @typedef {{title: string, kind: string, isFilter: boolean}} Column */

const PAGE_ROWS = 15;
const PRINTED_ROWS = 1000;
const TOOLS_FROM_ROWS = 8;
const MOST_CHOICES = 60;
const [LINK, GOES_TO, ON_PAGE, ANCHOR] = [0, 1, 2, 3];

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {Cell} cell */
const shown = (cell) => (typeof cell === "number" ? cell.toLocaleString("en") : cell);

/**
 * @param {Cell} a
 * @param {Cell} b
 */
const compare = (a, b) => Number(a > b) - Number(a < b);

/**
 * In the data, `true` stands for the text of the cell above.
 * @param {string} id
 * @returns {Row[]}
 */
function readRows(id) {
  const rows = JSON.parse(document.getElementById(id)?.textContent ?? "[]");
  for (let at = 1; at < rows.length; at++) {
    for (let column = 0; column < rows[at].length; column++) {
      if (rows[at][column] === true) rows[at][column] = rows[at - 1][column];
    }
  }
  return rows;
}

/** A table that shows one page of its rows at a time. */
class Grid {
  /**
   * @param {Report} report
   * @param {string} title
   * @param {Column[]} columns
   * @param {Row[]} rows
   */
  constructor(report, title, columns, rows) {
    this.report = report;
    this.title = title;
    this.columns = columns;
    this.rows = rows;
    this.used = [...columns.keys()].filter((column) => rows.some((row) => row[column] !== ""));
    /** The numbers of the rows, as sorted, and of those among them that match. */
    this.order = [...rows.keys()];
    this.matches = this.order;
    this.start = 0;
    /** @type {string[] | undefined} */
    this.searched = undefined;
    /** @type {Map<number, Cell>} */
    this.chosen = new Map();
    this.search = make("input", { type: "search", placeholder: "Search", ariaLabel: `Search ${title}` });
    this.search.addEventListener("input", () => this.filter());
    this.body = make("tbody");
    this.status = make("span", { role: "status" });
    this.previous = make("button", { onclick: () => this.turn(-PAGE_ROWS) }, "Previous");
    this.next = make("button", { onclick: () => this.turn(PAGE_ROWS) }, "Next");
  }

  /** @returns {HTMLElement[]} */
  build() {
    const headings = make("tr", {}, ...this.used.map((column) => this.heading(column)));
    const table = make("table", { ariaLabel: this.title }, make("thead", {}, headings), this.body);
    this.draw();
    if (this.rows.length < TOOLS_FROM_ROWS) return [table];
    const menus = this.used.flatMap((column) => this.menu(column));
    const pager = make("div", { className: "pager" }, this.status, this.previous, this.next);
    return [make("div", { className: "tools" }, this.search, ...menus), table, pager];
  }

  /** @param {number} column */
  heading(column) {
    const { title, kind } = this.columns[column];
    const heading = make("th", { scope: "col", className: kind });
    const button = make("button", { className: "plain", onclick: () => this.sort(column, heading) }, title);
    heading.append(this.rows.length > 1 ? button : title);
    return heading;
  }

  /** @param {number} column */
  menu(column) {
    const { title, isFilter } = this.columns[column];
    const values = isFilter ? [...new Set(this.rows.map((row) => row[column]))].sort(compare) : [];
    if (values.length < 2 || values.length > MOST_CHOICES) return [];
    const choices = values.map((value) => new Option(value === "" ? "(none)" : String(value)));
    const menu = make("select", { ariaLabel: title }, new Option(`${title}: all`), ...choices);
    menu.addEventListener("change", () => {
      if (menu.selectedIndex === 0) this.chosen.delete(column);
      else this.chosen.set(column, values[menu.selectedIndex - 1]);
      this.filter();
    });
    return [menu];
  }

  /**
   * Numbers start with the largest, and empty cells stay last.
   * @param {number} column
   * @param {HTMLElement} heading
   */
  sort(column, heading) {
    const descends = heading.ariaSort ? heading.ariaSort === "ascending" : this.columns[column].kind === "number";
    for (const other of heading.parentElement?.children ?? []) other.ariaSort = null;
    heading.ariaSort = descends ? "descending" : "ascending";
    const cells = this.rows.map((row) => row[column]);
    const sign = descends ? -1 : 1;
    this.order.sort((a, b) => Number(cells[a] === "") - Number(cells[b] === "") || sign * compare(cells[a], cells[b]));
    this.filter();
  }

  filter() {
    const typed = this.search.value.toLowerCase().split(/\s+/);
    const words = typed.filter(Boolean).map((word) => this.report.shortened(word));
    if (words.length > 0) this.searched ??= this.rows.map((row) => row.join("\t").toLowerCase());
    const chosen = [...this.chosen];
    this.matches = this.order.filter(
      (at) =>
        chosen.every(([column, value]) => this.rows[at][column] === value) &&
        words.every((word) => this.searched?.[at].includes(word)),
    );
    this.start = 0;
    this.draw();
  }

  /** @param {number} rows */
  turn(rows) {
    if (this.start + rows < 0 || this.start + rows >= this.matches.length) return;
    this.start += rows;
    this.draw();
  }

  draw(start = this.start, count = PAGE_ROWS) {
    const total = this.matches.length;
    const end = Math.min(start + count, total);
    const rows = this.matches.slice(start, end).map((at) => this.rows[at]);
    this.body.replaceChildren(...rows.map((row) => make("tr", {}, ...this.used.map((at) => this.cell(row, at)))));
    const among = total < this.rows.length ? ` that match, among ${shown(this.rows.length)}` : "";
    this.status.textContent = total ? `${shown(start + 1)}–${shown(end)} of ${shown(total)}${among}` : "Nothing matches.";
    // A button that is really disabled would lose the keyboard's focus.
    this.previous.ariaDisabled = String(start === 0);
    this.next.ariaDisabled = String(end === total);
    this.previous.hidden = this.next.hidden = total <= PAGE_ROWS;
  }

  /**
   * @param {Row} row
   * @param {number} column
   */
  cell(row, column) {
    const { title, kind } = this.columns[column];
    const cell = make("td", { className: kind });
    cell.dataset.label = title;
    const text = shown(row[column]);
    if (text === "") return cell;
    if (kind === "word") cell.append(make("span", { className: `word ${text}` }, text));
    else if (kind === "pages") cell.append(this.report.pageList(text.split("\n")));
    else cell.append(kind === "page" ? this.report.page(text) : text);
    return cell;
  }
}

/** One article, whose pages open to show their links. */
class Report {
  /** @param {HTMLElement} article */
  constructor(article) {
    this.article = article;
    this.origin = article.dataset.origin ?? "";
    /** @type {Map<string | undefined, Grid>} */
    this.grids = new Map();
    for (const holder of /** @type {NodeListOf<HTMLElement>} */ (article.querySelectorAll(".table"))) {
      const columns = [...holder.querySelectorAll("th")].map((heading) => ({
        title: heading.textContent ?? "",
        kind: heading.className,
        isFilter: "filter" in heading.dataset,
      }));
      const title = holder.querySelector("table")?.ariaLabel ?? "";
      this.grids.set(holder.dataset.name, new Grid(this, title, columns, readRows(holder.dataset.rows ?? "")));
    }
    this.links = this.grids.get("links");
    const pages = this.links && this.grids.get("pages");
    this.pages = new Set(pages?.rows.map((row) => row[0]));
    for (const [name, grid] of this.grids) {
      article.querySelector(`[data-name="${name}"]`)?.replaceChildren(...grid.build());
    }
  }

  /**
   * An address on the site goes by its path.
   * @param {string} url
   */
  shortened(url) {
    const path = url.slice(this.origin.length);
    return url.startsWith(this.origin) && /^\/(?!\/)/.test(path) ? path : url;
  }

  /** @param {string} address */
  page(address) {
    if (!this.pages.has(address)) return address;
    return make("button", { className: "plain", ariaHasPopup: "dialog", onclick: () => this.open(address) }, address);
  }

  /** @param {string[]} addresses */
  pageList([first, ...others]) {
    if (others.length === 0) return this.page(first);
    const list = make("ul");
    const details = make("details", {}, make("summary", {}, first, " ", make("small", {}, "and more")), list);
    const fill = () => list.append(...others.map((address) => make("li", {}, this.page(address))));
    details.addEventListener("toggle", fill, { once: true });
    return details;
  }

  /** @param {string} address */
  open(address) {
    const { columns = [], rows = [] } = this.links ?? {};
    const target = (/** @type {Row} */ row) => row[GOES_TO] || this.shortened(String(row[LINK]).split("#")[0]);
    const part = (/** @type {string} */ title, /** @type {Row[]} */ links, /** @type {number[]} */ leading) => {
      const kept = [...leading, ...[...columns.keys()].slice(ANCHOR)];
      const keptRows = links.map((row) => kept.map((at) => row[at]));
      const grid = new Grid(this, title, kept.map((at) => columns[at]), keptRows);
      const heading = make("h3", {}, `${title} `, make("span", { className: "count" }, shown(links.length)));
      return make("section", {}, heading, ...(links.length ? grid.build() : [make("p", {}, "None in this file.")]));
    };
    const dialog = make("dialog", { ariaLabel: `Links of ${address}`, onclose: () => dialog.remove() });
    dialog.append(
      make("header", {}, make("h2", {}, address), make("button", { onclick: () => dialog.close() }, "Close")),
      part("Links straight to this page", rows.filter((row) => target(row) === address), [ON_PAGE]),
      part("Links from this page", rows.filter((row) => row[ON_PAGE] === address), [LINK, GOES_TO]),
    );
    this.article.append(dialog);
    dialog.showModal();
  }
}

const grids = [...document.querySelectorAll("article")].flatMap((article) => [...new Report(article).grids.values()]);
const findings = [.../** @type {NodeListOf<HTMLDetailsElement>} */ (document.querySelectorAll(".finding"))];
for (const finding of findings) finding.open = finding.dataset.severity === "error";

addEventListener("beforeprint", () => {
  const closed = findings.filter((finding) => !finding.open);
  for (const finding of closed) finding.open = true;
  for (const grid of grids) grid.draw(0, PRINTED_ROWS);
  const restore = () => {
    for (const finding of closed) finding.open = false;
    for (const grid of grids) grid.draw();
  };
  addEventListener("afterprint", restore, { once: true });
});
