// Reads the lossless frame encoding.

/** Reads one client's frames, in any order. */
export class FrameDecoder {
  /**
   * What to send with the next request.
   * @returns {number[]} at most 16 unsigned 32-bit tags
   */
  held() {
    return [];
  }

  /**
   * @param {Uint8Array} bytes
   * @returns {{pixels: Uint8Array, palette: Uint8Array}} new arrays, of 64,000 and 768 bytes
   */
  decode(bytes) {
    if (bytes.length !== 1 + 768 + 64000) throw new Error("the frame is damaged");
    return { palette: bytes.slice(1, 769), pixels: bytes.slice(769) };
  }
}
