// What makes the page an app: opening offline, new versions, and files that are shared to it or opened with it.

import { find } from "./common.js";
import { recall } from "./device.js";
import { action, make } from "./dom.js";
import { addFiles } from "./files.js";
import { load } from "./module.js";

const SCOPE = new URL("./", location.href).href;
/** The cache in which `workers/service-worker.js` leaves the files that are shared to the app. */
const SHARED = `${SCOPE} shared`;

async function takeSharedFiles() {
  if (!(await caches.has(SHARED))) return;
  const cache = await caches.open(SHARED);
  const files = [];
  for (const request of await cache.keys()) {
    const given = new URL(request.url).searchParams;
    const content = await (await cache.match(request))?.blob();
    if (content) files[Number(given.get("place"))] = new File([content], given.get("name") ?? "shared");
  }
  await caches.delete(SHARED);
  await addFiles(files);
}

function tellOfNewVersion() {
  const reload = action("Reload", () => location.reload());
  document.body.prepend(make("p", { id: "new-version", role: "status" }, "A new version is ready. ", reload));
}

const MAY_BE_EVICTED =
  "This browser may delete remembered sites when it is short of room, " +
  "and Safari does so after seven days without a visit. " +
  "To keep them, install this app or add it to your home screen, and download the reports that you need.";
const keep = find("keep", HTMLInputElement);
const eviction = make("p", { id: "eviction", className: "hint", role: "status" });
find("keep-label", HTMLElement).after(eviction);

/** @param {Promise<boolean> | undefined} isPersistent Undefined on plain http, which has no storage manager. */
async function tellOfEviction(isPersistent) {
  eviction.textContent = (await isPersistent?.catch(() => false)) ? "" : MAY_BE_EVICTED;
}

// Firefox asks the user, so persistent storage is requested only once they want a site remembered.
keep.addEventListener("change", () => keep.checked && tellOfEviction(navigator.storage?.persist?.()));
recall().then(
  ({ entries }) => (entries.length > 0 ? tellOfEviction(navigator.storage?.persisted?.()) : undefined),
  () => undefined,
);

// A failure to load is ignored here, because the first count tries again and reports it.
const loaded = load().catch(() => undefined);

// Plain http has neither service workers nor the cache.
if ("serviceWorker" in navigator) {
  const { serviceWorker } = navigator;
  if (serviceWorker.controller) serviceWorker.addEventListener("controllerchange", tellOfNewVersion, { once: true });
  loaded
    .then(() => serviceWorker.register("service-worker.js"))
    .then((registration) => registration.update())
    .catch(() => undefined);
  takeSharedFiles();
}

/** @typedef {{setConsumer: (take: (launch: {files: FileSystemFileHandle[]}) => void) => void}} LaunchQueue */
/** @type {{launchQueue?: LaunchQueue}} */ (window).launchQueue?.setConsumer(async ({ files }) => {
  if (files.length > 0) await addFiles(await Promise.all(files.map((file) => file.getFile())));
});
