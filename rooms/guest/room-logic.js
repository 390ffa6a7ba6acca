// An instance of room.wasm. src/lib.rs lists its operations.

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export const entropy = () => [...crypto.getRandomValues(new Uint8Array(24))];

export class Logic {
  #exports;
  #onTrap;

  /**
   * @param {WebAssembly.Module} module
   * @param {(error: unknown) => void} [onTrap] Must replace this object, which answers nothing more.
   */
  constructor(module, onTrap = () => {}) {
    this.#onTrap = onTrap;
    const imports = {};
    // They are reached only on the way out of a panic.
    for (const { module: from, name } of WebAssembly.Module.imports(module)) {
      (imports[from] ??= {})[name] = () => {
        throw new Error("the room's logic crashed");
      };
    }
    this.#exports = new WebAssembly.Instance(module, imports).exports;
  }

  /** Takes the answer of /v1/info, or its `game`, `maps`, `start_map`, `limits` and `settings`. */
  configure(info, limits = {}) {
    const { max_fps, frame_pixels } = info.settings;
    const game = { game: info.game.identity, maps: info.maps, start_map: info.start_map, step_tics: info.limits.tics };
    const host = { ...game, max_fps, frame_pixels, ...limits };
    this.call("configure", { host });
  }

  /** Gives the operation's `value`, and the room's `outputs` and `deadline`. */
  call(operation, fields = {}, bytes = []) {
    const json = encoder.encode(JSON.stringify({ now: Date.now(), do: operation, ...fields }));
    const result = this.#enter(json, bytes);
    const { memory } = this.#exports;
    const view = new DataView(memory.buffer, result);
    const cut = (start, end) => new Uint8Array(memory.buffer, result).slice(start, end);
    const text = decoder.decode(cut(view.getUint32(0, true), view.getUint32(4, true)));
    const answer = JSON.parse(text, (_, value) =>
      value?.end === undefined ? value : cut(value.start, value.end),
    );
    if (answer.error) throw new Error(answer.error);
    return answer;
  }

  /** Gives the address of the result. */
  #enter(json, bytes) {
    // They are put back only after they have answered: a call stopped for its CPU time runs no `catch`.
    const exports = this.#exports;
    this.#exports = null;
    try {
      if (!exports) throw new Error("the room's logic was stopped in an earlier call");
      const at = exports.input(json.length + bytes.length);
      new Uint8Array(exports.memory.buffer).set(json, at);
      new Uint8Array(exports.memory.buffer).set(bytes, at + json.length);
      const result = exports.call(json.length);
      this.#exports = exports;
      return result;
    } catch (error) {
      this.#onTrap(error);
      throw error;
    }
  }
}
