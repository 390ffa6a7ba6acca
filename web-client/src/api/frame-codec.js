// Reads the lossless frame encoding, as specified in docs/frame-codec.md.

/**
 * Format 1's width and height, the first row of its status bar, and the columns at which that is cut. The others
 * spell these out.
 */
const CLASSIC = [320, 200, 168, 48, 144, 176, 240];
const LONGEST_SIDE = 16384;
/** Rows are padded to a multiple of this, and cut at multiples. */
const CHUNK = 16;
/** The palette, and then the status bar's pieces. */
const PARTS = 6;
const TAGS_END = 2 + 4 * PARTS;
const PALETTE_BYTES = 768;
const MAX_HELD = 16;
/** Only a client that says it holds the fixed lists gets format 3. */
const FIXED_LISTS_TAG = 3_333_333_333;
/** A reply may rely on a part that was named many frames ago, so far more are kept than named. */
const KEPT = 1024;

const LONGEST = 12;
const MISS = 16;
const FIXED_MISS = 32;
const ENTRY = 6;
const LEAST_WEIGHT = 4096;
const PIXEL_WEIGHTS = [32, 17, 15, 25, 12, 27, 20, 10, 34, 56, 0, 8, 14, 38, 12, 16, 31, 17];
const RANK_WEIGHTS = [275, 190, 122, 82, 57, 40, 32, 25, 19, 16, 13, 11, 9, 7, 6, 5, 90];
const FIXED_RANK_WEIGHTS = [
  228, 172, 117, 82, 56, 46, 38, 30, 26, 23, 19, 16, 14, 12, 10, 9, 8, 7, 6, 6, 5, 5, 4, 4, 3, 3, 3, 3, 2, 2, 2, 2, 50,
];
const RANK_CONTEXT = 32;
const FIXED_RANK_CONTEXT = 33;

/** @typedef {{weight: number, symbol: number, branches: Tree[]}} Tree */

/**
 * @param {number} context
 * @param {number} symbol
 */
function groupWeight(context, symbol) {
  if (symbol & (symbol >> 4)) return 0;
  let before = context & 16 ? 0 : 2;
  let weight = 1;
  for (let pixel = 0; pixel < 4; pixel++) {
    const kind = (symbol >> pixel) & 1 ? 0 : (symbol >> pixel) & 16 ? 1 : 2;
    weight *= PIXEL_WEIGHTS[((context >> pixel) & 1) * 9 + before * 3 + kind];
    before = kind;
  }
  return weight && weight + LEAST_WEIGHT;
}

/**
 * Fills a table that gives, for each value of the next bits, a symbol above four bits of length.
 * @param {Uint16Array} table
 * @param {number[]} weights
 */
function fillTable(table, weights) {
  /** @type {Tree[]} */
  const trees = weights.flatMap((weight, symbol) => (weight ? [{ weight, symbol, branches: [] }] : []));
  while (trees.length > 1) {
    const branches = trees.sort((a, b) => a.weight - b.weight).splice(0, 2);
    trees.push({ weight: branches[0].weight + branches[1].weight, symbol: 0, branches });
  }
  /** @type {(tree: Tree, bits: number, length: number) => void} */
  const walk = ({ symbol, branches }, bits, length) => {
    branches.forEach((branch, bit) => walk(branch, bits | (bit << length), length + 1));
    if (branches.length) return;
    for (let at = bits; at < table.length; at += 1 << length) table[at] = (symbol << 4) | length;
  };
  walk(trees[0], 0, 0);
}

/** One table for each context of a group, then those of the ranks. */
const TABLES = new Uint16Array((FIXED_RANK_CONTEXT + 1) << LONGEST);
for (let context = 0; context <= FIXED_RANK_CONTEXT; context++) {
  const weights =
    [RANK_WEIGHTS, FIXED_RANK_WEIGHTS][context - RANK_CONTEXT] ??
    Array.from({ length: 256 }, (_, symbol) => groupWeight(context, symbol));
  fillTable(TABLES.subarray(context << LONGEST, (context + 1) << LONGEST), weights);
}

