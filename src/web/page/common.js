// What the page's scripts share. A sender's text only ever becomes a text node.

/** @typedef {{message: string, field?: string}} Fault */

/** The server takes the page's calls only with this header, which no other site can send. */
export const OWN_HEADER = "X-Linktally-Page";
export const UNREACHABLE = "The server cannot be reached. Nothing that you typed is lost: try again.";

export class Refusal extends Error {
  /** @param {Fault} fault */
  constructor({ message, field }) {
    super(message);
    this.field = field;
  }
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page has no #${id}`);
  return element;
}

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
 * In the server's sentences, a sender's text stands between backticks.
 * @param {string} text
 */
export function sentence(text) {
  return text.split("`").map((span, index) => (index % 2 ? make("code", {}, span) : span));
}

/**
 * @param {string} method
 * @param {string} path
 * @param {string} [body]
 * @returns {Promise<any>}
 */
export async function call(method, path, body) {
  const response = await fetch(path, { method, body, headers: { [OWN_HEADER]: "1" } }).catch(() => undefined);
  const answer = await response?.json().catch(() => undefined);
  if (!response?.ok) throw new Refusal(answer?.error ?? { message: UNREACHABLE });
  return answer;
}

/**
 * Shows an error beside the control with this id.
 * @param {string} id
 * @param {unknown} error
 */
export function showFault(id, error) {
  const place = find(`${id}-error`, HTMLElement);
  place.replaceChildren(...sentence(error instanceof Error ? error.message : String(error)));
  const control = find(id, HTMLElement);
  if (control.matches("input, textarea")) control.ariaInvalid = "true";
  control.focus();
  place.scrollIntoView({ block: "nearest" });
  return place;
}

export function clearFaults() {
  for (const fault of document.querySelectorAll(".fault")) fault.replaceChildren();
  for (const control of document.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}
