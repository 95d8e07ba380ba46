// The form: its links and files, sending them, and following the count.

import { showSession, uploadBytes } from "./account.js";
import { OWN_HEADER, Refusal, UNREACHABLE, call, clearFaults, find, make, showFault } from "./common.js";
import { BOOKMARKLET, linksBehindText } from "./links.js";

/** @typedef {{isAnswered: boolean, fraction?: number | null, error?: import("./common.js").Fault, question?: string, report?: string}} Progress */

const EXAMPLE = {
  domain: "www.example.com",
  old: "old.example.org",
  text: [
    "[About us](/about)",
    "[Pricing](https://www.example.com/pricing?utm_source=menu)",
    "[Read more](/blog/launch)",
    "[Careers](http://www.example.com/careers)",
    "[Case studies](https://old.example.org/cases)",
    "[New checkout](https://staging.example.com/checkout)",
    "[The guide](https://docs.example.net/guide)",
    "[Write to us](mailto:hello@example.com)",
  ].join("\n"),
};
const MEGABYTE = 1e6;

const form = find("count", HTMLFormElement);
const text = find("text", HTMLTextAreaElement);
const picker = find("file", HTMLInputElement);
const submit = find("submit", HTMLButtonElement);
const bar = find("progress", HTMLProgressElement);
const pasted = find("pasted", HTMLElement);

/** @type {File[]} */
let files = [];
/** The task that holds these files already, so that they need not be sent again. */
let holder = "";

/** @param {number} bytes */
const size = (bytes) => (bytes < MEGABYTE ? `${Math.ceil(bytes / 1000)} kB` : `${(bytes / MEGABYTE).toFixed(1)} MB`);

/** @param {File[]} chosen */
function setFiles(chosen) {
  [files, holder] = [chosen, ""];
  const item = (/** @type {File} */ file) => {
    const onclick = () => {
      setFiles(files.filter((other) => other !== file));
      picker.focus();
    };
    const remove = make("button", { type: "button", className: "plain", ariaLabel: `Remove ${file.name}`, onclick }, "Remove");
    return make("li", {}, make("span", {}, file.name), make("small", {}, size(file.size)), remove);
  };
  find("files", HTMLElement).replaceChildren(...files.map(item));
}

/**
 * @param {string} stage Empty once nothing is under way.
 * @param {number} [fraction]
 */
function showProgress(stage, fraction) {
  find("stage", HTMLElement).textContent = stage;
  submit.ariaDisabled = String(stage !== "");
  bar.hidden = stage === "";
  if (fraction === undefined) bar.removeAttribute("value");
  else bar.value = fraction;
}

/**
 * `fetch` tells nothing of an upload's progress.
 * @param {FormData} body
 * @returns {Promise<string>} The task.
 */
function upload(body) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", "/page/tasks");
    request.setRequestHeader(OWN_HEADER, "1");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => showProgress("Sending…", loaded / total || 0);
    request.onloadend = () => {
      const { task, error } = request.response ?? {};
      const changed = files.length ? " If a file has changed since you chose it, choose it again." : "";
      if (task) resolve(task);
      else reject(new Refusal(error ?? { message: UNREACHABLE + changed }));
    };
    request.send(body);
  });
}

/** @returns {Promise<string>} The task. */
async function send() {
  const body = new FormData(form);
  if (text.value.trim() === "") body.delete("text");
  if (!body.has("text") && files.length === 0) throw new Refusal({ field: "text", message: "Paste some links, or choose a file." });
  if (files.reduce((bytes, file) => bytes + file.size, 0) > uploadBytes) {
    throw new Refusal({ field: "file", message: `That is over the limit of ${size(uploadBytes)}. Zip it, or send less.` });
  }
  if (holder) body.append("again", holder);
  else for (const file of files) body.append("file", file);
  showProgress("Sending…");
  try {
    return await upload(body);
  } catch (error) {
    if (!(error instanceof Refusal && error.field === "again")) throw error;
    holder = "";
    return send();
  }
}

/**
 * @param {string} task
 * @returns {Promise<Progress>}
 */
async function follow(task) {
  for (;;) {
    /** @type {Progress} */
    const progress = await call("GET", `/page/tasks/${task}`);
    if (progress.isAnswered) return progress;
    showProgress(progress.fraction === null ? "Waiting for its turn…" : "Counting…", progress.fraction ?? undefined);
  }
}

async function count() {
  const sent = files;
  const task = await send();
  if (sent === files && files.length > 0) holder = task;
  showProgress("Counting…");
  const { error, question, report } = await follow(task);
  if (question) {
    const place = showFault("domain", question);
    if (report) place.append(" ", make("a", { href: report }, "Show the report on the other files."));
  } else if (report) {
    location.assign(report);
  } else {
    showFault(files.length ? "file" : "text", error?.message);
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (submit.ariaDisabled === "true") return;
  clearFaults();
  const placeOf = (/** @type {Refusal} */ { field }) => (field && document.getElementById(`${field}-error`) ? field : "submit");
  count().catch((error) => showFault(placeOf(error), error)).finally(() => showProgress(""));
});

text.addEventListener("paste", (event) => {
  const lines = linksBehindText(event.clipboardData?.getData("text/html") ?? "");
  pasted.replaceChildren();
  if (lines.length === 0) return;
  event.preventDefault();
  const [before, after] = [text.value.slice(0, text.selectionStart), text.value.slice(text.selectionEnd)];
  const plain = before + event.clipboardData?.getData("text/plain") + after;
  text.value = [before.trimEnd(), ...lines, after.trimStart()].join("\n").trimStart();
  const onclick = () => {
    text.value = plain;
    pasted.replaceChildren();
    text.focus();
  };
  const kept = `Kept the ${lines.length === 1 ? "link" : `${lines.length} links`} of what you pasted, and left out its other text. `;
  pasted.append(kept, make("button", { type: "button", className: "plain", onclick }, "Paste the text instead"));
});

picker.addEventListener("change", () => {
  setFiles([...files, ...(picker.files ?? [])]);
  picker.value = "";
});

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("is-dragging", type === "dragover");
    if (type === "drop") setFiles([...files, ...event.dataTransfer.files]);
  });
}

find("example", HTMLButtonElement).addEventListener("click", () => {
  clearFaults();
  find("domain", HTMLInputElement).value = EXAMPLE.domain;
  find("old", HTMLInputElement).value = EXAMPLE.old;
  find("remember", HTMLInputElement).checked = true;
  text.value = EXAMPLE.text;
  submit.focus();
});

const bookmarklet = find("bookmarklet", HTMLAnchorElement);
bookmarklet.href = BOOKMARKLET;
bookmarklet.addEventListener("click", (event) => {
  event.preventDefault();
  find("bookmarklet-hint", HTMLElement).textContent = "Drag it to your bookmarks, or bookmark it from its context menu.";
});

// Also after the Back button, when there may be a new report to list.
addEventListener("pageshow", () => {
  showSession().catch((error) => {
    form.hidden = false;
    showFault("submit", error);
  });
});
