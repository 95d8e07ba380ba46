// A table that sorts, filters and searches, and shows one page of its rows at a time.

import { action, download, make, shown } from "./dom.js";
import { compare, isShown, lines, search, searchedText, toCsv } from "./rows.js";

/** @import {Cell, Column, Row} from "./rows.js" */
/**
 * @typedef {object} View What the reader has chosen to see of a table.
 * @property {string} search
 * @property {Record<number, Cell>} chosen The value that is chosen in each column's menu.
 * @property {{column: number, descends: boolean}} [sorted]
 * @property {number} start
 * @property {number} pageRows
 */

/**
 * @typedef {object} Table
 * @property {string} title
 * @property {Column[]} columns
 * @property {Row[]} rows
 * @property {string} origin
 * @property {(kind: string, text: string, row: Row, isPrinted: boolean) => Node | string} content Fills a cell.
 * @property {(row: Row) => Cell} [destination] Returns the URL that a row leads to. The default is its first cell.
 * @property {(row: Row) => Node} [button] Makes the button at the end of each row.
 * @property {string} [id] A table with an id keeps its view through a reload. A table in a dialog has none.
 */

const PAGE_ROWS = 15;
const LONGER_PAGES = [100, 500];
const TOOLS_FROM_ROWS = 8;
const MOST_CHOICES = 60;
const KEEP_AFTER_MS = 200;

export class Grid {
  /** @param {Table} table */
  constructor(table) {
    this.table = table;
    const isFilled = (/** @type {number} */ column) => table.rows.some((row) => row[column] !== "");
    this.used = [...table.columns.keys()].filter((column) => isShown(table.columns[column]) && isFilled(column));
    /** @type {View} */
    this.view = { search: "", chosen: {}, start: 0, pageRows: PAGE_ROWS, ...history.state?.views?.[table.id ?? ""] };
    /** `order` holds the numbers of all rows as they are sorted, and `matches` those that pass the filters. */
    this.order = [...table.rows.keys()];
    this.matches = this.order;
    /** @type {string[] | undefined} */
    this.searched = undefined;
    this.keeping = 0;
    this.headings = this.used.map((column) => this.heading(column));
    this.body = make("tbody");
    const aboveButtons = table.button ? [make("td", { className: "button-cell" })] : [];
    const headings = make("tr", {}, ...this.headings, ...aboveButtons);
    this.element = make("table", { ariaLabel: table.title }, make("thead", {}, headings), this.body);
    this.pager = new Pager((start, pageRows) => this.turn(start, pageRows));
  }

  /** @returns {HTMLElement[]} */
  build() {
    this.sort();
    this.filter();
    this.draw();
    const { title, columns, rows, id } = this.table;
    const save = action("Download these rows", () => this.save());
    if (rows.length < TOOLS_FROM_ROWS) {
      return id ? [this.element] : [make("div", { className: "tools" }, save), this.element];
    }
    const value = this.view.search;
    const field = make("input", { type: "search", placeholder: "Search", ariaLabel: `Search ${title}`, value });
    field.addEventListener("input", () => this.change({ search: field.value }));
    const menus = [...columns.keys()].flatMap((column) => this.menu(column));
    return [make("div", { className: "tools" }, field, ...menus, save), this.element, this.pager.element];
  }

  /** @param {number} column */
  heading(column) {
    const { title, kind } = this.table.columns[column];
    const onclick = () => {
      const { sorted } = this.view;
      // The first click on a column of numbers sorts it with the largest first.
      this.view.sorted = { column, descends: sorted?.column === column ? !sorted.descends : kind === "number" };
      this.sort();
      this.change({});
    };
    return make("th", { scope: "col", className: kind }, this.table.rows.length > 1 ? action(title, onclick) : title);
  }

  /** @param {number} column */
  menu(column) {
    const { title, isFilter } = this.table.columns[column];
    const values = isFilter ? [...new Set(this.table.rows.flatMap((row) => lines(row[column])))].sort(compare) : [];
    if (values.length < 2 || values.length > MOST_CHOICES) return [];
    const choices = values.map((value) => new Option(value === "" ? "(none)" : String(value)));
    const menu = make("select", { ariaLabel: title }, new Option(`${title}: all`), ...choices);
    menu.selectedIndex = values.indexOf(this.view.chosen[column]) + 1;
    menu.addEventListener("change", () => {
      const chosen = { ...this.view.chosen, [column]: values[menu.selectedIndex - 1] };
      if (menu.selectedIndex === 0) delete chosen[column];
      this.change({ chosen });
    });
    return [menu];
  }

  /** Sorts the rows. Empty cells stay last in either direction. */
  sort() {
    if (!this.view.sorted) return;
    const { column, descends } = this.view.sorted;
    const direction = descends ? "descending" : "ascending";
    this.headings.forEach((heading, at) => (heading.ariaSort = this.used[at] === column ? direction : null));
    const cells = this.table.rows.map((row) => row[column]);
    const sign = descends ? -1 : 1;
    this.order.sort((a, b) => Number(cells[a] === "") - Number(cells[b] === "") || sign * compare(cells[a], cells[b]));
  }