/** The lists of recent colours as every frame starts them. */
const NEIGHBOURS = Uint8Array.from({ length: 256 * 16 }, (_, at) => {
  const away = ((at & 15) >> 1) + 1;
  return (at >> 4) + (at & 1 ? -away : away);
});

const damaged = () => new Error("the frame is damaged");

/**
 * What comes before a frame's palette and pixels.
 * @param {Uint8Array} bytes
 */
function readHeader(bytes) {
  const [format, sent] = bytes;
  if (bytes.length >= 2 && ![1, 2, 3].includes(format)) {
    throw new Error(`the frame is in format ${format}, which this release cannot read`);
  }
  const end = TAGS_END + (format === 1 ? 0 : 2 * CLASSIC.length);
  if (bytes.length < end || sent >> PARTS) throw damaged();
  const view = new DataView(bytes.buffer, bytes.byteOffset, end);
  const tags = Array.from({ length: PARTS }, (_, part) => view.getUint32(2 + 4 * part, true));
  const [width, height, barTop, ...inner] =
    format === 1 ? CLASSIC : CLASSIC.map((_, at) => view.getUint16(TAGS_END + 2 * at, true));
  // Part n is the piece that ends at cut n.
  const cuts = [0, ...inner, Math.ceil(width / CHUNK) * CHUNK];
  const sound =
    [width, height].every((side) => side > 0 && side <= LONGEST_SIDE) &&
    barTop <= height &&
    cuts.every((cut, at) => cut % CHUNK === 0 && cut >= (cuts[at - 1] ?? 0));
  if (!sound) throw damaged();
  return { format, sent, tags, width, height, barTop, cuts, end };
}

/** The coded pixels of one frame. Past their end it reads zeros. */
class PixelReader {
  position = 0;
  #recent = NEIGHBOURS.slice();
  #bytes;
  #fixed;

  /**
   * @param {Uint8Array} bytes
   * @param {Uint8Array | null} fixed the lists that its colours are in, if not the recent ones
   */
  constructor(bytes, fixed) {
    this.#bytes = bytes;
    this.#fixed = fixed;
  }

  /** At least the next 16 bits. */
  #peek() {
    const at = this.position >> 3;
    const bytes = this.#bytes;
    return (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16)) >> (this.position & 7);
  }

  /** @param {number} context */
  #symbol(context) {
    const entry = TABLES[(context << LONGEST) | (this.#peek() & ((1 << LONGEST) - 1))];
    this.position += entry & 15;
    return entry >> 4;
  }

  #byte() {
    const byte = this.#peek() & 255;
    this.position += 8;
    return byte;
  }

  /**
   * @param {Uint8Array} lists
   * @param {number} list
   */
  #fixedColour(lists, list) {
    const rank = this.#symbol(FIXED_RANK_CONTEXT);
    return rank === FIXED_MISS ? this.#byte() : lists[list * FIXED_MISS + rank];
  }

  /** @param {number} above */
  #recentColour(above) {
    const recent = this.#recent;
    const list = above << 4;
    const rank = this.#symbol(RANK_CONTEXT);
    const missed = rank === MISS;
    const colour = missed ? this.#byte() : recent[list + rank];
    const to = list + (missed ? ENTRY : rank >> 1);
    for (let at = list + Math.min(rank, 15); at > to; at--) recent[at] = recent[at - 1];
    recent[to] = colour;
    return colour;
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  rectangle(width, height) {
    // Four pixels take at least a bit. So a few damaged bytes cannot ask for much memory.
    if (width * height > 32 * this.#bytes.length) throw damaged();
    const pixels = new Uint8Array(width * height);
    const symbols = new Uint8Array(width / 4);
    // The row above, overwritten by each row in turn, and which of its pixels repeat their left.
    const row = new Uint8Array(width);
    const runs = new Uint8Array(width / 4).fill(15);
    for (let start = 0; start < pixels.length; start += width) {
      let before = 16;
      for (let group = 0; group < symbols.length; group++) {
        symbols[group] = this.#symbol(before | runs[group]);
        before = (symbols[group] & 8) << 1;
      }
      let left = 0;
      for (let group = 0, x = 0; group < symbols.length; group++) {
        let run = 0;
        for (let bit = 1, symbol = symbols[group]; bit < 16; bit <<= 1, symbol >>= 1, x++) {
          let colour = symbol & 1 ? row[x] : left;
          if (!(symbol & 17)) {
            const fixed = this.#fixed;
            colour = fixed ? this.#fixedColour(fixed, runs[group] & bit ? left : row[x]) : this.#recentColour(row[x]);
          }
          if (colour === left) run |= bit;
          row[x] = left = colour;
        }
        runs[group] = run;
      }
      pixels.set(row, start);
    }
    return pixels;
  }
}

