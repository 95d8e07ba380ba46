// Signing in, the list of sites, and which part of the page shows.

import { clearFaults, counted, find, showFault } from "./common.js";
import { session, signIn, signOut } from "./counter.js";
import { make } from "./dom.js";
import { clearForm } from "./form.js";
import { BOOKMARKLET } from "./links.js";
import { showSite } from "./site.js";
import { dayOf, trends } from "./trend.js";

const SITE_HASH = "#site=";

const signInForm = find("sign-in", HTMLFormElement);
const key = find("key", HTMLInputElement);
/** @type {string | null} Whose links the form holds. */
let lastKeyName = null;

/** @param {import("./types.js").SiteLine} line */
function card({ site, reports, entries }) {
  const name = make("h3", {}, make("a", { href: SITE_HASH + site }, site));
  const latest = make("p", { className: "hint" }, `${counted(reports, "report")}, the latest of ${dayOf(entries[0])}`);
  return make("div", { className: "card site" }, name, latest, trends(entries));
}

async function show() {
  const { mayCount, hasKeys, name, remembers, keeping, sites } = await session();
  if (name !== null && lastKeyName !== null && name !== lastKeyName) clearForm();
  lastKeyName = name ?? lastKeyName;
  const host = remembers !== "never" && location.hash.startsWith(SITE_HASH) ? location.hash.slice(SITE_HASH.length) : "";
  const hasSites = remembers === "always" || sites.length > 0;
  const shown = {
    home: !host,
    site: Boolean(host),
    count: mayCount,
    "sign-in": !mayCount,
    "show-sign-in": mayCount && hasKeys && name === null,
    account: name !== null,
    sites: hasSites,
    "remember-label": hasSites,
    "keep-label": remembers === "if asked",
    api: hasKeys,
  };
  for (const [id, isShown] of Object.entries(shown)) find(id, HTMLElement).hidden = !isShown;
  find("account-name", HTMLElement).textContent = name;
  find("keeping", HTMLElement).textContent = keeping;
  const none = make("p", { className: "card hint" }, "None yet. Count a crawl or a page, and the next one is compared with it.");
  find("series", HTMLElement).replaceChildren(...(sites.length ? sites.map(card) : [none]));
  if (host) await showSite(host);
  else find("site-content", HTMLElement).replaceChildren();
}

function showOrTellWhyNot() {
  return show().catch((error) => {
    find("count", HTMLElement).hidden = false;
    showFault("submit", error);
  });
}

signInForm.addEventListener("submit", (event) => {
  event.preventDefault();
  clearFaults();
  signIn(key.value).then(show).then(() => signInForm.reset(), (error) => showFault("key", error));
});

find("show-sign-in", HTMLButtonElement).addEventListener("click", () => {
  signInForm.hidden = false;
  key.focus();
});

find("sign-out", HTMLButtonElement).addEventListener("click", () => {
  clearForm();
  history.replaceState(null, "", location.pathname);
  signOut().then(show).catch((error) => showFault("submit", error));
});

addEventListener("signed-out", async (event) => {
  history.replaceState(history.state, "", location.pathname);
  await showOrTellWhyNot();
  signInForm.hidden = false;
  showFault("key", `${/** @type {CustomEvent} */ (event).detail} Nothing was changed or counted.`);
});

const bookmarklet = find("bookmarklet", HTMLAnchorElement);
bookmarklet.href = BOOKMARKLET;
bookmarklet.addEventListener("click", (event) => {
  event.preventDefault();
  find("bookmarklet-hint", HTMLElement).textContent = "Drag it to your bookmarks, or bookmark it from its context menu.";
});

addEventListener("hashchange", () => {
  clearFaults();
  showOrTellWhyNot();
});
// Also after the Back button, when there may be a new report to list.
addEventListener("pageshow", showOrTellWhyNot);
