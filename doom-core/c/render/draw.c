// Rewritten from id Software's renderer (r_draw.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// The loops that write columns of pixels.

#include "render.h"

// The fuzz takes each pixel from the one above it where this has a bit, and else from the one below.
#define FUZZ_PATTERN 0x121e650de224aull
#define FUZZ_LENGTH 50
#define FUZZ_COLORMAP 6

void ed_note(const byte *pixel, int count, int stride, int64_t distance, int label)
{
    int64_t units = distance >> FRACBITS;
    int depth = label == LABEL_SKY ? UINT16_MAX : label == LABEL_WEAPON ? 0
              : units < 1 ? 1 : units < UINT16_MAX ? units : UINT16_MAX - 1;

    for (size_t at = pixel - I_VideoBuffer; count > 0; count--, at += stride)
    {
        ed_frame.sight->depth[at] = depth;
        ed_frame.sight->labels[at] = label;
    }
}

static APART void note_column(const drawvars_t *column, int label)
{
    int64_t distance = (int64_t) (uint32_t) column->step * (ed_frame.viewport->screen_width / 2) + FRACUNIT / 2;

    ed_note(column->pixel, column->count, SCREENWIDTH, distance, label);
}

// The loops draw sixteen pixels a round, because a host with a deadline checks it on every round. The last
// three are always drawn, out of sight if they are spare, which is cheaper than a branch.
#define UNROLLED _Pragma("GCC unroll 16")

// Once the compiler knows that adding an offset cannot wrap, it leaves the addition to the store.
static INLINE byte *beside(const byte *pixel, unsigned offset)
{
    return (byte *) (((uintptr_t) pixel & UINTPTR_MAX >> 1) + offset);
}

// With the texel's number in the top seven bits, the position wraps by itself.
#define TEXEL_SHIFT 25

static INLINE byte next_in_column(drawvars_t *column)
{
    byte colour = column->colormap[column->source[(uint32_t) column->position >> TEXEL_SHIFT]];

    column->position += column->step;
    // Or the compiler would keep multiples of the step, in more registers than the host has.
    __asm__("" : "+r"(column->position));
    return colour;
}

static INLINE void draw_rows(drawvars_t *column, int count)
{
    UNROLLED
    for (int row = 0; row < count; row++)
        *beside(column->pixel, row * SCREENWIDTH) = next_in_column(column);
    column->pixel += count * SCREENWIDTH;
}

static APART void draw_columns(const drawvars_t *next, const drawvars_t *end)
{
    SCALAR_LOOP
    for (; next < end; next++)
    {
        drawvars_t column = *next;

        column.position = (uint32_t) column.position << (TEXEL_SHIFT - FRACBITS);
        column.step = (uint32_t) column.step << (TEXEL_SHIFT - FRACBITS);
        SCALAR_LOOP
        for (; column.count >= 16; column.count -= 16)
            draw_rows(&column, 16);
        if (column.count & 8)
            draw_rows(&column, 8);
        if (column.count & 4)
            draw_rows(&column, 4);
        for (int row = 0; row < 3; row++)
            *(row < (column.count & 3) ? column.pixel + row * SCREENWIDTH : &ed_frame.spare) = next_in_column(&column);
    }
}

void ed_draw_columns(const drawvars_t *columns, int count, int label)
{
    for (int i = 0; ed_frame.sight && i < count; i++)
        note_column(&columns[i], label);
    draw_columns(columns, columns + count);
}

// A span's position is two coordinates, each of six bits for the texel and ten of fraction.
static INLINE ints_t texels_of(ints_t positions)
{
    return (positions >> 26 & 63) | (positions >> 4 & 63 << 6);
}

static INLINE void draw_fours(drawvars_t *span, ints_t *positions, ints_t step, int count)
{
    UNROLLED
    for (int x = 0; x < count; x += 4, *positions += step)
    {
        ints_t texels = texels_of(*positions);

        for (int i = 0; i < 4; i++)
            *beside(span->pixel, x + i) = span->colormap[span->source[texels[i]]];
    }
    span->pixel += count;
}

void ed_draw_spans(const drawvars_t *spans, int count)
{
    SCALAR_LOOP
    for (const drawvars_t *next = spans; next < spans + count; next++)
    {
        drawvars_t span = *next;
        ints_t positions = span.position + span.step * (ints_t) { 0, 1, 2, 3 }, step = (ints_t) { 0 } + span.step * 4;

        SCALAR_LOOP
        for (; span.count >= 16; span.count -= 16)
            draw_fours(&span, &positions, step, 16);
        if (span.count & 8)
            draw_fours(&span, &positions, step, 8);
        if (span.count & 4)
            draw_fours(&span, &positions, step, 4);
        ints_t texels = texels_of(positions);

        for (int i = 0; i < 3; i++)
            *(i < (span.count & 3) ? span.pixel + i : &ed_frame.spare) = span.colormap[span.source[texels[i]]];
    }
}

// For a post near the end of its lump, or one that does not wrap. A texel outside the lump is colour 0.
void ed_draw_column_carefully(const drawvars_t *column, int room, boolean wraps, int label)
{
    drawvars_t left = *column;

    if (ed_frame.sight)
        note_column(column, label);
    SCALAR_LOOP
    for (; left.count > 0; left.count--, left.pixel += SCREENWIDTH, left.position += left.step)
    {
        int texel = left.position >> FRACBITS & (wraps ? COLUMN_TEXELS - 1 : -1);

        *left.pixel = left.colormap[texel >= -POST_HEADER && texel < room ? left.source[texel] : 0];
    }
}

// The column must keep off the view's first and last rows.
void ed_draw_fuzz(const drawvars_t *column, int label)
{
    byte *pixel = column->pixel;
    int at = ed_frame.fuzz;

    if (ed_frame.sight)
        note_column(column, label);
    for (int left = column->count; left > 0; left--, pixel += SCREENWIDTH)
    {
        *pixel = ed_art.colormaps[FUZZ_COLORMAP][pixel[FUZZ_PATTERN >> at & 1 ? -SCREENWIDTH : SCREENWIDTH]];
        at = at + 1 < FUZZ_LENGTH ? at + 1 : 0;
    }
    ed_frame.fuzz = at;
}
