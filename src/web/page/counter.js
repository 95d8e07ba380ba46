// Has the server count, and keep the sites.

import { Refusal, size } from "./common.js";

/** @import {Order, Outcome, Session, SettingChanges, Site} from "./types.js" */

const UNREACHABLE = "The server cannot be reached. Nothing that you typed is lost: try again.";

/** The server takes the page's calls only with this header, which no other site can send. */
const OWN_HEADER = { "X-Linktally-Page": "1" };
/** With the key that this tab shows, so that the server can refuse a tab that is out of date. */
let headers = { ...OWN_HEADER, "X-Linktally-As": "" };
let uploadBytes = Infinity;
/** @type {{files: File[], task: string} | undefined} The task that asked for their site, so that they need not be sent again. */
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
  const { mayCount, hasKeys, isLocal, name, keepHours, overview, ...limits } = await call("session", { headers: OWN_HEADER });
  headers = { ...OWN_HEADER, "X-Linktally-As": encodeURIComponent(name ?? "") };
  uploadBytes = limits.uploadBytes ?? Infinity;
  const remembered = name === null ? "Nothing is remembered." : "Each site's figures and its latest crawl are remembered until you forget the site.";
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
export const changeSettings = (host, changes) => call(`${pathOf(host)}/rules`, { method: "POST", body: JSON.stringify(changes) });

/**
 * `fetch` tells nothing of an upload's progress.
 * @param {FormData} body
 * @param {Order} order
 * @returns {Promise<string>} The task.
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
 * @param {Order} order
 * @returns {Promise<string>} The task.
 */
async function send(order) {
  const { fields, files } = order;
  if (files.reduce((bytes, file) => bytes + file.size, 0) > uploadBytes) {
    throw new Refusal({ field: "file", message: `That is over the limit of ${size(uploadBytes)}. Zip it, or send less.` });
  }
  const body = new FormData();
  for (const [name, value] of fields) body.append(name, value);
  if (held?.files === files) body.append("again", held.task);
  else for (const file of files) body.append(file.name.endsWith("/") ? "folder" : "file", file, file.name.replace(/\/$/, ""));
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
