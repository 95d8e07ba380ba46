// Signing in, and the signed-in key's sites.

import { call, clearFaults, find, make, sentence, showFault } from "./common.js";

/** @typedef {{observed_at: string, total_links: number, internal_links: number, external_links: number, open_errors: number}} Point */
/** @typedef {{site: string, series: string, points: Point[]}} Series */
/** @typedef {{mayCount: boolean, hasKeys: boolean, isLocal: boolean, name: string | null, uploadBytes: number | null, keepHours: number, series: Series[]}} Session */

const LATEST_POINTS = 26;
/** @type {[string, Exclude<keyof Point, "observed_at">][]} */
const FIGURES = [
  ["Open errors", "open_errors"],
  ["Links", "total_links"],
  ["Internal", "internal_links"],
  ["External", "external_links"],
];

export let uploadBytes = Infinity;

const signIn = find("sign-in", HTMLFormElement);
const key = find("key", HTMLInputElement);
/** @param {Point} point */
const dayOf = (point) => point.observed_at.split("T")[0];

export async function showSession() {
  /** @type {Session} */
  const session = await call("GET", "/page/session");
  const isSignedIn = session.name !== null;
  uploadBytes = session.uploadBytes ?? Infinity;
  const shown = {
    count: session.mayCount,
    "sign-in": !session.mayCount,
    "show-sign-in": session.mayCount && session.hasKeys && !isSignedIn,
    account: isSignedIn,
    sites: isSignedIn,
    "remember-label": isSignedIn,
    api: session.hasKeys,
  };
  for (const [id, isShown] of Object.entries(shown)) find(id, HTMLElement).hidden = !isShown;
  find("account-name", HTMLElement).textContent = session.name;
  find("keeping", HTMLElement).textContent = whatIsKept(session);
  const none = make("p", { className: "card hint" }, "None yet. Count a crawl or a page, and the next one is compared with it.");
  find("series", HTMLElement).replaceChildren(...(session.series.length ? session.series.map(card) : [none]));
}

/** @param {Session} session */
function whatIsKept({ isLocal, name, keepHours }) {
  if (isLocal) return "Your files stay on this machine, and are deleted when linktally web stops.";
  const remembered = name === null ? "Nothing is remembered." : "The totals and issues of a crawl or a page are remembered.";
  return `Your files and their report are deleted after ${keepHours} hours. ${remembered}`;
}

/** @param {Series} series */
function card({ site, series, points }) {
  const forget = make("button", { className: "plain", ariaLabel: `Forget ${site}`, onclick: () => forgetSite(site) }, "Forget");
  const entries = `${points.length} ${points.length === 1 ? "report" : "reports"}, the latest of ${dayOf(points[points.length - 1])}`;
  return make(
    "div",
    { className: "card site" },
    make("div", { className: "heading" }, make("h3", {}, site), forget),
    make("p", { className: "hint" }, ...sentence(series)),
    make("dl", { className: "pair" }, trend(points, FIGURES[0], "error"), trend(points, FIGURES[1], "internal")),
    make("details", {}, make("summary", {}, entries), table(points)),
  );
}

/**
 * @param {Point[]} points
 * @param {(typeof FIGURES)[number]} figure
 * @param {string} tone
 */
function trend(points, [title, name], tone) {
  const figures = points.slice(-LATEST_POINTS).map((point) => point[name]);
  const bars = figures.map((figure) => {
    const bar = make("span");
    bar.style.height = `${(100 * figure) / Math.max(1, ...figures)}%`;
    return bar;
  });
  const [now, was] = figures.reverse().map((figure) => figure.toLocaleString("en"));
  const chart = make("div", { className: "trend", ariaHidden: "true" }, ...bars);
  const value = make("dd", {}, `${now} `, make("small", {}, was === undefined ? "" : `was ${was}`), chart);
  return make("div", { className: tone }, make("dt", {}, title), value);
}

/** @param {Point[]} points */
function table(points) {
  const row = (/** @type {Point} */ point) => {
    const cells = FIGURES.map(([title, name]) => {
      const cell = make("td", { className: "number" }, point[name].toLocaleString("en"));
      cell.dataset.label = title;
      return cell;
    });
    return make("tr", {}, make("td", {}, dayOf(point)), ...cells);
  };
  const headings = make("tr", {}, make("th", {}, "Date"), ...FIGURES.map(([title]) => make("th", { className: "number" }, title)));
  return make("table", {}, make("thead", {}, headings), make("tbody", {}, ...points.map(row).reverse()));
}

/** @param {string} site */
function forgetSite(site) {
  if (!confirm(`Delete all that is remembered of ${site}?`)) return;
  call("POST", "/page/forget", site).then(showSession).catch((error) => showFault("sites", error));
}

signIn.addEventListener("submit", (event) => {
  event.preventDefault();
  clearFaults();
  const signedIn = call("POST", "/page/session", key.value).then(showSession);
  signedIn.then(() => signIn.reset()).catch((error) => showFault("key", error));
});
find("show-sign-in", HTMLButtonElement).addEventListener("click", () => {
  signIn.hidden = false;
  key.focus();
});
find("sign-out", HTMLButtonElement).addEventListener("click", () => {
  call("DELETE", "/page/session").then(showSession).catch((error) => showFault("sites", error));
});
