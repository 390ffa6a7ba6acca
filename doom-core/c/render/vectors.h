// The few vector operations that the compilers' own vector types lack: for WebAssembly, for x86-64, and in
// plain C for the rest.

#ifndef VECTORS_H
#define VECTORS_H

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#elif defined __SSE2__
#include <emmintrin.h>
#endif

// For a loop that is short, or that gathers: clang's own vectors and unrolling only slow it down.
#ifdef __clang__
#define SCALAR_LOOP _Pragma("clang loop vectorize(disable) unroll(disable)")
#else
#define SCALAR_LOOP
#endif

// They may lie at any address.
typedef uint8_t bytes_t __attribute__((vector_size(16), aligned(1)));
typedef int16_t shorts_t __attribute__((vector_size(16), aligned(1)));
typedef int32_t ints_t __attribute__((vector_size(16), aligned(1)));
typedef float floats_t __attribute__((vector_size(16), aligned(1)));

#define SHORTS(value) ((shorts_t) { 0 } + (int16_t) (value))
#define BYTES(value) ((bytes_t) { 0 } + (uint8_t) (value))
#define SHORT_LANES ((shorts_t) { 0, 1, 2, 3, 4, 5, 6, 7 })
#define CHOOSE(mask, chosen, otherwise) (((mask) & (chosen)) | (~(mask) & (otherwise)))

#ifdef __wasm_simd128__

static inline shorts_t least_of(shorts_t a, shorts_t b) { return (shorts_t) wasm_i16x8_min((v128_t) a, (v128_t) b); }
static inline shorts_t most_of(shorts_t a, shorts_t b) { return (shorts_t) wasm_i16x8_max((v128_t) a, (v128_t) b); }
static inline bytes_t least_bytes(bytes_t a, bytes_t b) { return (bytes_t) wasm_u8x16_min((v128_t) a, (v128_t) b); }

static inline shorts_t saturate(ints_t low, ints_t high)
{
    return (shorts_t) wasm_i16x8_narrow_i32x4((v128_t) low, (v128_t) high);
}

// The values must fit.
static inline bytes_t narrow_bytes(shorts_t low, shorts_t high)
{
    return (bytes_t) wasm_u8x16_narrow_i16x8((v128_t) low, (v128_t) high);
}

static inline void store_bytes_where(uint8_t *to, shorts_t mask, shorts_t values)
{
    v128_t merged = (v128_t) CHOOSE(mask, values, (shorts_t) wasm_u16x8_load8x8(to));

    wasm_v128_store64_lane(to, wasm_u8x16_narrow_i16x8(merged, merged), 0);
}

static inline unsigned bits_between(bytes_t value, bytes_t least, bytes_t most)
{
    v128_t under = wasm_u8x16_sub_sat((v128_t) least, (v128_t) value);
    v128_t over = wasm_u8x16_sub_sat((v128_t) value, (v128_t) most);

    return wasm_i8x16_bitmask(wasm_i8x16_eq(under | over, wasm_i8x16_splat(0)));
}

// A bit for each lane of a comparison.
static inline unsigned bits_of(shorts_t mask) { return wasm_i16x8_bitmask((v128_t) mask); }

#elif defined __SSE2__

static inline shorts_t least_of(shorts_t a, shorts_t b) { return (shorts_t) _mm_min_epi16((__m128i) a, (__m128i) b); }
static inline shorts_t most_of(shorts_t a, shorts_t b) { return (shorts_t) _mm_max_epi16((__m128i) a, (__m128i) b); }
static inline bytes_t least_bytes(bytes_t a, bytes_t b) { return (bytes_t) _mm_min_epu8((__m128i) a, (__m128i) b); }

static inline shorts_t saturate(ints_t low, ints_t high)
{
    return (shorts_t) _mm_packs_epi32((__m128i) low, (__m128i) high);
}

static inline bytes_t narrow_bytes(shorts_t low, shorts_t high)
{
    return (bytes_t) _mm_packus_epi16((__m128i) low, (__m128i) high);
}

