// Counts in this browser, and keeps the sites on this device. It exports the same functions as `server-counter.js`.

import { Refusal } from "./common.js";
import { commit, recall, remove } from "./device.js";
import { ask } from "./module.js";
import { showReport } from "./report-view.js";

/** @import {Order, Outcome, Session, SettingChanges, Site} from "./types.js" */

const KEEPING = "Your files never leave this device, and nothing is kept unless you ask.";
const NOT_STORED =
  "This browser would not store the site, so it is not remembered. Its storage may be full, or turned off.";

/**
 * Asks the engine about what is remembered. The figures that it worked out are kept for next time, if there is room.
 * @param {object} call
 */
async function lookUp(call) {
  const answer = await ask(call);
  await commit(answer.edits).catch(() => {});
  return answer;
}

/** @returns {Promise<Session>} */
export async function session() {
  const records = await recall();
  const hasSites = records.entries.length > 0;
  const overview = hasSites ? (await lookUp({ sites: records })).overview : { headline: "", sites: [] };
  return { mayCount: true, hasKeys: false, name: null, remembers: "if asked", keeping: KEEPING, overview };
}

/** The app has no keys, so signing in and out does nothing. */
export const signIn = async () => {};
export const signOut = signIn;

/**
 * @param {string} host
 * @returns {Promise<Site>}
 */
export async function site(host) {
  const records = await recall();
  if (!records.entries.some((record) => record.site === host)) {
    throw new Refusal({ code: "not_found", message: "Nothing is remembered of this site." });
  }
  return (await lookUp({ site: [host, records] })).site;
}

/** @type {(host: string) => Promise<void>} */
export const forget = (host) => remove(host);
/** @type {(host: string, id: number) => Promise<void>} */
export const deleteEntry = remove;
/** @type {(host: string, changes: SettingChanges) => Promise<void>} */
export const changeSettings = async (host, { added = [], removed = [], ...lists }) => {
  const { edits } = await ask({ changeRules: { site: host, added, removed, lists, records: await recall() } });
  await commit(edits);
};

/**
 * Returns what the form holds, in the form of `Count` in `count.rs`.
 * @param {Order} order
 */
function countOf({ fields, files }) {
  const given = [...fields].map(([name, value]) => [name, String(value).trim()]);
  return {
    fields: given.filter(([name, value]) => value !== "" && name !== "text" && name !== "keep"),
    text: fields.get("text"),
    files: files.map((file) => [file.name, file]),
    isToBeKept: fields.has("keep"),
    now: Date.now(),
  };
}

/**
 * Counts the form's input. A download is made only when it is asked for, by counting again.
 * @param {Order} order
 * @returns {Promise<Outcome>}
 */
export async function count(order) {
  const [call, records] = [countOf(order), await recall()];
  const { error, question, file, downloads, edits } = await ask({ count: [call, records] }, order);
  if (!file) return { error, question };
  const warning = await commit(edits).then(() => "", () => NOT_STORED);
  const html = await file.text();
  const added = warning ? undefined : edits.find((/** @type {{edit: string}} */ { edit }) => edit === "put");
  /** @type {import("./report-view.js").MakeDownload} */
  const makeDownload = (download, watcher) => ask({ count: [{ ...call, download }, records] }, watcher);
  const report = { html, downloads, makeDownload, warning, site: added?.record.site };
  return { question, showReport: () => showReport(report) };
}
