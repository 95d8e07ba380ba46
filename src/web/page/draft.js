// Keeps what the form holds through a reload, and sets it aside once it is counted.
//
// The fields are in the tab's session storage, which takes a write for each key press. Files can be stored only in the
// tab's history. An id ties the two together, so that an older entry of the history brings back nothing.

import { find } from "./common.js";
import { action } from "./dom.js";
import { files, isFolder, setFiles } from "./files.js";

/** @typedef {{id: number, fields: [string, string][], files: File[], isCounted: boolean}} Draft */

const STORED_AS = "draft";

const form = find("count", HTMLFormElement);
const offer = find("last-count", HTMLElement);

/** @type {Draft} */
let draft = { id: Math.random(), fields: [], files: [], isCounted: false };

function store() {
  try {
    sessionStorage.setItem(STORED_AS, JSON.stringify({ ...draft, files: [] }));
    if (history.state?.draft === draft.id) return;
    history.replaceState({ ...history.state, draft: draft.id, files: draft.files }, "");
  } catch {
    // Storage is full or turned off, so a reload starts with an empty form.
  }
}

/**
 * Makes what the form now holds the draft.
 * @param {boolean} isCounted
 */
function take(isCounted) {
  /** @type {[string, string][]} */
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
  draft = { id: files === draft.files ? draft.id : Math.random(), fields, files, isCounted };
  offer.replaceChildren();
  store();
}

export const saveDraft = () => take(false);

/** Empties the form, so that nothing that was typed for one count applies unseen to the next. */
export function setDraftAside() {
  take(true);
  const counted = draft;
  form.reset();
  setFiles([]);
  draft = counted;
  store();
  offerLastCount();
}

/** A browser cannot tell whether a folder has gained a file since it was chosen, so a folder is not brought back. */
function offerLastCount() {
  const last = { ...draft, files: draft.files.filter((file) => !isFolder(file)) };
  const hadFolder = last.files.length < draft.files.length;
  const bringBack = () => {
    fill(last);
    if (hadFolder) offer.append("Choose the folder again, so that any change in it is counted.");
    find("domain", HTMLElement).focus();
  };
  offer.replaceChildren(action("Bring back the last count's files and settings", bringBack));
}

/** @param {Draft} wanted */
function fill({ fields, files }) {
  const values = new Map(fields);
  for (const control of /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]"))) {
    if (control.type === "checkbox") control.checked = values.has(control.name);
    else control.value = values.get(control.name) ?? "";
    if (values.get(control.name)) control.closest("details")?.setAttribute("open", "");
  }
  setFiles(files);
}

/** @returns {Draft | undefined} */
function storedDraft() {
  try {
    const stored = JSON.parse(sessionStorage.getItem(STORED_AS) ?? "null");
    return stored && stored.id === history.state?.draft ? { ...stored, files: history.state.files } : undefined;
  } catch {
    return undefined;
  }
}

form.addEventListener("input", saveDraft);
addEventListener("files-changed", saveDraft);
// The entry that Back has led to may hold an older draft.
addEventListener("popstate", () => location.hash === "" && store());

const stored = storedDraft();
if (stored?.isCounted) {
  draft = stored;
  offerLastCount();
} else if (stored) {
  fill(stored);
}
