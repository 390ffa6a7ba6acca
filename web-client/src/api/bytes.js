// The values of the binary formats: little-endian integers, LEB128 and strings with their length.

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class Writer {
  #bytes = new Uint8Array(64);
  #length = 0;

  /** @param {ArrayLike<number>} bytes signed or not */
  raw(bytes) {
    const length = this.#length + bytes.length;
    if (length > this.#bytes.length) {
      const grown = new Uint8Array(length + Math.max(64, length >> 1));
      grown.set(this.#bytes);
      this.#bytes = grown;
    }
    this.#bytes.set(bytes, this.#length);
    this.#length = length;
    return this;
  }

  /** @param {...number} values signed or not, as are the next two */
  u8(...values) {
    return this.raw(values);
  }

  /** @param {number} value */
  u16(value) {
    return this.u8(value, value >> 8);
  }

  /** @param {number} value */
  u32(value) {
    return this.u16(value).u16(value >> 16);
  }

  /** @param {number} value */
  uint(value) {
    for (value >>>= 0; value > 127; value >>>= 7) this.u8(value | 128);
    return this.u8(value);
  }

  /** @param {number} value */
  int(value) {
    return this.uint((value << 1) ^ (value >> 31));
  }

  /** @param {Uint8Array} bytes written after their length */
  block(bytes) {
    return this.uint(bytes.length).raw(bytes);
  }

  /** @param {string} text */
  str(text) {
    return this.block(encoder.encode(text));
  }

  finish() {
    return this.#bytes.subarray(0, this.#length);
  }
}

/** Throws rather than read past the end. */
export class Reader {
  #bytes;
  #at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  get done() {
    return this.#at === this.#bytes.length;
  }

  /** @param {number} [length] by default, all that is left */
  raw(length = this.#bytes.length - this.#at) {
    if (length > this.#bytes.length - this.#at) throw new Error("the message is cut short");
    return this.#bytes.subarray(this.#at, (this.#at += length));
  }

  u8() {
    return this.raw(1)[0];
  }

  i8() {
    return (this.u8() << 24) >> 24;
  }

  u16() {
    return this.u8() | (this.u8() << 8);
  }

  i16() {
    return (this.u16() << 16) >> 16;
  }

  i32() {
    return this.u16() | (this.u16() << 16);
  }

  u32() {
    return this.i32() >>> 0;
  }

  u64() {
    return BigInt(this.u32()) | (BigInt(this.u32()) << 32n);
  }

  uint() {
    let value = 0;
    for (let shift = 0; shift < 35; shift += 7) {
      const byte = this.u8();
      value |= (byte & 127) << shift;
      if (byte < 128) return value >>> 0;
    }
    throw new Error("a number in the message is too long");
  }

  int() {
    const value = this.uint();
    return (value >>> 1) ^ -(value & 1);
  }

  block() {
    return this.raw(this.uint());
  }

  str() {
    return decoder.decode(this.block());
  }
}
