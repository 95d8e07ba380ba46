// Turns a built site's folder into one file, which copies nothing. The engine's `read/folder/bundle.rs` reads it.

/** Pages and the hosts' settings, as `read/folder/routing/mod.rs` lists them. Of any other file, only the path matters. */
const IS_READ =
  /\.html?$|(^|\/)(_redirects|netlify\.toml|wrangler\.(toml|jsonc?)|(vercel|_routes|firebase|staticwebapp\.config)\.json|\.htaccess|web\.config)$/i;

/**
 * @param {string} name
 * @param {[string, File | undefined][]} members By their paths in the folder.
 */
function bundle(name, members) {
  const listing = JSON.stringify(members.map(([path, file]) => [path, file?.size ?? 0]));
  return new File([listing, "\n", ...members.flatMap(([, file]) => file ?? [])], `${name}/`);
}

/** @param {File[]} files From a chooser of folders. */
export function bundleOfChosen(files) {
  const [name] = files[0].webkitRelativePath.split("/");
  const pathOf = (/** @type {File} */ file) => file.webkitRelativePath.slice(name.length + 1);
  return bundle(name, files.map((file) => [pathOf(file), IS_READ.test(pathOf(file)) ? file : undefined]));
}

/**
 * @param {FileSystemDirectoryEntry} folder
 * @param {string} above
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
      const read = () => new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
      if (entry.isDirectory) yield* membersOf(/** @type {FileSystemDirectoryEntry} */ (entry), `${path}/`);
      else yield [path, IS_READ.test(path) ? await read() : undefined];
    }
  }
}

/** @param {FileSystemDirectoryEntry} folder */
export async function bundleOfDropped(folder) {
  const members = [];
  for await (const member of membersOf(folder, "")) members.push(member);
  return bundle(folder.name, members);
}