static inline void store_bytes_where(uint8_t *to, shorts_t mask, shorts_t values)
{
    shorts_t kept = (shorts_t) _mm_unpacklo_epi8(_mm_loadl_epi64((const __m128i *) to), _mm_setzero_si128());
    shorts_t merged = CHOOSE(mask, values, kept);

    _mm_storel_epi64((__m128i *) to, (__m128i) narrow_bytes(merged, merged));
}

static inline unsigned bits_between(bytes_t value, bytes_t least, bytes_t most)
{
    __m128i under = _mm_subs_epu8((__m128i) least, (__m128i) value);
    __m128i over = _mm_subs_epu8((__m128i) value, (__m128i) most);

    return _mm_movemask_epi8(_mm_cmpeq_epi8(under | over, _mm_setzero_si128()));
}

static inline unsigned bits_of(shorts_t mask)
{
    return _mm_movemask_epi8(_mm_packs_epi16((__m128i) mask, _mm_setzero_si128()));
}

#else

static inline shorts_t least_of(shorts_t a, shorts_t b) { return CHOOSE(a < b, a, b); }
static inline shorts_t most_of(shorts_t a, shorts_t b) { return CHOOSE(a > b, a, b); }
static inline bytes_t least_bytes(bytes_t a, bytes_t b) { return CHOOSE((bytes_t) (a < b), a, b); }

static inline shorts_t saturate(ints_t low, ints_t high)
{
    shorts_t narrow = { 0 };

    for (int i = 0; i < 8; i++)
    {
        int value = i < 4 ? low[i] : high[i - 4];

        narrow[i] = value < INT16_MIN ? INT16_MIN : value > INT16_MAX ? INT16_MAX : value;
    }
    return narrow;
}

static inline bytes_t narrow_bytes(shorts_t low, shorts_t high)
{
    bytes_t narrow = { 0 };

    for (int i = 0; i < 16; i++)
        narrow[i] = i < 8 ? low[i] : high[i - 8];
    return narrow;
}

static inline void store_bytes_where(uint8_t *to, shorts_t mask, shorts_t values)
{
    for (int i = 0; i < 8; i++)
        to[i] = mask[i] ? values[i] : to[i];
}

static inline unsigned bits_between(bytes_t value, bytes_t least, bytes_t most)
{
    unsigned bits = 0;

    for (int i = 0; i < 16; i++)
        bits |= (value[i] >= least[i] && value[i] <= most[i]) << i;
    return bits;
}

static inline unsigned bits_of(shorts_t mask)
{
    unsigned bits = 0;

    for (int i = 0; i < 8; i++)
        bits |= (mask[i] != 0) << i;
    return bits;
}

#endif

// Each of `places` is under sixteen.
static inline bytes_t swizzle(bytes_t values, bytes_t places)
{
#ifdef __wasm_simd128__
    return (bytes_t) wasm_i8x16_swizzle((v128_t) values, (v128_t) places);
#else
    bytes_t picked = { 0 };

    for (int i = 0; i < 16; i++)
        picked[i] = values[places[i]];
    return picked;
#endif
}

static inline bytes_t interleave_low(bytes_t a, bytes_t b)
{
    return __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

static inline bytes_t interleave_high(bytes_t a, bytes_t b)
{
    return __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}

static inline int least_lane(bytes_t lanes)
{
    lanes = least_bytes(lanes, (bytes_t) __builtin_shufflevector((ints_t) lanes, (ints_t) lanes, 2, 3, 0, 1));
    lanes = least_bytes(lanes, (bytes_t) __builtin_shufflevector((ints_t) lanes, (ints_t) lanes, 1, 0, 3, 2));
    lanes = least_bytes(lanes, (bytes_t) ((ints_t) lanes >> 16));
    return least_bytes(lanes, (bytes_t) ((ints_t) lanes >> 8))[0];
}

#endif
