// The bookmarklet, which turns a web page's links into the lines of a list.
// `lineOf` and `copyLinks` run on other sites, as their own source text, so they use nothing from outside themselves.

/**
 * Returns the link in Markdown, with its `href` as it is written. A page with a `base` gets full URLs instead.
 * @param {Element} link
 */
function lineOf(link) {
  const page = link.ownerDocument;
  const written = (link.getAttribute("href") ?? "").trim().replace(/[\t\r\n]/g, "");
  const needsResolving = (written === "" || page.querySelector("base[href]")) && URL.canParse(written, page.baseURI);
  const href = needsResolving ? new URL(written, page.baseURI).href : written;
  const escape = (/** @type {string} */ mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;
  const isPlain = !/\]\(|\)[^(]*\)|\([^)]*$|^[^(]*\)/.test(href);
  const target = href.replace(isPlain ? /["<>]/g : /["<>()]/g, escape);
  const slotted = link.querySelector("slot")?.assignedNodes().map((node) => node.textContent).join("").trim();
  const text = slotted || link.textContent?.trim() || link.querySelector("img")?.alt || link.getAttribute("alt") || "";
  return `[${text.replace(/[\s[\]<>]+/g, " ").trim().slice(0, 200)}](${target})`;
}

/** @param {typeof lineOf} toLine */
function copyLinks(toLine) {
  /** @type {(root: Document | ShadowRoot) => Element[]} */
  const linksIn = (root) =>
    [...root.querySelectorAll("*")].flatMap((element) => [
      ...(element.matches("a[href], area[href]") ? [element] : []),
      ...(element.shadowRoot ? linksIn(element.shadowRoot) : []),
    ]);
  const lines = linksIn(document).map(toLine);
  const dialog = document.createElement("dialog");
  const message = document.createElement("p");
  const text = document.createElement("textarea");
  const close = document.createElement("button");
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

export const BOOKMARKLET = `javascript:${encodeURIComponent(`void (${copyLinks})(${lineOf})`)}`;
