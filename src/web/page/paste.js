// Hands what is pasted from a web page, a mail or a document to the engine as a page, so that its links are kept.

import { counted, find } from "./common.js";
import { action } from "./dom.js";
import { files, setFiles } from "./files.js";

const PASTED_NAME = "pasted.html";
const NAME_OF_SOURCE = "pasted source.html";
/** The byte order mark says that it is UTF-8, whichever charset it declares. The doctype says that it is HTML. */
const START_OF_A_PAGE = "\uFEFF<!doctype html>";

const text = find("text", HTMLTextAreaElement);
const pasted = find("pasted", HTMLElement);

/**
 * Returns the text as a file if it is HTML source, so that it is counted as a page.
 * @param {string} typed
 */
export function sourceAsPage(typed) {
  return /<a\s[^>]*href\s*=/i.test(typed) ? new File([START_OF_A_PAGE, typed], NAME_OF_SOURCE) : undefined;
}

/**
 * Returns true if the plain text has every link's target, as when a mail program has only made a list clickable.
 * @param {Element[]} links
 * @param {string} plain
 */
function showsEveryTarget(links, plain) {
  const [firstLine, ...otherLines] = plain.trim().split(/\s*\n/);
  const comparable = (/** @type {string | null} */ url) => (url ?? "").trim().replace(/\/$/, "");
  return links.every((link, place) => {
    const label = comparable(link.textContent);
    const target = comparable(link.getAttribute("href"));
    const isDomainLine = place === 0 && label === firstLine && otherLines.length > 0;
    return label === target || (isDomainLine && /^https?:\/\/[^/]+$/.test(target) && target.endsWith(`//${label}`));
  });
}

text.addEventListener("input", () => pasted.replaceChildren());
addEventListener("files-changed", () => pasted.replaceChildren());

text.addEventListener("paste", (event) => {
  const [html, plain] = ["text/html", "text/plain"].map((type) => event.clipboardData?.getData(type) ?? "");
  // A template's content is inert: it loads nothing and runs nothing.
  const template = document.createElement("template");
  template.innerHTML = html;
  const links = [...template.content.querySelectorAll("a[href], area[href]")];
  if (sourceAsPage(plain) || showsEveryTarget(links, plain)) return;
  event.preventDefault();
  dispatchEvent(new Event("input-added"));
  // Several pastes make one page, and so one count.
  const before = files;
  const earlier = files.find((file) => file.name === PASTED_NAME);
  setFiles([...files.filter((file) => file !== earlier), new File([earlier ?? START_OF_A_PAGE, html], PASTED_NAME)]);
  const pasteText = () => {
    setFiles(before);
    text.focus();
    // Unlike setting the value, this can be undone.
    document.execCommand("insertText", false, plain);
  };
  const kept = `Kept the ${counted(links.length, "link")} of what you pasted as the file ${PASTED_NAME}.`;
  pasted.replaceChildren(`${kept} Its other text is not counted. `, action("Paste the text instead", pasteText));
});
