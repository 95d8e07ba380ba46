// The chosen files and folders.

import { Refusal, clearFaults, find, showFault, size } from "./common.js";
import { action, make } from "./dom.js";
import { bundleOfChosen, bundleOfDropped } from "./folders.js";

const picker = find("file", HTMLInputElement);
const folderPicker = find("folder", HTMLInputElement);
const compare = find("compare", HTMLInputElement);
const ROLES = ["Earlier", "Later"];

/** @type {File[]} Each change makes a new array. */
export let files = [];
/** @type {WeakSet<File>} Those of a count that failed. Choosing one again means that it was mended. */
const failed = new WeakSet();

/** @param {File[]} chosen */
export function setFiles(chosen) {
  files = chosen;
  showFiles();
}

function showFiles() {
  const hasRoles = compare.checked && files.length === ROLES.length;
  const item = (/** @type {File} */ file, /** @type {number} */ place) => {
    const remove = () => {
      setFiles(files.filter((other) => other !== file));
      picker.focus();
    };
    const role = hasRoles ? [make("b", {}, ROLES[place])] : [];
    const facts = [make("span", {}, file.name), make("small", {}, size(file.size))];
    return make("li", {}, ...role, ...facts, action("Remove", remove, { ariaLabel: `Remove ${file.name}` }));
  };
  find("files", HTMLElement).replaceChildren(...files.map(item));
  find("swap", HTMLElement).hidden = !hasRoles;
}

/**
 * A browser reads a file only as it was when it was chosen.
 * @param {File} file
 * @returns {Promise<string | undefined>} The name of the error.
 */
const whyUnreadable = (file) => file.slice(0, 1).arrayBuffer().then(() => undefined, (error) => error.name);

/**
 * Two exports may well have one name, so only a namesake that is out of date gives way.
 * @param {File[]} added
 */
export async function addFiles(added) {
  dispatchEvent(new Event("files-added"));
  const chosen = [...files];
  const known = chosen.length;
  for (const file of added) {
    const isReplaced = async (/** @type {File} */ old) =>
      old.name === file.name &&
      (failed.has(old) || (old.size === file.size && old.lastModified === file.lastModified) || (await whyUnreadable(old)));
    const place = known ? (await Promise.all(chosen.slice(0, known).map(isReplaced))).findIndex(Boolean) : -1;
    chosen[place < 0 ? chosen.length : place] = file;
  }
  clearFaults();
  setFiles(chosen);
}

export function markAsFailed() {
  for (const file of files) failed.add(file);
}

export async function checkNoneHasChanged() {
  for (const file of files) {
    if ((await whyUnreadable(file)) === "NotReadableError") {
      throw new Refusal({ field: "file", message: `\`${file.name}\` has changed since you chose it. Choose it again.` });
    }
  }
}

/** @param {DataTransfer} dropped Its items can be taken only before the first `await`. */
function filesOf(dropped) {
  const fileOf = (/** @type {DataTransferItem} */ item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? bundleOfDropped(/** @type {FileSystemDirectoryEntry} */ (entry)) : item.getAsFile();
  };
  return Promise.all([...dropped.items].map(fileOf)).then((all) => all.filter((file) => file !== null));
}

picker.addEventListener("change", () => {
  addFiles([...(picker.files ?? [])]);
  picker.value = "";
});

find("choose-folder", HTMLButtonElement).addEventListener("click", () => folderPicker.click());
folderPicker.addEventListener("change", () => {
  if (folderPicker.files?.length) addFiles([bundleOfChosen([...folderPicker.files])]);
  folderPicker.value = "";
});

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("is-dragging", type === "dragover");
    if (type === "drop") filesOf(event.dataTransfer).then(addFiles, () => showFault("file", "That folder cannot be read."));
  });
}

compare.addEventListener("change", showFiles);
find("swap", HTMLButtonElement).addEventListener("click", () => setFiles([...files].reverse()));
addEventListener("pageshow", showFiles);
