// A cause or an issue as a ticket, which a developer can do without the rest of the report.

import { action, make, showDialog } from "./dom.js";
import { whole } from "./rows.js";

/** @import {Row} from "./rows.js" */
/** @typedef {{title: string, advice: string, rows: Row[]}} Finding */

/** The columns of a finding's table. */
const [ISSUE_URL, STATUS, LINKS, , FOUND_ON, WHERE, CHANGE_TO] = [0, 1, 2, 3, 4, 5, 6];
const LISTED_ISSUES = 100;
const LISTED_PAGES = 20;
const SAYS_COPIED_MS = 2000;

/**
 * @param {Row} issue
 * @param {string} origin
 */
function linesOfIssue(issue, origin) {
  const pages = String(issue[FOUND_ON]).split("\n").filter(Boolean);
  const facts = [issue[STATUS] && `status ${issue[STATUS]}`, issue[LINKS] && `links: ${issue[LINKS]}`, issue[WHERE]].filter(Boolean);
  return [
    `- ${whole(issue[ISSUE_URL], origin)}${facts.length ? ` (${facts.join("; ")})` : ""}`,
    ...(issue[CHANGE_TO] ? [`  - Change to: ${whole(issue[CHANGE_TO], origin)}`] : []),
    ...pages.slice(0, LISTED_PAGES).map((page) => `  - On ${whole(page, origin)}`),
    ...(pages.length > LISTED_PAGES ? ["  - And more pages, which the report lists"] : []),
  ];
}

/**
 * @param {Finding} finding With only the issues of the ticket.
 * @param {string} subject
 * @param {string} origin
 */
export function ticket({ title, advice, rows }, subject, origin) {
  const issues = rows.slice(0, LISTED_ISSUES).flatMap((issue) => linesOfIssue(issue, origin));
  const more = rows.length > LISTED_ISSUES ? ["- And more like these, which the report lists"] : [];
  return [`${title}: ${whole(subject, origin)}`, "", advice, "", ...issues, ...more, ""].join("\n");
}

/**
 * Where the clipboard is closed to the page, the text is shown to be copied by hand.
 * @param {() => string} text
 */
export function ticketButton(text) {
  const label = "Copy ticket";
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text());
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), SAYS_COPIED_MS);
    } catch {
      const field = make("textarea", { value: text(), readOnly: true, rows: 12, ariaLabel: "Ticket" });
      showDialog(document.body, "Copy this ticket", field);
      field.select();
    }
  };
  const button = action(label, copy, { ariaLive: "polite" });
  return button;
}
