// Fetches the module and its worker's script. The page cannot, because its policy allows no connection at all.
// Nothing of the user's is ever sent to this worker.

/** @param {string} name */
async function fetched(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} is missing`);
  return response.blob();
}

Promise.all([fetched("linktally.wasm"), fetched("engine.js")])
  .then(async ([bytes, source]) => {
    const module = await WebAssembly.compile(await bytes.arrayBuffer());
    postMessage({ module, source: await source.text() });
  })
  .catch(reportError);
