// Submits the form, and follows its count until there is a report or an error.

import { Refusal, clearFaults, find, showFault } from "./common.js";
import { count } from "./counter.js";
import { action } from "./dom.js";
import { saveDraft, setDraftAside } from "./draft.js";
import { FIVE_LINKS, isSample, sampleCrawl } from "./examples.js";
import { checkNoneHasChanged, files, setFiles, uploads } from "./files.js";
import { sourceAsPage } from "./paste.js";

/** @typedef {{fields: FormData, files: File[]}} Input */

const ANSWERED_DOMAIN = "answered_domain";
/** Finds the host of a line that is a full URL or a Markdown link. */
const HOST_OF_A_LINK = /^(?:\[.*\]\()?https?:\/\/([^/?#\s)]+)/i;

const form = find("count", HTMLFormElement);
const domain = find("domain", HTMLInputElement);
const text = find("text", HTMLTextAreaElement);
const submit = find("submit", HTMLButtonElement);
const cancel = find("cancel", HTMLButtonElement);
const bar = find("progress", HTMLProgressElement);

/** @type {AbortController | undefined} It is set while a count is under way. */
let running;
/** True once some files need their site while others name their own. The answer must not apply to the others. */
let isSiteOnlyForSome = false;

export function clearForm() {
  form.reset();
  setFiles([]);
  clearFaults();
}

/** An example must not be counted along with the user's own links. */
function dropExamples() {
  if (text.value === FIVE_LINKS) text.value = "";
  if (files.some(isSample)) setFiles(files.filter((file) => !isSample(file)));
}

/**
 * @param {string} stage What is being done. An empty text hides the progress bar.
 * @param {number} [fraction]
 */
function showProgress(stage, fraction) {
  find("stage", HTMLElement).textContent = stage;
  submit.ariaDisabled = String(stage !== "");
  bar.hidden = cancel.hidden = stage === "";
  if (fraction === undefined) bar.removeAttribute("value");
  else bar.value = fraction;
}

/**
 * Returns two hosts to choose from if the site is in doubt, and otherwise none. With the site field empty, the first
 * URL would be taken for the site, which is doubtful if more links go to another host.
 */
function doubtedHosts() {
  const hostOf = (/** @type {string} */ line) => HOST_OF_A_LINK.exec(line.trim())?.[1].toLowerCase();
  const [first, ...others] = text.value.trim().split("\n").map(hostOf);
  if (domain.value.trim() !== "" || first === undefined) return [];
  /** @type {Map<string, number>} */
  const links = new Map([[first, 0]]);
  for (const host of others) if (host) links.set(host, (links.get(host) ?? 0) + 1);
  const [[commonest]] = [...links].sort(([, a], [, b]) => b - a);
  return commonest === first ? [] : [commonest, first];
}

/** @param {string[]} hosts */
function askForSite(hosts) {
  const [commonest, first] = hosts;
  const question = `Which site is this for? The first link goes to \`${first}\`, but more go to \`${commonest}\`.`;
  const place = showFailure("domain", question);
  for (const host of hosts) {
    const choose = () => {
      domain.value = host;
      saveDraft();
      form.requestSubmit();
    };
    place.append(" ", action(`Count for ${host}`, choose));
  }
}

/** @returns {Input} */
function whatToCount() {
  const fields = new FormData(form);
  const page = sourceAsPage(text.value);
  if (page || text.value.trim() === "") fields.delete("text");
  if (files.some(isSample)) fields.set("remember", "no");
  if (isSiteOnlyForSome) {
    fields.set(ANSWERED_DOMAIN, domain.value);
    fields.delete("domain");
  }
  const all = page ? [page, ...uploads] : uploads;
  if (!fields.has("text") && all.length === 0) {
    throw new Refusal({ field: "text", message: "Paste some links, or choose a file." });
  }
  return { fields, files: all };
}

/**
 * An error has an entry in the tab's history, so that Back clears it and stays on the form.
 * @param {string} id
 * @param {unknown} error
 */
function showFailure(id, error) {
  if (!history.state?.showsFailure) history.pushState({ ...history.state, showsFailure: true }, "");
  return showFault(id, error);
}

/** @param {() => void} showReport */
function leaveFor(showReport) {
  clearFaults();
  setDraftAside();
  showReport();
}

/** @param {AbortSignal} signal */
async function countTheForm(signal) {
  const hosts = doubtedHosts();
  if (hosts.length > 0) return askForSite(hosts);
  await checkNoneHasChanged();
  signal.throwIfAborted();
  const { error, question, showReport } = await count({ ...whatToCount(), onProgress: showProgress, signal });
  signal.throwIfAborted();
  if (question) {
    const place = showFailure("domain", question);
    if (!showReport) return;
    isSiteOnlyForSome = true;
    const showTheOthers = action("Show the report on those.", () => leaveFor(showReport));
    place.append(" The other files keep their own site. ", showTheOthers);
  } else if (showReport) {
    leaveFor(showReport);
  } else {
    showFailure(files.length ? "file" : "text", error);
  }
}

/** @param {(signal: AbortSignal) => Promise<void>} countAndShow */
async function run(countAndShow) {
  if (running) return;
  clearFaults();
  const { signal } = (running = new AbortController());
  try {
    await countAndShow(signal);
  } catch (error) {
    const field = error instanceof Refusal && (error.field === ANSWERED_DOMAIN ? "domain" : error.field);
    if (!signal.aborted) showFailure(field && document.getElementById(`${field}-error`) ? field : "submit", error);
  } finally {
    running = undefined;
    showProgress("");
  }
}

/**
 * Puts an example into the form. If the form holds the user's own input, the example is counted at once, apart from it.
 * @param {string} links
 * @param {File[]} exampleFiles
 */
function tryExample(links, exampleFiles) {
  dropExamples();
  if (files.length === 0 && [...new FormData(form).values()].every((value) => value === "")) {
    text.value = links;
    setFiles(exampleFiles);
    clearFaults();
    return submit.focus();
  }
  const fields = new FormData();
  fields.set("remember", "no");
  if (links) fields.set("text", links);
  run(async (signal) => {
    const { error, showReport } = await count({ fields, files: exampleFiles, onProgress: showProgress, signal });
    if (!showReport) throw new Error(error);
    showReport();
  });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  run(countTheForm);
});

cancel.addEventListener("click", () => {
  running?.abort();
  submit.focus();
});

find("clear", HTMLButtonElement).addEventListener("click", clearForm);
find("example", HTMLButtonElement).addEventListener("click", () => tryExample(FIVE_LINKS, []));
find("sample", HTMLButtonElement).addEventListener("click", () => tryExample("", [sampleCrawl()]));
addEventListener("input-added", dropExamples);
text.addEventListener("input", () => files.some(isSample) && dropExamples());

// A change of files ends the count under way, because the form no longer holds what is being counted.
addEventListener("files-changed", () => {
  running?.abort();
  isSiteOnlyForSome = false;
});
addEventListener("popstate", clearFaults);
