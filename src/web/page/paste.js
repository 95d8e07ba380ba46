// Keeps the links of what is pasted from a web page, a mail or a document.

import { counted, find } from "./common.js";
import { action } from "./dom.js";
import { lineOf } from "./links.js";

const LINK = "a[href], area[href]";
const ENDS_A_LINE = "address, article, blockquote, br, dd, div, dt, h1, h2, h3, h4, h5, h6, li, p, pre, section, td, th, tr";
/** Stands in the text for a link. */
const MARK = "\uFFFC";
/** A line that would count as typed: a path, a host or a URL, or a setting. */
const IS_TYPED = /^([/#?]\S*|[^\s.]+[./:]\S*[^\s.,]|(domain|site|scope|old):\s.*)$/i;
const MARK_OR_URL = /\uFFFC|https?:\/\/[^\s\uFFFC<>"]*[^\s\uFFFC<>".,;:!?]/g;

const text = find("text", HTMLTextAreaElement);
const pasted = find("pasted", HTMLElement);

/** @param {string} typed */
export const isHtmlSource = (typed) => /^\s*<[a-z!?][^\s:@>]*[\s>]/i.test(typed) && /<a\s[^>]*href/i.test(typed);

/** @param {Element} link */
function showsItsAddress(link) {
  const bare = (/** @type {string | null} */ url) => (url ?? "").trim().replace(/^(https?:\/\/|mailto:)|\/$/g, "");
  return bare(link.textContent) === bare(link.getAttribute("href"));
}

/**
 * A URL in running text does not take the bracket that closes around it.
 * @param {string} url
 */
const withoutBracket = (url) => (url.includes("(") ? url : url.replace(/\)+$/, ""));

/**
 * One line for each link and each plain URL. Empty where the plain text loses nothing, as for a list made clickable.
 * @param {string} html
 */
function linesOfPaste(html) {
  // A template's content is inert: it loads nothing and runs nothing.
  const template = document.createElement("template");
  template.innerHTML = html.replaceAll(MARK, "");
  const content = template.content;
  for (const unseen of content.querySelectorAll("style, script, title")) unseen.remove();
  const links = [...content.querySelectorAll(LINK)];
  for (const link of links) link.replaceWith(MARK);
  for (const block of content.querySelectorAll(ENDS_A_LINE)) block.replaceWith("\n", ...block.childNodes, "\n");
  let losesLinks = false;
  const lines = (content.textContent ?? "").split("\n").map((line) => line.trim()).flatMap((line) => {
    if (line === MARK && showsItsAddress(links[0])) return links.shift()?.textContent?.trim() ?? [];
    if (!line.includes(MARK) && IS_TYPED.test(line)) return line;
    losesLinks ||= line.includes(MARK);
    return (line.match(MARK_OR_URL) ?? []).flatMap((found) => (found === MARK ? links.splice(0, 1).map(lineOf) : withoutBracket(found)));
  });
  return losesLinks ? lines : [];
}

/**
 * Unlike setting the value, this can be undone.
 * @param {string} inserted
 */
function insert(inserted) {
  text.focus();
  document.execCommand("insertText", false, inserted);
}

text.addEventListener("input", () => pasted.replaceChildren());

text.addEventListener("paste", (event) => {
  const [html, plain] = ["text/html", "text/plain"].map((type) => event.clipboardData?.getData(type) ?? "");
  const lines = isHtmlSource(plain) ? [] : linesOfPaste(html);
  if (lines.length === 0) return;
  event.preventDefault();
  const start = text.selectionStart;
  const startsALine = start === 0 || text.value[start - 1] === "\n";
  insert(`${startsALine ? "" : "\n"}${lines.join("\n")}\n`);
  const end = text.selectionEnd;
  const pasteText = () => {
    text.setSelectionRange(start, end);
    insert(plain);
  };
  pasted.replaceChildren(`Kept the ${counted(lines.length, "link")} of what you pasted, and left out its other text. `, action("Paste the text instead", pasteText));
});
