// The form: what it holds, and following its count.

import { Refusal, clearFaults, find, showFault } from "./common.js";
import { count } from "./counter.js";
import { action } from "./dom.js";
import { FIVE_LINKS, sampleCrawl } from "./examples.js";
import { checkNoneHasChanged, files, markAsFailed, setFiles } from "./files.js";
import { isHtmlSource } from "./paste.js";

const form = find("count", HTMLFormElement);
const domain = find("domain", HTMLInputElement);
const text = find("text", HTMLTextAreaElement);
const submit = find("submit", HTMLButtonElement);
const cancel = find("cancel", HTMLButtonElement);
const bar = find("progress", HTMLProgressElement);

const sample = sampleCrawl();
/** @type {AbortController | undefined} Set while a count is under way. */
let running;

export function clearForm() {
  running?.abort();
  form.reset();
  setFiles([]);
  clearFaults();
  find("pasted", HTMLElement).replaceChildren();
  history.replaceState(null, "");
}

/** An example must not spoil the next real count. */
function dropExamples() {
  if (text.value === FIVE_LINKS) text.value = "";
  if (files.includes(sample)) setFiles(files.filter((file) => file !== sample));
}

/**
 * @param {string} stage Empty once nothing is under way.
 * @param {number} [fraction]
 */
function showProgress(stage, fraction) {
  find("stage", HTMLElement).textContent = stage;
  submit.ariaDisabled = String(stage !== "");
  bar.hidden = cancel.hidden = stage === "";
  if (fraction === undefined) bar.removeAttribute("value");
  else bar.value = fraction;
}

/** With no site, a first URL would be taken for it. Returns the hosts to choose from, where more links go to another. */
function doubtedHosts() {
  const hostOf = (/** @type {string} */ line) => /^(?:\[.*\]\()?https?:\/\/([^/?#\s)]+)/i.exec(line.trim())?.[1].toLowerCase();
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
  const place = showFault("domain", `Which site is this for? The first link goes to \`${hosts[1]}\`, but more go to \`${hosts[0]}\`.`);
  for (const host of hosts) {
    const choose = () => {
      domain.value = host;
      form.requestSubmit();
    };
    place.append(" ", action(`Count for ${host}`, choose));
  }
}

function whatToCount() {
  const fields = new FormData(form);
  // The byte order mark says that pasted source is UTF-8 now, whichever charset it declares.
  const pastedPages = isHtmlSource(text.value) ? [new File(["\uFEFF", text.value], "pasted.html")] : [];
  if (pastedPages.length > 0 || text.value.trim() === "") fields.delete("text");
  if (files.includes(sample)) fields.set("remember", "no");
  const all = pastedPages.length > 0 ? [...pastedPages, ...files] : files;
  if (!fields.has("text") && all.length === 0) throw new Refusal({ field: "text", message: "Paste some links, or choose a file." });
  return { fields, files: all };
}

/** @param {() => void} showReport */
function leaveFor(showReport) {
  dropExamples();
  // The next export has a date of its own.
  find("date", HTMLInputElement).value = "";
  // And another site is remembered only if that is asked again.
  find("keep", HTMLInputElement).checked = false;
  history.replaceState({ files }, "");
  showReport();
}

/** @param {AbortSignal} signal */
async function countAndShow(signal) {
  const hosts = doubtedHosts();
  if (hosts.length > 0) return askForSite(hosts);
  await checkNoneHasChanged();
  const { error, question, showReport } = await count({ ...whatToCount(), onProgress: showProgress, signal });
  if (question) {
    const place = showFault("domain", question);
    if (showReport) place.append(" ", action("Show the report on the rest.", () => leaveFor(showReport)));
  } else if (showReport) {
    leaveFor(showReport);
  } else {
    markAsFailed();
    showFault(files.length ? "file" : "text", error);
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (running) return;
  clearFaults();
  const { signal } = (running = new AbortController());
  try {
    await countAndShow(signal);
  } catch (error) {
    const field = error instanceof Refusal && document.getElementById(`${error.field}-error`) ? error.field : undefined;
    if (!signal.aborted) showFault(field ?? "submit", error);
  } finally {
    running = undefined;
    showProgress("");
  }
});

cancel.addEventListener("click", () => {
  running?.abort();
  submit.focus();
});

find("clear", HTMLButtonElement).addEventListener("click", clearForm);
find("example", HTMLButtonElement).addEventListener("click", () => {
  clearForm();
  text.value = FIVE_LINKS;
  submit.focus();
});
find("sample", HTMLButtonElement).addEventListener("click", () => {
  clearForm();
  setFiles([sample]);
  submit.focus();
});
addEventListener("files-added", dropExamples);

// Where the Back button loads the page anew.
if (history.state?.files) setFiles(history.state.files);
