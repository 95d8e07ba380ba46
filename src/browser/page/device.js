// Keeps sites on this device, in IndexedDB. `device.rs` gives the form of the records.

import { ask } from "./module.js";

/** @typedef {{entries: {id: number, site: string}[], options: {site: string}[]}} DeviceRecords */
/**
 * @typedef {{edit: "put", record: object}
 *   | {edit: "cache", id: number, figures: object}
 *   | {edit: "add" | "remove", site: string, setting: string, values: string[]}} Edit
 */

const NAME = "linktally";
const STORES = ["entries", "options"];
/** @type {DeviceRecords} */
const NOTHING = { entries: [], options: [] };

/**
 * @param {boolean} creates Until the user asks for a site to be remembered, there is no database at all.
 * @returns {Promise<IDBDatabase | undefined>}
 */
function open(creates) {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(NAME, 1);
    request.onupgradeneeded = () => {
      if (!creates) return request.transaction?.abort();
      request.result.createObjectStore("entries", { keyPath: "id", autoIncrement: true });
      request.result.createObjectStore("options", { keyPath: "site" });
    };
    request.onsuccess = () => resolve(request.result);
    request.onerror = (event) => {
      event.preventDefault();
      if (creates) reject(request.error);
      else resolve(undefined);
    };
  });
}

/**
 * @template T
 * @param {IDBDatabase} database
 * @param {IDBTransactionMode} mode
 * @param {(entries: IDBObjectStore, options: IDBObjectStore) => T} work
 * @returns {Promise<T>} It resolves once the transaction is committed.
 */
function transact(database, mode, work) {
  const transaction = database.transaction(STORES, mode);
  const done = work(transaction.objectStore("entries"), transaction.objectStore("options"));
  database.close();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(done);
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @returns {Promise<DeviceRecords>} */
export async function recall() {
  const database = await open(false).catch(() => undefined);
  if (!database) return NOTHING;
  const [entries, options] = await transact(database, "readonly", (...stores) => stores.map((store) => store.getAll()));
  // An earlier release stored a snapshot where this one stores facts. Such entries are converted once.
  const older = entries.result.filter((record) => "snapshot" in record);
  if (older.length === 0) return { entries: entries.result, options: options.result };
  await commit((await ask({ convert: older })).edits);
  return recall();
}

/** @param {(entries: IDBObjectStore, options: IDBObjectStore) => void} work */
async function change(work) {
  await transact(/** @type {IDBDatabase} */ (await open(true)), "readwrite", work);
}

/**
 * Applies the engine's edits. Each reads what is stored now, so that it cannot undo an edit from another tab.
 * @param {Edit[]} edits
 */
export async function commit(edits) {
  if (edits.length === 0) return;
  await change(async (entries, options) => {
    for (const edit of edits) {
      if (edit.edit === "put") {
        entries.put(edit.record);
      } else if (edit.edit === "cache") {
        const record = await resultOf(entries.get(edit.id));
        if (record) entries.put({ ...record, figures: edit.figures });
      } else {
        const stored = (await resultOf(options.get(edit.site))) ?? { site: edit.site };
        const values = new Set(stored[edit.setting]);
        for (const value of edit.values) values[edit.edit === "add" ? "add" : "delete"](value);
        options.put({ ...stored, [edit.setting]: [...values] });
      }
    }
  });
}

/**
 * @param {IDBRequest} request
 * @returns {Promise<any>}
 */
function resultOf(request) {
  return new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
}

/**
 * Deletes one entry of a site, or all of them. The site's options are deleted with its last entry.
 * @param {string} site
 * @param {number} [onlyId]
 */
export async function remove(site, onlyId) {
  const ids = (await recall()).entries.filter((record) => record.site === site).map(({ id }) => id);
  const removed = ids.filter((id) => onlyId === undefined || id === onlyId);
  await change((entries, options) => {
    for (const id of removed) entries.delete(id);
    if (removed.length === ids.length) options.delete(site);
  });
}
