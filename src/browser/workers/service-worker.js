// Keeps the app's files, so that it opens offline, and takes the files that are shared to it.

/** `deploy/build-site` fills this in, so a change to any file changes this script, and browsers install it again. */
const BUILD = { version: "", files: [""] };

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
/** The names of this app's caches start with its scope, because other apps may share the origin. */
const OWN_CACHES = `${scope} version `;
const CACHE = OWN_CACHES + BUILD.version;
/** Files that are shared to the app wait in this cache until `page/app.js` takes them. */
const SHARED = `${scope} shared`;

async function install() {
  const cache = await caches.open(CACHE);
  // The version in the address gets past any cache on the way.
  const keep = async (/** @type {string} */ file) => {
    const response = await fetch(`${file}?${BUILD.version}`);
    if (!response.ok) throw new Error(`${file} is missing`);
    await cache.put(file, response);
  };
  await Promise.all(BUILD.files.map(keep));
  await worker.skipWaiting();
}

async function activate() {
  const old = (await caches.keys()).filter((name) => name.startsWith(OWN_CACHES) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {Request} request */
async function takeShared(request) {
  const [form, cache] = await Promise.all([request.formData(), caches.open(SHARED)]);
  const files = form.getAll("file").filter((file) => file instanceof File);
  const text = [form.get("text"), form.get("url")].filter(Boolean).join("\n");
  const shared = files.length > 0 || !text ? files : [new File([text], "shared.txt")];
  const keep = (/** @type {File} */ file, /** @type {number} */ place) =>
    cache.put(`shared?${new URLSearchParams({ place: String(place), name: file.name })}`, new Response(file));
  await Promise.all(shared.map(keep));
  return Response.redirect(scope, 303);
}

/** @param {Request} request */
async function serve(request) {
  const url = request.url.replace(/\/index\.html(?=$|[?#])/, "/");
  return (await caches.match(url, { cacheName: CACHE, ignoreSearch: true, ignoreVary: true })) ?? fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  event.respondWith(request.method === "POST" ? takeShared(request) : serve(request));
});
