// Counts on the server, which also keeps the sites.

import { Refusal, size } from "./common.js";

/** @import {Order, Outcome, Session, SettingChanges, Site} from "./types.js" */

const UNREACHABLE = "The server cannot be reached. Nothing that you typed is lost: try again.";
const REMEMBERED = "Each site's figures and its latest crawl are remembered until you forget the site.";

/** The server takes the page's calls only with this header, which no other site can send. */
const OWN_HEADER = { "X-Linktally-Page": "1" };
/** These headers name the key that this tab shows, so that the server can refuse a tab that is out of date. */
let headers = { ...OWN_HEADER, "X-Linktally-As": "" };
let uploadBytes = Infinity;
/**
 * The files of a task that asked for their site. The server still has them, so they need not be sent again.
 * @type {{files: File[], task: string} | undefined}
 */
let held;

/**
 * @param {string} path
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
async function call(path, options) {
  const response = await fetch(`/page/${path}`, { headers, ...options }).catch(() => undefined);
  const answer = await response?.json().catch(() => undefined);
  if (!response?.ok) throw new Refusal(answer?.error ?? { message: UNREACHABLE });
  return answer;
}

/** @returns {Promise<Session>} */
export async function session() {
  const answer = await call("session", { headers: OWN_HEADER });
  const { mayCount, hasKeys, isLocal, name, keepHours, overview } = answer;
  headers = { ...OWN_HEADER, "X-Linktally-As": encodeURIComponent(name ?? "") };
  uploadBytes = answer.uploadBytes ?? Infinity;
  const remembered = name === null ? "Nothing is remembered." : REMEMBERED;
  const keeping = isLocal
    ? "Your files stay on this machine, and are deleted when linktally web stops."
    : `Your files and their report are deleted after ${keepHours} hours. ${remembered}`;
  return { mayCount, hasKeys, name, overview, keeping, remembers: name === null ? "never" : "always" };
}

/** @param {string} host */
const pathOf = (host) => `sites/${encodeURIComponent(host)}`;

/** @type {(key: string) => Promise<void>} */
export const signIn = (key) => call("session", { method: "POST", body: key });
/** @type {() => Promise<void>} */
export const signOut = () => call("session", { method: "DELETE" });
/** @type {(host: string) => Promise<Site>} */
export const site = (host) => call(pathOf(host));
/** @type {(host: string) => Promise<void>} */
export const forget = (host) => call(pathOf(host), { method: "DELETE" });
/** @type {(host: string, id: number) => Promise<void>} */
export const deleteEntry = (host, id) => call(`${pathOf(host)}/entries/${id}`, { method: "DELETE" });
/** @type {(host: string, changes: SettingChanges) => Promise<void>} */
export const changeSettings = (host, changes) =>
  call(`${pathOf(host)}/rules`, { method: "POST", body: JSON.stringify(changes) });

/**
 * Posts the form with XMLHttpRequest, because `fetch` does not report an upload's progress.
 * @param {FormData} body
 * @param {Order} order
 * @returns {Promise<string>} The id and the secret of the task.
 */
function upload(body, { files, onProgress, signal }) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", "/page/tasks");
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress("Sending…", loaded / total || 0);
    request.onloadend = () => {
      const { task, error } = request.response ?? {};
      const moved = files.length ? " If a file was moved or changed since you chose it, choose it again." : "";
      if (task) resolve(task);
      else reject(new Refusal(error ?? { message: UNREACHABLE + moved }));
    };
    signal.addEventListener("abort", () => request.abort());
    request.send(body);
  });
}

/**
 * A file whose name ends in a slash is a bundled folder, which has a field of its own.
 * @param {FormData} body
 * @param {File} file
 */
function attach(body, file) {
  if (file.name.endsWith("/")) body.append("folder", file, file.name.slice(0, -1));
  else body.append("file", file, file.name);
}

/**
 * @param {Order} order
 * @returns {Promise<string>} The id and the secret of the task.
 */
async function send(order) {
  const { fields, files } = order;
  if (files.reduce((bytes, file) => bytes + file.size, 0) > uploadBytes) {
    const message = `That is over the limit of ${size(uploadBytes)}. Zip it, or send less.`;
    throw new Refusal({ field: "file", message });
  }
  const body = new FormData();
  for (const [name, value] of fields) body.append(name, value);
  if (held?.files === files) body.append("again", held.task);
  else for (const file of files) attach(body, file);
  try {
    return await upload(body, order);
  } catch (error) {
    if (!(error instanceof Refusal && error.field === "again")) throw error;
    held = undefined;
    return send(order);
  }
}

/**
 * @param {Order} order
 * @returns {Promise<Outcome>}
 */
export async function count(order) {
  const { files, onProgress, signal } = order;
  onProgress("Sending…");
  const task = await send(order);
  signal.addEventListener("abort", () => call(`tasks/${task}`, { method: "DELETE" }).catch(() => undefined));
  onProgress("Counting…");
  for (;;) {
    const { isAnswered, fraction, error, question, report } = await call(`tasks/${task}`, { signal });
    if (isAnswered) {
      held = question ? { files, task } : undefined;
      return { error: error?.message, question, showReport: report ? () => location.assign(report) : undefined };
    }
    onProgress(fraction === null ? "Waiting for its turn…" : "Counting…", fraction ?? undefined);
  }
}
