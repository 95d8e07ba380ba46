// The controls below a long table.

import { make, shown } from "./dom.js";

export const PAGE_ROWS = 15;
const LONGER_PAGES = [100, 500];

export class Pager {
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
