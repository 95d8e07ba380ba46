// Loads the engine once, and runs each call in a worker of its own, so that a crash or a Cancel leaves nothing behind.

import { Refusal } from "./common.js";

const NOT_LOADED = "The counting part of this page could not be loaded. Check the connection, and try again.";
const CRASHED =
  "The count crashed, most likely for lack of memory. Nothing else is lost. " +
  "Try a smaller file, or the command line: `linktally count FILE --output report.html`";

/** @type {Promise<{module: WebAssembly.Module, script: string}> | undefined} */
let loading;

/** Loads the module and its worker's script. After a failure, the next call tries again. */
export function load() {
  loading ??= new Promise((resolve, reject) => {
    const loader = new Worker(new URL("loader.js", import.meta.url));
    loader.onmessage = ({ data: { module, source } }) => {
      resolve({ module, script: URL.createObjectURL(new Blob([source], { type: "text/javascript" })) });
      loader.terminate();
    };
    loader.onerror = (event) => {
      event.preventDefault();
      loading = undefined;
      reject(new Refusal({ message: NOT_LOADED }));
      loader.terminate();
    };
  });
  return loading;
}

/**
 * @param {object} call As `Call` in `lib.rs`.
 * @param {{onProgress?: (stage: string, fraction?: number) => void, signal?: AbortSignal}} [watcher]
 * @returns {Promise<any>}
 */
export async function ask(call, { onProgress, signal } = {}) {
  signal?.throwIfAborted();
  /** @type {Promise<never>} */
  const cancelled = new Promise((_, reject) => signal?.addEventListener("abort", () => reject(signal.reason)));
  onProgress?.("Loading…");
  const { module, script } = await Promise.race([load(), cancelled]);
  onProgress?.("Counting…");
  const worker = new Worker(script);
  const answered = new Promise((resolve, reject) => {
    worker.onerror = (event) => {
      event.preventDefault();
      reject(new Refusal({ message: CRASHED }));
    };
    worker.onmessage = ({ data: { answer, fraction } }) => {
      if (answer?.fault) reject(new Refusal(answer.fault));
      else if (answer) resolve(answer);
      else onProgress?.("Counting…", fraction < 1 ? fraction : undefined);
    };
  });
  worker.postMessage({ module, call });
  return Promise.race([answered, cancelled]).finally(() => worker.terminate());
}
