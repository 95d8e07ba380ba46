// Fetches the module and its worker, which the page itself may not: it can make no connection at all.
// Nothing of the user's is ever sent to this worker.

/** @param {string} name */
async function fetched(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} is missing`);
  return response.blob();
}

Promise.all([fetched("linktally.wasm"), fetched("engine.js")])
  .then(async ([bytes, source]) => postMessage({ module: await WebAssembly.compile(await bytes.arrayBuffer()), source: await source.text() }))
  .catch(reportError);
