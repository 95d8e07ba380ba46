// Turns a web page's links into the lines of a list, for a paste and for the bookmarklet.
// `linesOf` and `copyLinks` run on other sites, as their own source text, so they use nothing from outside themselves.

/**
 * One Markdown link for each link of a page, with its `href` as it is written.
 * @param {Document} page
 * @returns {string[]}
 */
export function linesOf(page) {
  const hasBase = page.querySelector("base[href]") !== null;
  return [...page.querySelectorAll("a[href], area[href]")].map((link) => {
    const written = (link.getAttribute("href") ?? "").trim().replace(/[\t\r\n]/g, "");
    const needsResolving = (hasBase || written === "") && URL.canParse(written, page.baseURI);
    const href = needsResolving ? new URL(written, page.baseURI).href : written;
    const escape = (/** @type {string} */ mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;
    const isPlain = !/\]\(|\)[^(]*\)|\([^)]*$|^[^(]*\)/.test(href);
    const target = href.replace(isPlain ? /["<>]/g : /["<>()]/g, escape);
    const text = link.textContent?.trim() || link.querySelector("img")?.alt || link.getAttribute("alt") || "";
    return `[${text.replace(/[\s[\]<>]+/g, " ").trim().slice(0, 200)}](${target})`;
  });
}

/** @param {typeof linesOf} toLines */
function copyLinks(toLines) {
  const lines = toLines(document);
  const dialog = document.createElement("dialog");
  const [message, text, close] = [document.createElement("p"), document.createElement("textarea"), document.createElement("button")];
  dialog.style.cssText = "margin:auto;padding:16px;font:15px system-ui;color:#000;background:#fff;border-radius:12px";
  text.style.cssText = "display:block;width:70vw;height:30vh;margin:8px 0";
  text.value = [`Domain: ${location.href.split("#")[0]}`, ...lines].join("\n");
  close.textContent = "Close";
  close.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  dialog.append(message, text, close);
  document.documentElement.append(dialog);
  dialog.showModal();
  text.select();
  /* Unlike `navigator.clipboard`, this works on plain http too. */
  const isCopied = document.execCommand("copy");
  message.textContent = `${isCopied ? "Copied" : "Copy these"} ${lines.length} links. Paste them into linktally.`;
}

export const BOOKMARKLET = `javascript:${encodeURIComponent(`void (${copyLinks})(${linesOf})`)}`;

/**
 * The links of pasted HTML, if its text would lose any. A list whose lines were merely made clickable has none.
 * @param {string} html
 */
export function linksBehindText(html) {
  // A template's content is inert: it loads nothing and runs nothing.
  const page = document.implementation.createHTMLDocument();
  const template = page.createElement("template");
  template.innerHTML = html;
  page.body.append(...template.content.querySelectorAll("a[href], area[href]"));
  const bare = (/** @type {string | null} */ url) => (url ?? "").trim().replace(/^(https?:\/\/|mailto:)|\/$/g, "");
  const hides = (/** @type {Element} */ link) => bare(link.textContent) !== bare(link.getAttribute("href"));
  return [...page.body.children].some(hides) ? linesOf(page) : [];
}