/**
 * A rectangle that has a bit stream to itself, without its padding. Throws if the bytes are not one.
 * @param {Uint8Array} bytes
 * @param {number} width
 * @param {number} height
 */
export function readRectangle(bytes, width, height) {
  const [reader, stride] = [new PixelReader(bytes, null), Math.ceil(width / CHUNK) * CHUNK];
  const pixels = reader.rectangle(stride, height);
  if (Math.ceil(reader.position / 8) !== bytes.length) throw damaged();
  for (let y = 1; y < height && stride > width; y++) pixels.copyWithin(y * width, y * stride, y * stride + width);
  return pixels.subarray(0, width * height);
}

/** Reads one client's frames, in any order. */
export class FrameDecoder {
  /**
   * Those of fixed-lists.js, which a page can do without until it has shown its first frames.
   * @type {Uint8Array | null}
   */
  static fixedLists = null;

  /**
   * Parts by their number above their tag, least recently used first.
   * @type {Map<number, Uint8Array>}
   */
  #kept = new Map();

  /**
   * What to send with the next request.
   * @returns {number[]} at most 16 unsigned 32-bit tags
   */
  held() {
    return [...this.#kept.keys(), ...(FrameDecoder.fixedLists ? [FIXED_LISTS_TAG] : [])]
      .slice(-MAX_HELD)
      .map((key) => key >>> 0)
      .reverse();
  }

  /**
   * Throws if the bytes are not a frame, and then changes nothing that it holds.
   * @param {Uint8Array} bytes
   * @returns {{width: number, height: number, pixels: Uint8Array, palette: Uint8Array}} with new arrays
   */
  decode(bytes) {
    const { format, sent, tags, width, height, barTop, cuts, end } = readHeader(bytes);
    const start = end + (sent & 1) * PALETTE_BYTES;
    if (bytes.length < start) throw damaged();
    if (format === 3 && !FrameDecoder.fixedLists) throw new Error("the frame needs lists that this decoder does not hold");

    const reader = new PixelReader(bytes.subarray(start), format === 3 ? FrameDecoder.fixedLists : null);
    const view = reader.rectangle(cuts[PARTS - 1], barTop);
    const parts = tags.map((tag, part) => {
      const key = part * 2 ** 32 + tag;
      const across = part && cuts[part] - cuts[part - 1];
      let content = this.#kept.get(key);
      if ((sent >> part) & 1) {
        content = part ? reader.rectangle(across, height - barTop) : new Uint8Array(bytes.subarray(end, start));
      }
      if (!content || (part && content.length !== across * (height - barTop))) {
        throw new Error("the frame leaves out a part that this decoder does not hold");
      }
      return { key, content };
    });
    if (start + Math.ceil(reader.position / 8) !== bytes.length) throw damaged();

    const pixels = new Uint8Array(width * height);
    /** @type {(rectangle: Uint8Array, left: number, right: number, top: number) => void} */
    const paste = (rectangle, left, right, top) => {
      const shown = Math.min(right, width) - left;
      for (let at = 0, y = top; at < rectangle.length; at += right - left, y++) {
        pixels.set(rectangle.subarray(at, at + shown), y * width + left);
      }
    };
    paste(view, 0, cuts[PARTS - 1], 0);
    parts.slice(1).forEach(({ content }, piece) => paste(content, cuts[piece], cuts[piece + 1], barTop));

    for (const { key, content } of parts) {
      this.#kept.delete(key);
      this.#kept.set(key, content);
    }
    for (const key of this.#kept.keys()) {
      if (this.#kept.size <= KEPT) break;
      this.#kept.delete(key);
    }
    return { width, height, pixels, palette: parts[0].content.slice() };
  }
}
