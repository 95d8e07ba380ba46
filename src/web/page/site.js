// A site's page: its latest causes and issues, its alerts, its entries and its rules.

import { Refusal, clearFaults, counted, find, sentence, showFault } from "./common.js";
import { changeRules, deleteEntry, forget, site } from "./counter.js";
import { action, make, shown } from "./dom.js";
import { dayOf, trends } from "./trend.js";

/** @import {Cause, Entry, Issue, Series} from "./types.js" */

const SHOWN_AT_ONCE = 25;
/** @type {[string, "open_errors" | "total_links" | "internal_links" | "external_links"][]} */
const FIGURES = [
  ["Open errors", "open_errors"],
  ["Links", "total_links"],
  ["Internal", "internal_links"],
  ["External", "external_links"],
];

const content = find("site-content", HTMLElement);
const told = find("site-told", HTMLElement);

/** The address of the report of a site's latest crawl, which only the service keeps. */
const keptReport = (/** @type {string} */ host) => `/page/sites/${encodeURIComponent(host)}/report`;

/** @param {string} host */
export async function showSite(host) {
  find("site-name", HTMLElement).textContent = host;
  told.replaceChildren();
  content.replaceChildren();
  await new SitePage(host).draw().catch((error) => showFault("site", error));
}

/**
 * Fills a long list a few items at a time.
 * @template T
 * @param {T[]} items
 * @param {(item: T, place: number) => HTMLElement} show
 * @param {HTMLElement} list
 */
function inPortions(items, show, list) {
  const more = action("", () => fill());
  const fill = () => {
    const start = list.childElementCount;
    list.append(...items.slice(start, start + SHOWN_AT_ONCE).map((item, place) => show(item, start + place)));
    more.textContent = `Show more, of ${shown(items.length - list.childElementCount)} others`;
    more.hidden = list.childElementCount === items.length;
  };
  fill();
  return [list, more];
}

class SitePage {
  /** @param {string} host */
  constructor(host) {
    this.host = host;
  }

  async draw() {
    const { series, rules } = await site(this.host);
    const reports = series.reduce((sum, { entries }) => sum + entries.length, 0);
    const all = `all ${counted(reports, "report")} of ${this.host}${series.length > 1 ? `, in ${series.length} series` : ""}`;
    const forgetAll = () => {
      if (confirm(`Delete ${all}, with its old hosts and accepted issues?`)) this.change(forget(this.host));
    };
    const ending = make("p", {}, make("button", { id: "forget", onclick: forgetAll }, "Forget this site"));
    content.replaceChildren(...series.map((one) => this.series(one)), this.rules(rules), ending);
  }

  /**
   * @param {Promise<void>} change
   * @param {...(Node | string)} words What to tell once it is made.
   */
  async change(change, ...words) {
    clearFaults();
    try {
      await change;
      await this.draw();
      told.replaceChildren(...words);
      told.focus({ preventScroll: true });
    } catch (error) {
      if (error instanceof Refusal && error.code === "not_found") location.hash = "";
      else showFault("site", error);
    }
  }

  /** @param {Series} series */
  series(series) {
    const { name, entries, alerts, causes, accepted, issues_left_out: leftOut } = series;
    const alert = make("div", { className: "callout error" }, make("h2", {}, "Alerts"), ...alerts.map((words) => make("p", {}, ...sentence(words))));
    const list = make("ol", { className: "causes" });
    const open = causes.length ? inPortions(causes, (cause, number) => this.cause(cause, number, series), list) : [make("p", { className: "clean" }, "No issue is open.")];
    const notes = [
      accepted.length ? `Accepted as known: ${counted(accepted.length, "issue")}.` : "",
      leftOut ? `Of the least important issues, ${shown(leftOut)} were not kept.` : "",
    ];
    return make(
      "section",
      {},
      make("h2", {}, ...sentence(name)),
      ...(alerts.length ? [alert] : []),
      make("div", { className: "card" }, trends(entries)),
      make("div", { className: "card" }, make("h3", {}, `To fix, as of ${dayOf(entries[0])}`), ...open, make("p", { className: "hint" }, notes.join(" "))),
      make("div", { className: "card" }, make("h3", {}, counted(entries.length, "report")), ...this.entries(series)),
    );
  }

  /**
   * @param {Cause} cause
   * @param {number} number
   * @param {Series} series
   */
  cause({ severity, kind, title, subject, detail, rules }, number, { issues, origin }) {
    const own = issues.filter((issue) => issue.cause === number);
    const path = (/** @type {string} */ url) => (url.startsWith(`${origin}/`) ? url.slice(origin.length) : url);
    const line = (/** @type {Issue} */ { url, references, suggested }) =>
      make("li", {}, make("code", {}, path(url)), references > 1 ? `, ${counted(references, "link")}` : "", suggested ? `: change to ${path(suggested)}` : "");
    const details = make("details", {}, make("summary", {}, counted(own.length, "issue")));
    details.addEventListener("toggle", () => details.append(...inPortions(own, line, make("ul"))), { once: true });
    const undo = action("Undo", () => this.change(changeRules(this.host, [], rules), "They are open again."));
    const accept = () => this.change(changeRules(this.host, rules, []), "That is ignored from now on. ", undo);
    // The subject of all of a finding's issues is only its code.
    const onlyUrl = own.length === 1 ? [own[0].url] : [];
    const named = kind === "finding" ? onlyUrl : [subject];
    const words = make("div", {}, make("b", {}, title), " ", ...named.map((url) => make("code", {}, path(url))), make("p", {}, ...sentence(detail)), ...(own.length > 1 ? [details] : []));
    return make("li", {}, make("span", { className: `word ${severity}` }, severity), words, action("Accept", accept, { ariaLabel: `Accept ${title}: ${subject}` }));
  }

  /** @param {Series} series */
  entries({ entries, holds }) {
    const isCrawl = holds !== "backlinks";
    const row = (/** @type {Entry} */ entry) => {
      const figures = FIGURES.map(([title, name]) => {
        const cell = make("td", { className: "number" }, shown(entry[name]));
        cell.dataset.label = title;
        return cell;
      });
      const remove = () => {
        if (confirm(`Delete the report of ${dayOf(entry)} from the history?`)) this.change(deleteEntry(this.host, entry.id), "That report is deleted.");
      };
      const href = entry.report ?? (isCrawl && entry.kept ? keptReport(this.host) : undefined);
      const day = href ? make("a", { href }, dayOf(entry)) : dayOf(entry);
      const button = action("Delete", remove, { ariaLabel: `Delete the report of ${dayOf(entry)}` });
      return make("tr", {}, make("td", {}, day), ...figures, make("td", { className: "button-cell" }, button));
    };
    const headings = make("tr", {}, make("th", {}, "Date"), ...FIGURES.map(([title]) => make("th", { className: "number" }, title)), make("td"));
    const [body, more] = inPortions(entries, row, make("tbody"));
    return [make("table", {}, make("thead", {}, headings), body), more];
  }

  /** @param {string[]} rules */
  rules(rules) {
    const line = (/** @type {string} */ rule) => {
      const undo = () => this.change(changeRules(this.host, [], [rule]), "That rule has ended.");
      return make("li", {}, make("code", {}, rule), action("Undo", undo, { ariaLabel: `Undo ${rule}` }));
    };
    const none = make("p", { className: "hint" }, "None. Accept a cause, and its issues are left out of this site's next reports.");
    const list = rules.length ? inPortions(rules, line, make("ul", { className: "rules" })) : [none];
    return make("section", {}, make("h2", {}, "Accepted as known"), make("div", { className: "card" }, ...list));
  }
}
