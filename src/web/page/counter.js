// Chooses who counts and keeps the sites. This page uses the server. For the app, which counts in the browser,
// `deploy/build-site` writes a file of this name that exports `app-counter.js`.

export * from "./server-counter.js";
