// A table's rows as data: reading, searching and exporting them.

/** @typedef {string | number} Cell */
/** @typedef {Cell[]} Row */
/** @typedef {{title: string, kind: string, isFilter: boolean, key?: string}} Column */

const KINDS_OF_ADDRESS = ["address", "page", "pages", "url"];
const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });

/**
 * Text is ordered as people expect, with post-2 before post-10.
 * @param {Cell} a
 * @param {Cell} b
 */
export const compare = (a, b) =>
  typeof a === "number" && typeof b === "number" ? a - b : NATURAL_ORDER.compare(String(a), String(b));

/** @param {Column} column */
export const isShown = ({ kind }) => kind !== "tags" && kind !== "data";

/**
 * A cell may hold several values, one on each line.
 * @param {Cell} cell
 * @returns {Cell[]}
 */
export const lines = (cell) => (typeof cell === "string" ? cell.split("\n") : [cell]);

/**
 * Returns a function that reads a row's cell in the column with this key.
 * @param {Column[]} columns
 * @param {string} key
 * @returns {(row: Row) => Cell}
 */
export function reader(columns, key) {
  const at = columns.findIndex((column) => column.key === key);
  return (row) => row[at] ?? "";
}

/**
 * Reads a table's rows from its JSON, in which `true` stands for the text of the cell above.
 * @param {string} id
 * @returns {Row[]}
 */
export function readRows(id) {
  const rows = JSON.parse(document.getElementById(id)?.textContent ?? "[]");
  for (let at = 1; at < rows.length; at++) {
    for (let column = 0; column < rows[at].length; column++) {
      if (rows[at][column] === true) rows[at][column] = rows[at - 1][column];
    }
  }
  return rows;
}

/**
 * Returns whether an address is a path. The report shows every address on the site as its path.
 * @param {Cell} address
 */
const isPath = (address) => /^\/(?!\/)/.test(String(address));

/**
 * @param {Cell} address
 * @param {string} origin
 */
const whole = (address, origin) => (isPath(address) ? origin + address : String(address));

/**
 * @param {string} url
 * @param {string} origin
 */
export function shortened(url, origin) {
  const path = url.slice(origin.length);
  return url.startsWith(origin) && isPath(path) ? path : url;
}

/**
 * Gives each address one spelling, so that a search finds it in any encoding, with or without the site's origin.
 * @param {Cell} cell
 * @param {string} origin
 */
function normalised(cell, origin) {
  const lower = String(cell).toLowerCase();
  const text = lower === origin ? "/" : shortened(lower, origin);
  if (!text.includes("%")) return text;
  try {
    return decodeURIComponent(text).toLowerCase();
  } catch {
    return text;
  }
}

/**
 * Returns the text that `search` looks through: each line of each cell, behind a tab.
 * Numbers are left out, so that a search for 404 finds no line number.
 * @param {Row} row
 * @param {Column[]} columns
 * @param {string} origin
 */
export function searchedText(row, columns, origin) {
  const texts = row.filter((cell, at) => typeof cell === "string" && cell !== "" && columns[at].kind !== "data");
  return texts.flatMap(lines).map((line) => `\t${normalised(line, origin)}`).join("");
}

/**
 * Keeps the rows that hold every word. A full URL finds the rows that lead exactly there or, if there are none,
 * the addresses that start with it.
 * @param {string} typed
 * @param {number[]} numbers The rows to look through.
 * @param {{origin: string, textOf: (row: number) => string, destinationOf: (row: number) => Cell}} table
 */
export function search(typed, numbers, { origin, textOf, destinationOf }) {
  const narrow = (/** @type {number[]} */ found, /** @type {string} */ word) => {
    if (!/^https?:\/\//i.test(word)) {
      const needle = normalised(word, origin);
      return found.filter((at) => textOf(at).includes(needle));
    }
    const url = normalised(word, origin);
    const exact = found.filter((at) => normalised(destinationOf(at), origin) === url);
    return exact.length > 0 ? exact : found.filter((at) => textOf(at).includes(isPath(url) ? `\t${url}` : url));
  };
  return typed.split(/\s+/).filter(Boolean).reduce(narrow, numbers);
}

/**
 * Writes the rows as CSV, with whole URLs and with no cell that a spreadsheet would run as a formula.
 * A row with a list of pages becomes a row for each page, since a cell in Excel holds only 32,767 characters.
 * @param {Column[]} columns
 * @param {Row[]} rows
 * @param {string} origin
 */
export function toCsv(columns, rows, origin) {
  const field = (/** @type {Cell} */ cell, /** @type {Column} */ column) => {
    if (typeof cell === "number") return String(cell);
    const value = KINDS_OF_ADDRESS.includes(column.kind) ? whole(cell, origin) : cell;
    const text = /^(\s*[=+\-@]|[\t\r])/.test(value) ? `'${value}` : value;
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const list = columns.findIndex((column) => column.kind === "pages");
  const rowForEachPage = (/** @type {Row} */ row) =>
    lines(row[list]).map((page) => row.map((cell, at) => (at === list ? page : cell)));
  const spread = list < 0 ? rows : rows.flatMap(rowForEachPage);
  const line = (/** @type {Row} */ row) => {
    const fields = columns.flatMap((column, at) => (isShown(column) ? [field(row[at], column)] : []));
    return `${fields.join(",")}\r\n`;
  };
  return new Blob(["\uFEFF", line(columns.map((column) => column.title)), ...spread.map(line)], { type: "text/csv" });
}
