// Finds the page's controls, and shows what is wrong beside them.

import { make } from "./dom.js";

/** @typedef {{message: string, field?: string, code?: string}} Fault */

export class Refusal extends Error {
  /** @param {Fault} fault */
  constructor({ message, field, code }) {
    super(message);
    this.field = field;
    this.code = code;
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
 * Turns one of the engine's sentences into nodes. A sender's text stands between backticks, and becomes code.
 * @param {string} text
 */
export function sentence(text) {
  return text.split("`").map((span, index) => (index % 2 ? make("code", {}, span) : span));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const KILOBYTE = 1e3;
const MEGABYTE = 1e6;

/** @param {number} bytes */
export function size(bytes) {
  return bytes < MEGABYTE ? `${Math.ceil(bytes / KILOBYTE)} kB` : `${(bytes / MEGABYTE).toFixed(1)} MB`;
}

/**
 * Shows an error beside the control with this id, and returns the element that holds the message. If the user is no
 * longer signed in, it raises the event `signed-out` instead.
 * @param {string} id
 * @param {unknown} error
 */
export function showFault(id, error) {
  const place = find(`${id}-error`, HTMLElement);
  if (error instanceof Refusal && error.code === "unauthorized" && id !== "key") {
    dispatchEvent(new CustomEvent("signed-out", { detail: error.message }));
    return place;
  }
  place.replaceChildren(...sentence(error instanceof Error ? error.message : String(error)));
  const control = find(id, HTMLElement);
  if (control.matches("input, textarea")) control.ariaInvalid = "true";
  control.closest("details")?.setAttribute("open", "");
  control.focus();
  place.scrollIntoView({ block: "nearest" });
  return place;
}

export function clearFaults() {
  for (const fault of document.querySelectorAll(".fault")) fault.replaceChildren();
  for (const control of document.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}
