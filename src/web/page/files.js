// Holds the files and folders that the user has chosen, and lists them in the form.

import { Refusal, clearFaults, find, showFault, size } from "./common.js";
import { action, make } from "./dom.js";
import { bundleOfChosen, bundleOfDropped } from "./folders.js";

const picker = find("file", HTMLInputElement);
const folderPicker = find("folder", HTMLInputElement);
const compare = find("compare", HTMLInputElement);
const ROLES = ["Earlier", "Later"];

/** @type {File[]} Each change makes a new array, so that other scripts can notice a change by comparing arrays. */
export let files = [];
/** @type {File[]} The same files, each under a name of its own. */
export let uploads = [];

/** @param {File} file */
export const isFolder = (file) => file.name.endsWith("/");

/** @param {File[]} chosen */
export function setFiles(chosen) {
  files = chosen;
  uploads = chosen.map(withOwnName);
  showFiles();
  dispatchEvent(new Event("files-changed"));
}

/**
 * Two exports often have one name, so the second becomes `links (2).csv`.
 * @param {File} file
 * @param {number} place
 */
function withOwnName(file, place) {
  const namesakes = files.slice(0, place).filter((other) => other.name === file.name).length;
  return namesakes === 0 ? file : new File([file], file.name.replace(/(\.[^.]*|\/)?$/, ` (${namesakes + 1})$&`));
}

function showFiles() {
  const hasRoles = compare.checked && files.length === ROLES.length;
  const item = (/** @type {File} */ file, /** @type {number} */ place) => {
    const remove = () => {
      setFiles(files.filter((other) => other !== file));
      picker.focus();
    };
    const role = hasRoles ? [make("b", {}, ROLES[place])] : [];
    const { name } = uploads[place];
    const hasNamesake = files.some((other) => other !== file && other.name === file.name);
    const saved = new Date(file.lastModified).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
    const facts = hasNamesake ? `${size(file.size)}, ${isFolder(file) ? "chosen" : "saved"} ${saved}` : size(file.size);
    const button = action("Remove", remove, { ariaLabel: `Remove ${name}` });
    return make("li", {}, ...role, make("span", {}, name), make("small", {}, facts), button);
  };
  find("files", HTMLElement).replaceChildren(...files.map(item));
  find("swap", HTMLElement).hidden = !hasRoles;
}

/**
 * Tries to read a file, which fails if it has changed since it was chosen. A folder is read to its end, because any of
 * its pages may have changed.
 * @param {File} file
 * @returns {Promise<string | undefined>} The name of the error, if there is one.
 */
function whyUnreadable(file) {
  const read = isFolder(file) ? file.stream().pipeTo(new WritableStream()) : file.slice(0, 1).arrayBuffer();
  return read.then(() => undefined, (error) => error.name);
}

/**
 * Returns true if a new choice is the same file or folder again, and not another export of that name.
 * @param {File} old
 * @param {File} file
 */
async function isChosenAgain(old, file) {
  if (old.name !== file.name) return false;
  // Only a comparison has a use for two builds of one site.
  if (isFolder(file) && !compare.checked) return true;
  return (old.size === file.size && old.lastModified === file.lastModified) || (await whyUnreadable(old)) !== undefined;
}

/** @param {File[]} added */
export async function addFiles(added) {
  dispatchEvent(new Event("input-added"));
  const [known, chosen] = [files, [...files]];
  for (const file of added) {
    const place = known.length ? (await Promise.all(known.map((old) => isChosenAgain(old, file)))).indexOf(true) : -1;
    chosen[place < 0 ? chosen.length : place] = file;
  }
  clearFaults();
  setFiles(chosen);
}

export async function checkNoneHasChanged() {
  for (const file of files) {
    const error = await whyUnreadable(file);
    // A file that is gone may have been sent already, with a count that asked for its site.
    if (isFolder(file) ? error : error === "NotReadableError") {
      const message = `\`${file.name}\` has changed since you chose it. Choose it again.`;
      throw new Refusal({ field: "file", message });
    }
  }
}

/**
 * Takes all items at once, because a browser empties the transfer at the first `await`.
 * @param {DataTransfer} dropped
 */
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
    const tellOfFailure = () => showFault("file", "That folder cannot be read.");
    if (type === "drop") filesOf(event.dataTransfer).then(addFiles, tellOfFailure);
  });
}

compare.addEventListener("change", showFiles);
find("swap", HTMLButtonElement).addEventListener("click", () => setFiles([...files].reverse()));
addEventListener("pageshow", showFiles);
