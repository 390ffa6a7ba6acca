// An instance of room.wasm. src/lib.rs lists its operations.

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export const entropy = () => [...crypto.getRandomValues(new Uint8Array(24))];

export class Logic {
  #exports;

  /** @param {WebAssembly.Module} module */
  constructor(module) {
    const imports = {};
    // They are reached only on the way out of a panic.
    for (const { module: from, name } of WebAssembly.Module.imports(module)) {
      (imports[from] ??= {})[name] = () => {
        throw new Error("the room's logic crashed");
      };
    }
    this.#exports = new WebAssembly.Instance(module, imports).exports;
  }

  /** Takes the answer of /v1/info. */
  configure(info, limits = {}) {
    const host = { game: info.game.identity, maps: info.maps, step_tics: info.limits.tics, ...limits };
    this.call("configure", { host });
  }

  /** Gives the operation's `value`, and the room's `outputs` and `deadline`. */
  call(operation, fields = {}, bytes = []) {
    const { memory, input, call } = this.#exports;
    const json = encoder.encode(JSON.stringify({ now: Date.now(), do: operation, ...fields }));
    const at = input(json.length + bytes.length);
    new Uint8Array(memory.buffer).set(json, at);
    new Uint8Array(memory.buffer).set(bytes, at + json.length);
    const result = call(json.length);
    const view = new DataView(memory.buffer, result);
    const cut = (start, end) => new Uint8Array(memory.buffer, result).slice(start, end);
    const text = decoder.decode(cut(view.getUint32(0, true), view.getUint32(4, true)));
    const answer = JSON.parse(text, (_, value) =>
      value?.end === undefined ? value : cut(value.start, value.end),
    );
    if (answer.error) throw new Error(answer.error);
    return answer;
  }
}
