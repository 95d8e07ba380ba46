// Shows a report in the place of the form, for as long as the address has a part that is not a site's.

import { sentence } from "./common.js";
import { download, make } from "./dom.js";
import { SITE_HASH } from "./overview.js";
import { activate } from "./report.js";

/** @typedef {{onProgress: (stage: string, fraction?: number) => void, signal: AbortSignal}} Watcher */
/** @typedef {(format: string, watcher: Watcher) => Promise<{file?: Blob, name: string, error?: string}>} MakeDownload */
/** @typedef {{html: string, downloads: [string, string][], makeDownload: MakeDownload, warning: string, site?: string}} Report */

const KEPT_IN_THIS_TAB = "This report is only in this tab. To keep it or hand it over, download it.";

const view = make("div", { id: "report", hidden: true });
document.body.append(view);
let shown = new AbortController();

function showWhatTheAddressNames() {
  view.hidden = !view.hasChildNodes() || location.hash === "" || location.hash.startsWith(SITE_HASH);
  document.body.classList.toggle("shows-report", !view.hidden);
  /** @type {HTMLLinkElement} */ (document.querySelector("link[href$='page.css']")).media = view.hidden ? "all" : "not all";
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
    const { file, name, error } = await makeDownload(format, { onProgress, signal }).catch((fault) => ({ file: undefined, name: "", error: fault.message }));
    if (file) download(file, name);
    if (signal !== running.signal) return;
    status.replaceChildren(...sentence(file || signal.aborted ? usual : String(error)));
    cancel.hidden = true;
  };
  const buttons = downloads.map(([label, format]) => make("button", { value: format, onclick: () => save(label, format) }, label));
  const home = [make("a", { className: "brand", href: "#" }, "linktally"), make("a", { href: "#" }, "New count")];
  if (site) home.push(make("a", { href: SITE_HASH + site }, "Site history"));
  const hint = make("p", { className: "hint" }, status, " ", cancel);
  return make("nav", { className: "bar", ariaLabel: "Downloads" }, ...home, make("span", { className: "downloads" }, "Download", ...buttons), hint);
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
