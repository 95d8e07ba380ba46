// The button that copies a problem's ticket. The engine writes the text, as it does for the file of tickets.

import { action, make, showDialog } from "./dom.js";

const SAYS_COPIED_MS = 2000;

/**
 * Makes the button that copies a problem's ticket. If the page may not use the clipboard, a dialog shows the text.
 * @param {string} text
 */
export function ticketButton(text) {
  const label = "Copy ticket";
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), SAYS_COPIED_MS);
    } catch {
      const field = make("textarea", { value: text, readOnly: true, rows: 12, ariaLabel: "Ticket" });
      showDialog(document.body, "Copy this ticket", field);
      field.select();
    }
  };
  const button = action(label, copy, { ariaLive: "polite" });
  return button;
}
