// What makes the page an app: opening offline, new versions, and files that are shared to it or opened with it.

import { action, make } from "./dom.js";
import { addFiles } from "./files.js";
import { load } from "./module.js";

const SCOPE = new URL("./", location.href).href;
/** `workers/service-worker.js` fills it. */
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

// A count that needs the module tells if it is missing.
const loaded = load().catch(() => undefined);

// It is missing on plain http, and so is the cache.
if ("serviceWorker" in navigator) {
  const { serviceWorker } = navigator;
  if (serviceWorker.controller) serviceWorker.addEventListener("controllerchange", tellOfNewVersion, { once: true });
  loaded.then(() => serviceWorker.register("service-worker.js")).then((registration) => registration.update()).catch(() => undefined);
  takeSharedFiles();
}

/** @typedef {{setConsumer: (take: (launch: {files: FileSystemFileHandle[]}) => void) => void}} LaunchQueue */
/** @type {{launchQueue?: LaunchQueue}} */ (window).launchQueue?.setConsumer(async ({ files }) => {
  if (files.length > 0) await addFiles(await Promise.all(files.map((file) => file.getFile())));
});
