// Keeps sites on this device, in IndexedDB. `memory.rs` gives the form of the records.

/** @typedef {{entries: {id?: number, entry: {site: string}}[], options: {site: string}[]}} Memory */

const NAME = "linktally";
const STORES = ["entries", "options"];
/** @type {Memory} */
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
 * @returns {Promise<T>} Once all of it is committed.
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

/** @returns {Promise<Memory>} */
export async function recall() {
  const database = await open(false).catch(() => undefined);
  if (!database) return NOTHING;
  const [entries, options] = await transact(database, "readonly", (...stores) => stores.map((store) => store.getAll()));
  return { entries: entries.result, options: options.result };
}

/** @param {(entries: IDBObjectStore, options: IDBObjectStore) => void} work */
async function change(work) {
  await transact(/** @type {IDBDatabase} */ (await open(true)), "readwrite", work);
}

/** @param {Memory} changes */
export async function store(changes) {
  if (changes.entries.length + changes.options.length === 0) return;
  await change((entries, options) => {
    for (const entry of changes.entries) entries.put(entry);
    for (const ofSite of changes.options) options.put(ofSite);
  });
}

/**
 * A site's options go with its last entry.
 * @param {string} site
 * @param {number} [onlyId]
 */
export async function remove(site, onlyId) {
  const ids = (await recall()).entries.filter(({ entry }) => entry.site === site).map(({ id }) => Number(id));
  const removed = ids.filter((id) => onlyId === undefined || id === onlyId);
  await change((entries, options) => {
    for (const id of removed) entries.delete(id);
    if (removed.length === ids.length) options.delete(site);
  });
}
