// A site's page: its latest problems, its alerts, its entries and its settings.

import { Refusal, clearFaults, counted, find, sentence, showFault } from "./common.js";
import { changeSettings, deleteEntry, forget, site } from "./counter.js";
import { action, make, shown } from "./dom.js";
import { dayOf, trends } from "./trend.js";

/** @import {Cause, Entry, Issue, Series, SettingChanges, Site} from "./types.js" */

const SHOWN_AT_ONCE = 25;
/** @type {[string, "open_problems" | "total_links" | "internal_links" | "external_links"][]} */
const FIGURES = [
  ["Open problems", "open_problems"],
  ["Links", "total_links"],
  ["Internal", "internal_links"],
  ["External", "external_links"],
];

const content = find("site-content", HTMLElement);
const told = find("site-told", HTMLElement);

/** Returns the address of the report of a site's latest crawl, which only the service keeps. */
const keptReport = (/** @type {string} */ host) => `/page/sites/${encodeURIComponent(host)}/report`;

/**
 * Makes a button that takes a double click as one click. The second click would otherwise land on the row that has
 * moved up meanwhile.
 * @param {string} label
 * @param {() => void} onclick
 * @param {string} [ariaLabel]
 */
function singleAction(label, onclick, ariaLabel) {
  const button = action(label, () => undefined, { ariaLabel });
  button.onclick = (event) => event.detail > 1 || onclick();
  return button;
}

/**
 * @param {string} url
 * @param {string} origin
 */
const pathOn = (url, origin) => (url.startsWith(`${origin}/`) ? url.slice(origin.length) : url);

/** @type {(...children: (Node | string)[]) => HTMLElement} */
const card = (...children) => make("div", { className: "card" }, ...children);

/** @type {(text: string) => HTMLElement} */
const hint = (text) => make("p", { className: "hint" }, text);

/**
 * Returns one callout with these sentences, or none if there are no sentences.
 * @param {string} tone
 * @param {string[]} lines
 */
function callouts(tone, lines) {
  const paragraphs = lines.map((words) => make("p", {}, ...sentence(words)));
  return lines.length ? [make("div", { className: `callout ${tone}` }, ...paragraphs)] : [];
}

/** @param {string} host */
export async function showSite(host) {
  find("site-name", HTMLElement).textContent = host;
  told.replaceChildren();
  content.replaceChildren();
  await new SitePage(host).draw().catch((error) => showFault("site", error));
}

