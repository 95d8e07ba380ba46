// Makes a report's tables interactive, and prepares the report for printing.

import { Article } from "./article.js";
import { make } from "./dom.js";

/** How many rows of a table are printed, so that a report takes about ten sheets. */
const PRINTED_ROWS = { error: 12, warning: 6, notice: 3, other: 25 };
const PRINTED_ROWS_ON_REQUEST = 1000;

/**
 * Scrolls to a section. Following the link would add an entry to the tab's history that lacks the tables' filters.
 * @param {MouseEvent} event
 */
function scrollWithinThePage(event) {
  const link = /** @type {Element} */ (event.target).closest("nav a[href^='#']");
  const section = link && document.getElementById(link.getAttribute("href")?.slice(1) ?? "");
  if (!section) return;
  event.preventDefault();
  section.tabIndex = -1;
  section.focus({ preventScroll: true });
  section.scrollIntoView();
}

/**
 * @param {HTMLElement} main
 * @param {AbortSignal} [signal] Abort it when the report is taken off the page, to remove its print handler.
 */
export function activate(main, signal) {
  const grids = [...main.querySelectorAll("article")].flatMap((article) => [...new Article(article).grids]);
  const findings = [.../** @type {NodeListOf<HTMLDetailsElement>} */ (main.querySelectorAll(".finding"))];
  for (const finding of findings) finding.open = finding.dataset.severity === "error";

  const everything = make("input", { type: "checkbox" });
  everything.onchange = () => main.classList.toggle("prints-all", everything.checked);
  const print = make("button", { onclick: () => window.print() }, "Print");
  const label = make("label", {}, everything, "With all pages, hosts and links");
  main.querySelector(".contents")?.before(make("div", { className: "printing" }, print, label));
  main.addEventListener("click", scrollWithinThePage);

  const beforePrint = () => {
    const closed = findings.filter((finding) => !finding.open);
    for (const finding of closed) finding.open = true;
    for (const [holder, grid] of grids) {
      const severity = /** @type {keyof PRINTED_ROWS} */ (holder.closest("details")?.dataset.severity ?? "other");
      grid.draw(everything.checked ? PRINTED_ROWS_ON_REQUEST : PRINTED_ROWS[severity]);
    }
    const restore = () => {
      for (const finding of closed) finding.open = false;
      for (const [, grid] of grids) grid.draw();
    };
    addEventListener("afterprint", restore, { once: true });
  };
  addEventListener("beforeprint", beforePrint, { signal });
}
