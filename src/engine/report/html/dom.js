// What every script shares. A sender's text only ever becomes a text node.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Makes a button that looks like a link.
 * @param {string} label
 * @param {() => void} onclick
 * @param {Partial<HTMLButtonElement>} [properties]
 */
export function action(label, onclick, properties = {}) {
  return make("button", { type: "button", className: "plain", onclick, ...properties }, label);
}

/** @param {string | number} cell */
export const shown = (cell) => (typeof cell === "number" ? cell.toLocaleString("en") : cell);

/**
 * Shows a dialog. It gets an entry in the tab's history, so that Back closes it and stays on the page.
 * @param {Element} parent
 * @param {string} title
 * @param {...Node} content
 */
export function showDialog(parent, title, ...content) {
  const depth = (history.state?.dialogs ?? 0) + 1;
  const isInHistory = () => history.state?.dialogs >= depth;
  const closeOnBack = () => isInHistory() || dialog.close();
  const onclose = () => {
    removeEventListener("popstate", closeOnBack);
    dialog.remove();
    if (isInHistory()) history.back();
  };
  const dialog = make("dialog", { ariaLabel: title, onclose });
  history.pushState({ ...history.state, dialogs: depth }, "");
  addEventListener("popstate", closeOnBack);
  const close = make("button", { onclick: () => dialog.close() }, "Close");
  dialog.append(make("header", {}, make("h2", {}, title), close), ...content);
  parent.append(dialog);
  dialog.showModal();
}

const DOWNLOAD_STARTS_WITHIN_MS = 60_000;

/**
 * @param {Blob} content
 * @param {string} name
 */
export function download(content, name) {
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_STARTS_WITHIN_MS);
}
