// A table's rows as data: reading, searching and exporting them.

/** @typedef {string | number} Cell */
/** @typedef {Cell[]} Row */
/** @typedef {{title: string, kind: string, isFilter: boolean}} Column */

const KINDS_OF_ADDRESS = ["address", "page", "pages"];

/**
 * @param {Cell} a
 * @param {Cell} b
 */
export const compare = (a, b) => Number(a > b) - Number(a < b);

/**
 * In the data, `true` stands for the text of the cell above.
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
 * An address on the site goes by its path.
 * @param {Cell} address
 */
export const isPath = (address) => /^\/(?!\/)/.test(String(address));

/**
 * @param {Cell} address
 * @param {string} origin
 */
export const whole = (address, origin) => (isPath(address) ? origin + address : String(address));

/**
 * @param {string} url
 * @param {string} origin
 */
export const shortened = (url, origin) => (url.startsWith(origin) && isPath(url.slice(origin.length)) ? url.slice(origin.length) : url);

/**
 * What `matcher` searches: each cell, and each line of one, behind a tab.
 * @param {Row} row
 */
export const searchedText = (row) => `\t${row.join("\t").replaceAll("\n", "\t").toLowerCase()}`;

/**
 * A URL of the site finds the addresses that start with it. Its home finds the rows that lead to the site,
 * since every link stands on it.
 * @param {string} typed
 * @param {string} origin
 * @returns {(text: string, destination: Cell) => boolean}
 */
export function matcher(typed, origin) {
  const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
  const isHome = (/** @type {string} */ word) => word === origin || word === `${origin}/`;
  const wantsTheSite = words.some(isHome);
  const needle = (/** @type {string} */ word) => (shortened(word, origin) === word ? word : `\t${shortened(word, origin)}`);
  const needles = words.filter((word) => !isHome(word)).map(needle);
  return (text, destination) => (!wantsTheSite || isPath(destination)) && needles.every((word) => text.includes(word));
}

/**
 * With whole URLs, and with no cell that a spreadsheet would run as a formula.
 * @param {Column[]} columns
 * @param {Row[]} rows
 * @param {string} origin
 */
export function toCsv(columns, rows, origin) {
  const field = (/** @type {Cell} */ cell, /** @type {number} */ column) => {
    if (typeof cell === "number") return String(cell);
    const lines = cell.split("\n").map((line) => (KINDS_OF_ADDRESS.includes(columns[column].kind) ? whole(line, origin) : line));
    const text = lines.join("\n").replace(/^(?=\s*[=+\-@]|[\t\r])/, "'");
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const lines = [columns.map((column) => column.title), ...rows].map((row) => `${row.map(field).join(",")}\r\n`);
  return new Blob(["\uFEFF", ...lines], { type: "text/csv" });
}