  filter() {
    const { columns, rows, origin, destination = (/** @type {Row} */ row) => row[0] } = this.table;
    const chosen = Object.entries(this.view.chosen);
    const isChosen = (/** @type {Row} */ row) =>
      chosen.every(([column, value]) => lines(row[Number(column)]).includes(value));
    this.matches = this.order.filter((at) => isChosen(rows[at]));
    if (this.view.search.trim() === "") return;
    const searched = (this.searched ??= rows.map((row) => searchedText(row, columns, origin)));
    this.matches = search(this.view.search, this.matches, {
      origin,
      textOf: (at) => searched[at],
      destinationOf: (at) => destination(rows[at]),
    });
  }

  /** @param {Partial<View>} change */
  change(change) {
    Object.assign(this.view, change, { start: 0 });
    this.filter();
    this.draw();
    this.keep();
  }

  /**
   * @param {number} start
   * @param {number} pageRows
   */
  turn(start, pageRows) {
    Object.assign(this.view, { start, pageRows });
    this.draw();
    this.keep();
    if (this.element.getBoundingClientRect().top < 0) this.element.scrollIntoView();
  }

  /** Stores the view in the tab's history. Quick changes are stored together, because browsers limit the rate. */
  keep() {
    const { id } = this.table;
    if (!id) return;
    const store = () => {
      const views = { ...history.state?.views, [id]: this.view };
      history.replaceState({ ...history.state, views }, "");
    };
    if (this.keeping === 0) store();
    clearTimeout(this.keeping);
    this.keeping = setTimeout(() => {
      this.keeping = 0;
      store();
    }, KEEP_AFTER_MS);
  }

  /** @param {number} [printedRows] For printing: show this many rows from the first, whatever the pager says. */
  draw(printedRows) {
    const isPrinted = printedRows !== undefined;
    const [start, count] = isPrinted ? [0, printedRows] : [this.view.start, this.view.pageRows];
    const rows = this.matches.slice(start, start + count).map((at) => this.row(this.table.rows[at], isPrinted));
    this.body.replaceChildren(...rows);
    this.pager.show(start, count, this.matches.length, this.table.rows.length);
  }

  /**
   * @param {Row} row
   * @param {boolean} isPrinted
   */
  row(row, isPrinted) {
    const { columns, content, button } = this.table;
    const cells = this.used.map((column) => {
      const [{ title, kind }, text] = [columns[column], shown(row[column])];
      const cell = make("td", { className: kind }, ...(text === "" ? [] : [content(kind, text, row, isPrinted)]));
      cell.dataset.label = title;
      return cell;
    });
    return make("tr", {}, ...cells, ...(button ? [make("td", { className: "button-cell" }, button(row))] : []));
  }

  save() {
    const { title, columns, rows, origin } = this.table;
    const name = `${new URL(origin).hostname}-${title}`.toLowerCase().replace(/[^a-z0-9.]+/g, "-");
    download(toCsv(columns, this.matches.map((at) => rows[at]), origin), `${name}.csv`);
  }
}

/** The controls below a long table. */
class Pager {
  /** @param {(start: number, pageRows: number) => void} onTurn */
  constructor(onTurn) {
    this.start = 0;
    this.pageRows = PAGE_ROWS;
    this.total = 0;
    const turnTo = (/** @type {number} */ page) => {
      const start = Math.min(Math.max(page, 0), this.lastPage()) * this.pageRows;
      onTurn(start, this.pageRows);
    };
    const button = (/** @type {string} */ label, /** @type {() => number} */ page) =>
      make("button", { onclick: () => turnTo(page()) }, label);
    this.back = [button("First", () => 0), button("Previous", () => this.page() - 1)];
    this.forth = [button("Next", () => this.page() + 1), button("Last", () => this.lastPage())];
    this.number = make("input", { type: "number", min: "1", ariaLabel: "Page" });
    this.number.addEventListener("change", () => turnTo(Math.floor(this.number.valueAsNumber - 1) || 0));
    const lengths = [PAGE_ROWS, ...LONGER_PAGES].map((rows) => new Option(`${rows} rows`, String(rows)));
    this.length = make("select", { ariaLabel: "Rows on a page" }, ...lengths);
    this.length.addEventListener("change", () => onTurn(0, Number(this.length.value)));
    this.status = make("span", { role: "status" });
    this.controls = make("div", {}, ...this.back, this.number, ...this.forth, this.length);
    this.element = make("div", { className: "pager" }, this.status, this.controls);
  }

  page() {
    return Math.floor(this.start / this.pageRows);
  }

  lastPage() {
    return Math.max(0, Math.ceil(this.total / this.pageRows) - 1);
  }

  /**
   * @param {number} start
   * @param {number} pageRows
   * @param {number} total The rows that match.
   * @param {number} all
   */
  show(start, pageRows, total, all) {
    Object.assign(this, { start, pageRows, total });
    const end = Math.min(start + pageRows, total);
    const among = total < all ? ` that match, among ${shown(all)}` : "";
    const range = `${shown(start + 1)}–${shown(end)} of ${shown(total)}`;
    this.status.textContent = total ? range + among : "Nothing matches.";
    // The buttons are only marked as disabled, because a disabled button would lose the keyboard's focus.
    for (const button of this.back) button.ariaDisabled = String(start === 0);
    for (const button of this.forth) button.ariaDisabled = String(end === total);
    Object.assign(this.number, { value: this.page() + 1, max: this.lastPage() + 1 });
    this.length.value = String(pageRows);
    this.controls.hidden = total <= PAGE_ROWS;
  }
}
