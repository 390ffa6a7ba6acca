// Rewritten from id Software's renderer (r_draw.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// The loops that write columns of pixels.

// The fuzz takes each pixel from the one above it where this has a bit, and else from the one below.
#define FUZZ_PATTERN 0x121e650de224aull
#define FUZZ_LENGTH 50
#define FUZZ_COLORMAP 6

// The loops draw sixteen pixels a round, because a host that interrupts its guests checks on every round. The last
// three are always drawn, out of sight if they are spare, which is cheaper than a branch.
#define UNROLLED _Pragma("GCC unroll 16")

// Once the compiler knows that adding an offset cannot wrap, it leaves the addition to the store.
static INLINE byte *beside(const byte *pixel, unsigned offset)
{
    return (byte *) (((uintptr_t) pixel & UINTPTR_MAX >> 1) + offset);
}

// With the texel's number in the top seven bits, the position wraps by itself.
#define TEXEL_SHIFT 25
// By a constant, the host would copy the position before it shifts it.
static const volatile int texel_shift = TEXEL_SHIFT;

static INLINE byte next_in_column(drawvars_t *column, int shift)
{
    byte colour = column->colormap[column->source[(uint32_t) column->position >> shift]];

    column->position += column->step;
    // Or the compiler would keep multiples of the step, in more registers than the host has.
    __asm__("" : "+r"(column->position));
    return colour;
}

static INLINE void draw_rows(drawvars_t *column, int shift, int count)
{
    UNROLLED
    for (int row = 0; row < count; row++)
        *beside(column->pixel, row * PITCH) = next_in_column(column, shift);
    column->pixel += count * PITCH;
}

static INLINE void draw_column(drawvars_t column, int shift)
{
    column.position = (uint32_t) column.position << (TEXEL_SHIFT - FRACBITS);
    column.step = (uint32_t) column.step << (TEXEL_SHIFT - FRACBITS);
    SCALAR_LOOP
    for (; column.count >= 16; column.count -= 16)
        draw_rows(&column, shift, 16);
    if (column.count & 8)
        draw_rows(&column, shift, 8);
    if (column.count & 4)
        draw_rows(&column, shift, 4);
    for (int row = 0; row < 3; row++)
        *(row < (column.count & 3) ? column.pixel + row * PITCH : &scene.spare) = next_in_column(&column, shift);
}

// Each view has its own.
static void draw_batch(const drawvars_t *next, const drawvars_t *end);

static void draw_columns(const drawvars_t *columns, int count, int label)
{
    for (int i = 0; scene.sight && i < count; i++)
        note_column(&columns[i], label);
    draw_batch(columns, columns + count);
}

// For a post near the end of its lump, or one that does not wrap. A texel outside the lump is colour 0.
static void draw_column_carefully(const drawvars_t *column, int room, boolean wraps, int label)
{
    drawvars_t left = *column;

    if (scene.sight)
        note_column(column, label);
    SCALAR_LOOP
    for (; left.count > 0; left.count--, left.pixel += PITCH, left.position += left.step)
    {
        int texel = left.position >> FRACBITS & (wraps ? COLUMN_TEXELS - 1 : -1);

        *left.pixel = left.colormap[texel >= -POST_HEADER && texel < room ? left.source[texel] : 0];
    }
}

// Mixes a post of this `length` with what is behind it.
static void draw_blended_column(const drawvars_t *column, int length, const byte *blend, int label)
{
    drawvars_t left = *column;

    if (scene.sight)
        note_column(column, label);
    SCALAR_LOOP
    for (; left.count > 0; left.count--, left.pixel += PITCH, left.position += left.step)
        *left.pixel = blend[*left.pixel << 8 | left.colormap[left.source[clamp(left.position >> FRACBITS, 0, length - 1)]]];
}

// The column must keep off the view's first and last rows.
static void draw_fuzz(const drawvars_t *column, int label)
{
    byte *pixel = column->pixel;
    int at = scene.fuzz;

    if (scene.sight)
        note_column(column, label);
    for (int left = column->count; left > 0; left--, pixel += PITCH)
    {
        *pixel = ed_art.colormaps[FUZZ_COLORMAP][pixel[FUZZ_PATTERN >> at & 1 ? -PITCH : PITCH]];
        at = at + 1 < FUZZ_LENGTH ? at + 1 : 0;
    }
    scene.fuzz = at;
}
