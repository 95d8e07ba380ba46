// Signs the user in and out, and decides which part of the page shows.

import { BOOKMARKLET } from "./bookmarklet.js";
import { clearFaults, find, showFault } from "./common.js";
import { session, signIn, signOut } from "./counter.js";
import { clearForm } from "./form.js";
import { SITE_HASH, showOverview } from "./overview.js";
import { showSite } from "./site.js";

const signInForm = find("sign-in", HTMLFormElement);
const key = find("key", HTMLInputElement);
/** @type {string | null} The name of the key under which the form was filled in. */
let lastKeyName = null;

async function show() {
  const { mayCount, hasKeys, name, remembers, keeping, overview } = await session();
  if (name !== null && lastKeyName !== null && name !== lastKeyName) clearForm();
  lastKeyName = name ?? lastKeyName;
  const isSitePage = remembers !== "never" && location.hash.startsWith(SITE_HASH);
  const host = isSitePage ? location.hash.slice(SITE_HASH.length) : "";
  const hasSites = remembers === "always" || overview.sites.length > 0;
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
  showOverview(overview);
  if (host) find("sites-told", HTMLElement).replaceChildren();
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
  const leave = () => {
    history.replaceState(null, "", location.pathname);
    return showOrTellWhyNot();
  };
  const failure = "You are still signed in, because the server cannot be reached. Try again.";
  signOut().then(leave, () => showFault("sign-out", failure));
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
  const hint = find("bookmarklet-hint", HTMLElement);
  hint.textContent = "Drag it to your bookmarks, or bookmark it from its context menu.";
});

addEventListener("hashchange", () => {
  clearFaults();
  showOrTellWhyNot();
});
// This event also fires after the Back button, when there may be a new report to list.
addEventListener("pageshow", showOrTellWhyNot);
