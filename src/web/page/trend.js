// A series' figures over time.

import { make, shown } from "./dom.js";

/** @import {Entry} from "./types.js" */

const LATEST_ENTRIES = 26;

/** @param {Entry} entry */
export const dayOf = (entry) => entry.observed_at.split("T")[0];

/**
 * @param {string} title
 * @param {number[]} figures The latest figure comes first.
 * @param {string} tone
 */
function trend(title, figures, tone) {
  const bars = figures.map((figure) => {
    const bar = make("span");
    bar.style.height = `${(100 * figure) / Math.max(1, ...figures)}%`;
    return bar;
  });
  const [now, was] = figures.map(shown);
  const chart = make("div", { className: "trend", ariaHidden: "true" }, ...bars.reverse());
  const value = make("dd", {}, `${now} `, make("small", {}, was === undefined ? "" : `was ${was}`), chart);
  return make("div", { className: tone }, make("dt", {}, title), value);
}

/**
 * Draws a series' figures over time. An unfinished crawl is left out, because it would look like a fix.
 * @param {Entry[]} entries The latest entry comes first.
 */
export function trends(entries) {
  const latest = entries.filter((entry) => !entry.partial).slice(0, LATEST_ENTRIES);
  const problems = trend("Open problems", latest.map((entry) => entry.open_problems), "error");
  const links = trend("Links", latest.map((entry) => entry.total_links), "internal");
  return make("dl", { className: "pair trends" }, problems, links);
}
