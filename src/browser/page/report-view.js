// Shows a report in place of the form, for as long as the address has a fragment that does not name a site.

import { sentence } from "./common.js";
import { download, make } from "./dom.js";
import { SITE_HASH } from "./overview.js";
import { activate } from "./report.js";

/** @typedef {{onProgress: (stage: string, fraction?: number) => void, signal: AbortSignal}} Watcher */
/** @typedef {{file?: Blob, name: string, error?: string}} Download */
/** @typedef {(format: string, watcher: Watcher) => Promise<Download>} MakeDownload */
/**
 * @typedef {object} Report
 * @property {string} html
 * @property {[string, string][]} downloads The label and the format of each download.
 * @property {MakeDownload} makeDownload
 * @property {string} warning
 * @property {string} [site] The site that the count was remembered for.
 */

const KEPT_IN_THIS_TAB = "This report is only in this tab. To keep it or hand it over, download it.";

const view = make("div", { id: "report", hidden: true });
document.body.append(view);
let shown = new AbortController();

function showWhatTheAddressNames() {
  view.hidden = !view.hasChildNodes() || location.hash === "" || location.hash.startsWith(SITE_HASH);
  document.body.classList.toggle("shows-report", !view.hidden);
  const formStyles = /** @type {HTMLLinkElement} */ (document.querySelector("link[href$='page.css']"));
  formStyles.media = view.hidden ? "all" : "not all";
}

/** @param {Report} report */
function bar({ downloads, makeDownload, warning, site }) {
  const usual = `${KEPT_IN_THIS_TAB} ${warning}`;
  const status = make("span", { role: "status" }, usual);
  let running = new AbortController();
  const cancel = make("button", { className: "plain", hidden: true, onclick: () => running.abort() }, "Cancel");
  const save = async (/** @type {string} */ label, /** @type {string} */ format) => {
    running.abort();
    const { signal } = (running = new AbortController());
    const onProgress = (/** @type {string} */ _, fraction = 0) => {
      status.textContent = `Making the ${label} file… ${fraction ? `${Math.round(100 * fraction)}%` : ""}`;
    };
    cancel.hidden = false;
    const asFailure = (/** @type {Error} */ fault) => ({ file: undefined, name: "", error: fault.message });
    const { file, name, error } = await makeDownload(format, { onProgress, signal }).catch(asFailure);
    if (file) download(file, name);
    if (signal !== running.signal) return;
    status.replaceChildren(...sentence(file || signal.aborted ? usual : String(error)));
    cancel.hidden = true;
  };
  const buttons = downloads.map(([label, format]) =>
    make("button", { value: format, onclick: () => save(label, format) }, label),
  );
  const home = [make("a", { className: "brand", href: "#" }, "linktally"), make("a", { href: "#" }, "New count")];
  if (site) home.push(make("a", { href: SITE_HASH + site }, "Site history"));
  const hint = make("p", { className: "hint" }, status, " ", cancel);
  const offer = make("span", { className: "downloads" }, "Download", ...buttons);
  return make("nav", { className: "bar", ariaLabel: "Downloads" }, ...home, offer, hint);
}

/** @param {Report} report */
export function showReport(report) {
  shown.abort();
  shown = new AbortController();
  // The engine has escaped all of a sender's text, as it does for the report's own file.
  const main = make("main", { innerHTML: report.html, tabIndex: -1 });
  view.replaceChildren(bar(report), main);
  history.pushState(null, "", "#shown");
  activate(main, shown.signal);
  showWhatTheAddressNames();
  main.focus();
  scrollTo(0, 0);
}

addEventListener("hashchange", showWhatTheAddressNames);
