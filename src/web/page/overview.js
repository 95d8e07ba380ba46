// The list of remembered sites: one row each, with those that need attention first.

import { find, sentence } from "./common.js";
import { make } from "./dom.js";

/** @import {Overview, SiteRow} from "./types.js" */

export const SITE_HASH = "#site=";

/** @type {Record<SiteRow["standing"], {mark: string, tone: string}>} */
const STANDINGS = {
  has_alert: { mark: "Alert", tone: "error" },
  lacks_a_whole_crawl: { mark: "Crawl", tone: "warning" },
  has_got_worse: { mark: "Worse", tone: "warning" },
  fine: { mark: "Nothing new", tone: "notice" },
};

/** A first report has nothing to be compared with, so "Nothing new" would hide the problems that it found. */
const FIRST_REPORT = { mark: "First report", tone: "notice" };

/** @param {SiteRow} row */
function row({ site, name, standing, words, is_first: isFirst }) {
  const { mark, tone } = standing === "fine" && isFirst ? FIRST_REPORT : STANDINGS[standing];
  const badge = make("span", { className: `word ${tone}` }, mark);
  const link = make("a", { href: SITE_HASH + site }, badge, make("b", {}, name), make("span", {}, ...sentence(words)));
  return make("li", { className: "site" }, link);
}

/** @param {Overview} overview */
export function showOverview({ headline, sites }) {
  const hint = "None yet. Count a crawl or a page, and the next one is compared with it.";
  const none = make("p", { className: "card hint" }, hint);
  const list = make("ul", { className: "card overview" }, ...sites.map(row));
  find("sites-headline", HTMLElement).textContent = sites.length ? headline : "Your sites";
  find("series", HTMLElement).replaceChildren(sites.length ? list : none);
}
