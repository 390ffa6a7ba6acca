// The plain guest's exports as a class, for the engine in the page and for the Cloudflare Worker.
// docs/guests.md specifies them.

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} alloc
 * @property {(bundle: number, bundleLength: number, site: number, siteLength: number) => number} boot
 * @property {(head: number, headLength: number, body: number, bodyLength: number) => number} call
 *
 * @typedef {Record<string, Record<string, (...numbers: number[]) => unknown>>} Imports
 * @typedef {{status: number, headers: [string, string][], body: Uint8Array<ArrayBuffer>}} Answer
 */

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** One instance. Once a method has thrown, the instance is broken and must be dropped. */
export class Guest {
  /** @type {Exports} */
  #exports;
  #lastWords = "";

  /**
   * @param {WebAssembly.Module} module
   * @param {(what: string, done: number, total: number) => void} [onProgress] Called during `boot`.
   * @param {(bytes: (start: number, length: number) => Uint8Array<ArrayBuffer>) => Imports} [more] Further
   *   imports, which reach the memory through `bytes`.
   */
  constructor(module, onProgress = () => {}, more = () => ({})) {
    const own = more((start, length) => this.#bytes(start, length));
    /** @type {Imports} */
    const imports = {
      ...own,
      edgedoom: {
        ...own.edgedoom,
        progress: (what, length, done, total) => onProgress(this.#text(what, length), done, total),
        failed: (message, length) => void (this.#lastWords = this.#text(message, length)),
      },
    };
    for (const { module: from, name } of WebAssembly.Module.imports(module)) {
      (imports[from] ??= {})[name] ??= () => {
        throw new Error(`the engine called ${name}`);
      };
    }
    this.#exports = /** @type {Exports} */ (new WebAssembly.Instance(module, imports).exports);
  }

  /**
   * Starts an unbaked guest.
   * @param {Uint8Array[]} pieces The game's bundle, in order.
   */
  boot(pieces) {
    this.#explained(() => {
      const booted = this.#exports.boot(...this.#put(pieces), ...this.#put([]));
      if (!booted) throw new Error("the engine did not start");
    });
  }

  /**
   * @param {string} head The method and the target, then a header on each line.
   * @param {Uint8Array[]} [body] In order.
   * @returns {Answer}
   */
  call(head, body = []) {
    const { call, memory } = this.#exports;
    const at = this.#explained(() => call(...this.#put([encoder.encode(head)]), ...this.#put(body)));
    const [status, lines, linesLength, first, firstLength, second, secondLength] = new Uint32Array(
      memory.buffer,
      at >>> 0,
      7,
    );
    const bytes = new Uint8Array(firstLength + secondLength);
    bytes.set(this.#bytes(first, firstLength));
    bytes.set(this.#bytes(second, secondLength), firstLength);
    const headers = this.#text(lines, linesLength).matchAll(/^(.+?): (.*)$/gm);
    return { status, headers: Array.from(headers, ([, name, value]) => [name, value]), body: bytes };
  }

  /**
   * @template T
   * @param {() => T} work
   */
  #explained(work) {
    try {
      return work();
    } catch (cause) {
      throw this.#lastWords ? new Error(this.#lastWords, { cause }) : cause;
    }
  }

  /**
   * @param {Uint8Array[]} pieces
   * @returns {[number, number]} Their address and length in the guest.
   */
  #put(pieces) {
    const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
    const start = this.#exports.alloc(length);
    const room = this.#bytes(start, length);
    let filled = 0;
    for (const piece of pieces) {
      room.set(piece, filled);
      filled += piece.length;
    }
    return [start, length];
  }

  /**
   * A view that lasts only until the memory next grows.
   * @param {number} start
   * @param {number} length
   */
  #bytes(start, length) {
    return new Uint8Array(this.#exports.memory.buffer, start >>> 0, length);
  }

  /**
   * @param {number} start
   * @param {number} length
   */
  #text(start, length) {
    return decoder.decode(this.#bytes(start, length));
  }
}
