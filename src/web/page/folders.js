// Turns a built site's folder into one file, which copies nothing. The engine's `read/folder/packed.rs` reads it.

/** The engine reads these settings of hosts. `INSTA_UPDATE=always tests/run page_sources` writes the list. */
const HOST_SETTINGS = [
  "_redirects",
  "netlify.toml",
  "vercel.json",
  "_routes.json",
  "wrangler.toml",
  "wrangler.jsonc",
  "wrangler.json",
  ".htaccess",
  "web.config",
  "firebase.json",
  "staticwebapp.config.json",
];

/**
 * Returns true for a page or a host's settings. The engine needs only the path of any other file.
 * @param {string} path
 */
function isRead(path) {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  return /\.html?$/.test(name) || HOST_SETTINGS.includes(name);
}

/**
 * @param {string} name
 * @param {[string, File | undefined][]} members Each path in the folder, with its file if that is to be read.
 */
function bundle(name, members) {
  const listing = JSON.stringify(members.map(([path, file]) => [path, file?.size ?? 0]));
  return new File([listing, "\n", ...members.flatMap(([, file]) => file ?? [])], `${name}/`);
}

/** @param {File[]} files The files that the browser's folder chooser gave. */
export function bundleOfChosen(files) {
  const [name] = files[0].webkitRelativePath.split("/");
  const pathOf = (/** @type {File} */ file) => file.webkitRelativePath.slice(name.length + 1);
  return bundle(name, files.map((file) => [pathOf(file), isRead(pathOf(file)) ? file : undefined]));
}

/** @type {(entry: FileSystemFileEntry) => Promise<File>} */
const fileOf = (entry) => new Promise((resolve, reject) => entry.file(resolve, reject));

/**
 * @param {FileSystemDirectoryEntry} folder
 * @param {string} above The folder's own path, with a closing slash unless it is empty.
 * @returns {AsyncGenerator<[string, File | undefined]>}
 */
async function* membersOf(folder, above) {
  const reader = folder.createReader();
  for (;;) {
    /** @type {FileSystemEntry[]} A folder is listed in batches. */
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return;
    for (const entry of entries) {
      const path = above + entry.name;
      if (entry.isDirectory) yield* membersOf(/** @type {FileSystemDirectoryEntry} */ (entry), `${path}/`);
      else yield [path, isRead(path) ? await fileOf(/** @type {FileSystemFileEntry} */ (entry)) : undefined];
    }
  }
}

/** @param {FileSystemDirectoryEntry} folder */
export async function bundleOfDropped(folder) {
  const members = [];
  for await (const member of membersOf(folder, "")) members.push(member);
  return bundle(folder.name, members);
}
