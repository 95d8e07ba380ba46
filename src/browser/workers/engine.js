// Runs one call of the module, and holds the files that it reads and writes. `host.rs` is the other side.
// The page starts it from its source text, so that the page's content security policy holds for it too.

const SLICE_BYTES = 4 << 20;
const PAGE_BYTES = 1 << 18;

/** A file that was handed in. Only one slice of one such file is in memory. */
class Input {
  /** @type {{input?: Input, start: number, bytes: Uint8Array}} */
  static slice = { start: 0, bytes: new Uint8Array() };

  /** @param {Blob} blob */
  constructor(blob) {
    this.blob = blob;
    this.size = blob.size;
  }

  /**
   * Returns the bytes from an offset on: at least one, unless the file ends there.
   * @param {number} offset
   */
  bytesFrom(offset) {
    const start = offset - (offset % SLICE_BYTES);
    if (Input.slice.input !== this || Input.slice.start !== start) {
      const bytes = new Uint8Array(new FileReaderSync().readAsArrayBuffer(this.blob.slice(start, start + SLICE_BYTES)));
      Input.slice = { input: this, start, bytes };
      if (this.size > SLICE_BYTES) postMessage({ fraction: (start + bytes.length) / this.size });
    }
    return Input.slice.bytes.subarray(offset - start);
  }
}

/** A file that the module writes. */
class Output {
  /** @type {Uint8Array<ArrayBuffer>[]} */
  pages = [];
  size = 0;

  /** @param {number} offset */
  bytesFrom(offset) {
    const start = offset - (offset % PAGE_BYTES);
    return this.pages[start / PAGE_BYTES].subarray(offset - start, this.size - start);
  }

  /**
   * @param {number} offset
   * @param {Uint8Array} bytes
   */
  write(offset, bytes) {
    this.size = Math.max(this.size, offset + bytes.length);
    while (this.pages.length * PAGE_BYTES < this.size) this.pages.push(new Uint8Array(PAGE_BYTES));
    for (let done = 0; done < bytes.length; ) {
      const room = this.bytesFrom(offset + done);
      room.set(bytes.subarray(done, done + room.length));
      done += room.length;
    }
  }

  get blob() {
    return new Blob(this.pages.map((_, page) => this.bytesFrom(page * PAGE_BYTES)));
  }
}

/** @type {(Input | Output)[]} A file's number is its index here. */
const files = [];
/** @param {Input | Output} file */
const add = (file) => files.push(file) - 1;

/**
 * @param {WebAssembly.Module} module
 * @param {() => WebAssembly.Memory} memory
 */
function imports(module, memory) {
  // The module's addresses are unsigned, but they arrive as signed numbers.
  const view = (/** @type {number} */ address, /** @type {number} */ length) =>
    new Uint8Array(memory().buffer, address >>> 0, length);
  /** @type {Record<string, (file: number, offset: number, address: number, length: number) => unknown>} */
  const calls = {
    file_create: () => add(new Output()),
    file_delete: (file) => delete files[file],
    file_size: (file) => files[file].size,
    file_write: (file, offset, address, length) =>
      /** @type {Output} */ (files[file]).write(offset, view(address, length)),
    file_read: (file, offset, address, length) => {
      if (offset >= files[file].size) return 0;
      try {
        const bytes = files[file].bytesFrom(offset).subarray(0, length);
        view(address, length).set(bytes);
        // A file that has shrunk must not pass for a shorter one.
        return bytes.length > 0 || length === 0 ? bytes.length : -1;
      } catch {
        return -1;
      }
    },
  };
  // The zip and xls libraries ask for random numbers and the time, which they need only to encrypt and to write.
  /** @type {WebAssembly.Imports} */
  const unused = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    (unused[from] ??= {})[name] = () => {
      throw new Error(`${name} was called.`);
    };
  }
  return { ...unused, files: calls };
}

onmessage = (/** @type {MessageEvent<{module: WebAssembly.Module, call: unknown}>} */ { data: { module, call } }) => {
  /** @type {any} */
  const engine = new WebAssembly.Instance(module, imports(module, () => engine.memory)).exports;
  const json = JSON.stringify(call, (_, value) => (value instanceof Blob ? { $file: add(new Input(value)) } : value));
  const written = new Output();
  if (!engine.answer(add(new Input(new Blob([json]))), add(written))) throw new Error("The answer was not written.");
  const withBlobs = (/** @type {string} */ _, /** @type {any} */ value) =>
    value?.$file === undefined ? value : files[value.$file].blob;
  const answer = JSON.parse(new FileReaderSync().readAsText(written.blob), withBlobs);
  postMessage({ answer, memoryBytes: engine.memory.buffer.byteLength });
};