/**
 * Fills a long list a few items at a time, and returns the list with its button for more.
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
    this.name = host;
    this.isChanging = false;
  }

  async draw() {
    const remembered = await site(this.host);
    const { name, series } = remembered;
    find("site-name", HTMLElement).textContent = this.name = name;
    const reports = series.reduce((sum, { entries }) => sum + entries.length, 0);
    const forgetAll = () => {
      const question = `Delete all ${counted(reports, "report")} of ${name}, with its old hosts and ignored problems?`;
      if (confirm(question)) this.change(() => forget(this.host));
    };
    content.replaceChildren(
      ...this.linkToLatestReport(series),
      ...series.map((one) => this.series(one)),
      this.rules(remembered),
      ...this.options(remembered),
      make("p", {}, make("button", { id: "forget", onclick: forgetAll }, "Forget this site")),
    );
  }

  /**
   * Returns a link to the first report that can still be opened, among each series' latest whole crawl.
   * @param {Series[]} allSeries
   */
  linkToLatestReport(allSeries) {
    for (const series of allSeries) {
      const latest = series.entries.find((entry) => !entry.partial);
      const href = latest && this.reportOf(latest, series);
      if (!href) continue;
      return [make("p", {}, make("a", { id: "latest-report", className: "button", href }, "Open the latest report"))];
    }
    return [];
  }

  /**
   * @param {SettingChanges} changes
   * @param {...(Node | string)} words What to tell the user once the settings are changed.
   */
  changeSettings(changes, ...words) {
    return this.change(() => changeSettings(this.host, changes), ...words);
  }

  /**
   * @param {() => Promise<void>} change
   * @param {...(Node | string)} words What to tell the user once the change is made.
   */
  async change(change, ...words) {
    if (this.isChanging) return;
    this.isChanging = true;
    clearFaults();
    try {
      await change();
      await this.draw();
      told.replaceChildren(...words);
      told.focus({ preventScroll: true });
    } catch (error) {
      if (error instanceof Refusal && error.code === "not_found") this.leave();
      else showFault("site", error);
    } finally {
      this.isChanging = false;
    }
  }

  leave() {
    find("sites-told", HTMLElement).textContent = `Nothing is remembered of ${this.name} any more.`;
    location.hash = "";
  }

  /** @param {Series} series */
  series(series) {
    const { name, entries, alerts, causes, accepted, issues_left_out: leftOut } = series;
    const { partial } = entries[0];
    const day = dayOf(entries[0]);
    const unfinished = `The crawl of ${day} looks unfinished. A problem that is missing below may not be fixed.`;
    const hasProblems = causes.some((cause) => cause.severity !== "notice");
    const none = hasProblems || partial ? [] : [make("p", {}, "No problems are open.")];
    const list = make("ol", { className: "causes" });
    const listed = inPortions(causes, (cause, number) => this.cause(cause, number, series), list);
    const notes = [
      accepted.length ? `Ignored as known: ${counted(accepted.length, "URL")}.` : "",
      leftOut ? `This list leaves out the ${counted(leftOut, "least important URL")}.` : "",
    ];
    return make(
      "section",
      {},
      make("h2", {}, ...sentence(name)),
      ...callouts("error", alerts),
      ...callouts("warning", partial ? [unfinished] : []),
      card(trends(entries)),
      card(make("h3", {}, `To fix, as of ${day}`), ...none, ...listed, hint(notes.join(" "))),
      card(make("h3", {}, counted(entries.length, "report")), ...this.entries(series)),
    );
  }

  /**
   * @param {Cause} cause
   * @param {number} number
   * @param {Series} series
   */
  cause({ severity, title, detail, rules }, number, { issues, origin }) {
    const own = issues.filter((issue) => issue.cause === number);
    const undo = singleAction("Undo", () => this.changeSettings({ removed: rules }, "It is open again."));
    const ignore = () => this.changeSettings({ added: rules }, "Ignored from now on: ", ...sentence(title), ". ", undo);
    const urls = own.length > 1 ? [urlList(counted(own.length, "URL"), own, origin)] : [];
    const words = make("div", {}, make("b", {}, ...sentence(title)), make("p", {}, ...sentence(detail)), ...urls);
    const badge = make("span", { className: `word ${severity}` }, severity === "notice" ? "suggestion" : severity);
    return make("li", {}, badge, words, singleAction("Ignore", ignore, `Ignore: ${words.firstChild?.textContent}`));
  }

  /**
   * Returns the address of an entry's report, if that can still be opened.
   * @param {Entry} entry
   * @param {Series} series
   */
  reportOf(entry, { holds }) {
    return holds !== "backlinks" && entry.kept ? keptReport(this.host) : entry.report;
  }

  /** @param {Series} series */
  entries(series) {
    const { entries } = series;
    const row = (/** @type {Entry} */ entry) => {
      const figures = FIGURES.map(([title, name]) => {
        const isUnknown = entry.partial && name === "open_problems";
        const cell = make("td", { className: "number" }, isUnknown ? "not known" : shown(entry[name]));
        cell.dataset.label = title;
        return cell;
      });
      const sharesItsDay = entries.some((other) => other !== entry && dayOf(other) === dayOf(entry));
      const sent = new Date(entry.stored_at).toLocaleString("en", { dateStyle: "medium", timeStyle: "medium" });
      const name = sharesItsDay ? `${dayOf(entry)}, sent ${sent}` : dayOf(entry);
      const remove = () => {
        if (!confirm(`Delete the report of ${name} from the history?`)) return;
        this.change(() => deleteEntry(this.host, entry.id), "That report is deleted.");
      };
      const href = this.reportOf(entry, series);
      const mark = entry.partial ? [" ", make("span", { className: "word warning" }, "unfinished")] : [];
      const date = make("td", {}, href ? make("a", { href }, name) : name, ...mark);
      const button = singleAction("Delete", remove, `Delete the report of ${name}`);
      return make("tr", {}, date, ...figures, make("td", { className: "button-cell" }, button));
    };
    const titles = FIGURES.map(([title]) => make("th", { className: "number" }, title));
    const headings = make("tr", {}, make("th", {}, "Date"), ...titles, make("td"));
    const [body, more] = inPortions(entries, row, make("tbody"));
    return [make("table", {}, make("thead", {}, headings), body), more];
  }

  /** @param {Site} site */
  rules({ rules, series }) {
    const accepted = series.flatMap((one) => one.accepted);
    const line = (/** @type {string} */ rule) => {
      const hidden = accepted.filter((issue) => issue.accepted_by?.includes(rule));
      const effect = hidden.length
        ? urlList(`Hides ${counted(hidden.length, "URL")}`, hidden, series[0].origin)
        : hint("Hides no URL of the latest crawl.");
      const undo = () => this.changeSettings({ removed: [rule] }, "That rule has ended.");
      const words = make("div", {}, make("code", {}, rule), effect);
      return make("li", {}, words, singleAction("Undo", undo, `Undo ${rule}`));
    };
    const none = hint("None. Ignore a problem, and it is left out of this site's next reports.");
    const list = rules.length ? inPortions(rules, line, make("ul", { className: "rules" })) : [none];
    return make("section", {}, make("h2", {}, "Ignored as known"), card(...list));
  }

  /**
   * Shows the remembered lists, such as old hosts, that are applied to each new crawl of the site.
   * @param {Site} site
   */
  options(site) {
    // The form marks the field of each option that is remembered, with its title.
    const fields = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[data-remembered]"));
    return [...fields].flatMap(({ name: key, dataset: { remembered: title = "" } }) => {
      const values = /** @type {string[]} */ (site[key]);
      if (values.length === 0) return [];
      const line = (/** @type {string} */ value) => {
        const remove = () => this.changeSettings({ [key]: [value] }, `${value} no longer applies to new crawls.`);
        return make("li", {}, make("code", {}, value), singleAction("Remove", remove, `Remove ${value}`));
      };
      const list = make("ul", { className: "rules" }, ...values.map(line));
      return make("section", { id: `site-${key}` }, make("h2", {}, title), card(list));
    });
  }
}

/**
 * Makes a list of URLs that is filled only once its summary is opened.
 * @param {string} summary
 * @param {Issue[]} issues
 * @param {string} origin
 */
function urlList(summary, issues, origin) {
  const line = (/** @type {Issue} */ { url, references, suggested }) => {
    const links = references > 1 ? `, ${counted(references, "link")}` : "";
    const fix = suggested ? `: change to ${pathOn(suggested, origin)}` : "";
    return make("li", {}, make("code", {}, pathOn(url, origin)), links, fix);
  };
  const details = make("details", {}, make("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(...inPortions(issues, line, make("ul"))), { once: true });
  return details;
}
