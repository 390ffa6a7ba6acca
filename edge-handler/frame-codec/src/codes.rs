//! The format's Huffman codes, worked out at compile time from a few weights.

/// The length of the longest code.
pub const LONGEST: u32 = 12;
/// The rank of a colour that is not among the recent ones.
pub const MISS: usize = 16;
/// The same among the fixed ones.
pub const FIXED_MISS: usize = 32;

/// Bits, first one lowest, above four bits of length. A symbol that cannot occur has length 0.
#[derive(Clone, Copy)]
pub struct Code(u16);

impl Code {
    pub const LENGTH_BITS: u32 = 4;

    pub const fn bits(self) -> u64 {
        self.0 as u64 >> Self::LENGTH_BITS
    }

    pub const fn length(self) -> u32 {
        self.0 as u32 % (1 << Self::LENGTH_BITS)
    }

    pub const fn packed(self) -> u16 {
        self.0
    }

    /// Both must fit in [`LONGEST`].
    pub const fn and_byte(self, byte: u8) -> Self {
        Self(self.0 + ((byte as u16) << (Self::LENGTH_BITS + self.length())) + u8::BITS as u16)
    }
}

/// How often in 64 a pixel repeats the one above, repeats only the one to its left, or is new. By whether
/// the pixel above repeats its own left, then by which of the three the pixel to the left did.
const PIXEL_WEIGHTS: [[[u32; 3]; 3]; 2] =
    [[[32, 17, 15], [25, 12, 27], [20, 10, 34]], [[56, 0, 8], [14, 38, 12], [16, 31, 17]]];
/// Added to the weight of every possible group, to keep the codes within [`LONGEST`].
const LEAST_WEIGHT: u32 = 4096;
const RANK_WEIGHTS: [u32; MISS + 1] = [275, 190, 122, 82, 57, 40, 32, 25, 19, 16, 13, 11, 9, 7, 6, 5, 90];
const FIXED_RANK_WEIGHTS: [u32; FIXED_MISS + 1] = [
    228, 172, 117, 82, 56, 46, 38, 30, 26, 23, 19, 16, 14, 12, 10, 9, 8, 7, 6, 6, 5, 5, 4, 4, 3, 3, 3, 3, 2,
    2, 2, 2, 50,
];

/// The code of a group of four pixels. A symbol has a bit for each pixel that repeats the one above, then
/// one for each that repeats only its left. A context has a bit for each pixel above that repeats its own
/// left, then one if the pixel before the group repeats the one above it.
pub static GROUPS: [[Code; 256]; 32] = {
    let mut codes = [[Code(0); 256]; 32];
    let mut context = 0;
    while context < 32 {
        let mut weights = [0; 256];
        let mut symbol = 0;
        while symbol < 256 {
            if symbol & symbol >> 4 == 0 {
                weights[symbol] = group_weight(context, symbol);
            }
            symbol += 1;
        }
        codes[context] = huffman(weights);
        context += 1;
    }
    codes
};

/// The code of a new pixel's rank among the recent colours.
pub const RANKS: [Code; MISS + 1] = huffman(RANK_WEIGHTS);
pub const FIXED_RANKS: [Code; FIXED_MISS + 1] = huffman(FIXED_RANK_WEIGHTS);

const fn group_weight(context: usize, symbol: usize) -> u32 {
    let mut before = if context & 16 != 0 { 0 } else { 2 };
    let mut weight = 1;
    let mut pixel = 0;
    while pixel < 4 {
        let kind = match symbol >> pixel & 0x11 {
            0x01 => 0,
            0x10 => 1,
            _ => 2,
        };
        weight *= PIXEL_WEIGHTS[context >> pixel & 1][before][kind];
        before = kind;
        pixel += 1;
    }
    if weight == 0 { 0 } else { weight + LEAST_WEIGHT }
}

/// Joins the two lightest trees until one is left; of equals, the older counts as lighter.
const fn huffman<const N: usize>(weights: [u32; N]) -> [Code; N] {
    // The leaves in the order of their symbols, then the joins: each a weight, and a symbol or two trees.
    let mut trees = [(0, 0, 0); 161];
    // The trees not yet joined, lightest last.
    let mut queue = [0; 81];
    let (mut made, mut waiting, mut leaves, mut symbol) = (0, 0, 0, 0);
    while symbol < N || waiting > 1 {
        if symbol < N {
            symbol += 1;
            if weights[symbol - 1] == 0 {
                continue;
            }
            trees[made] = (weights[symbol - 1], symbol - 1, 0);
            leaves += 1;
        } else {
            waiting -= 2;
            let (lighter, heavier) = (queue[waiting + 1], queue[waiting]);
            trees[made] = (trees[lighter].0 + trees[heavier].0, lighter, heavier);
        }
        let mut place = waiting;
        while place > 0 && trees[queue[place - 1]].0 <= trees[made].0 {
            queue[place] = queue[place - 1];
            place -= 1;
        }
        queue[place] = made;
        (made, waiting) = (made + 1, waiting + 1);
    }

    let mut paths = [Code(0); 161];
    let mut codes = [Code(0); N];
    while made > 0 {
        made -= 1;
        let ((_, first, second), path) = (trees[made], paths[made]);
        if made < leaves {
            codes[first] = path;
        } else {
            assert!(path.length() < LONGEST);
            paths[first] = Code(path.0 + 1);
            paths[second] = Code(path.0 + 1 + (16 << path.length()));
        }
    }
    codes
}
