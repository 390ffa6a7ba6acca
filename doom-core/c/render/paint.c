// The loops that write columns of pixels.

#include "render.h"

// The fuzz takes each pixel from the one above it where this has a bit, and else from the one below.
#define FUZZ_PATTERN 0x121e650de224aull
#define FUZZ_LENGTH 50
#define FUZZ_SHADE 6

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

static APART void note_stroke(const stroke_t *stroke, int label)
{
    int64_t distance = (int64_t) (uint32_t) stroke->step * (ed_frame.lens->screen_width / 2) + FRACUNIT / 2;

    ed_note(stroke->pixel, stroke->count, SCREENWIDTH, distance, label);
}

// With the texel's number in the top seven bits, the position wraps by itself.
#define TEXEL_SHIFT 25

void ed_paint(const stroke_t *strokes, int count, int label)
{
    for (int i = 0; ed_frame.sight && i < count; i++)
        note_stroke(&strokes[i], label);

    for (const stroke_t *stroke = strokes; stroke < strokes + count; stroke++)
    {
        const byte *source = stroke->source, *shade = stroke->shade;
        byte *pixel = stroke->pixel;
        uint32_t position = (uint32_t) stroke->position << (TEXEL_SHIFT - FRACBITS);
        uint32_t step = (uint32_t) stroke->step << (TEXEL_SHIFT - FRACBITS);
        int left = stroke->count;

        SCALAR_LOOP
        for (; left >= 4; left -= 4, pixel += 4 * SCREENWIDTH)
        {
            pixel[0 * SCREENWIDTH] = shade[source[position >> TEXEL_SHIFT]], position += step;
            pixel[1 * SCREENWIDTH] = shade[source[position >> TEXEL_SHIFT]], position += step;
            pixel[2 * SCREENWIDTH] = shade[source[position >> TEXEL_SHIFT]], position += step;
            pixel[3 * SCREENWIDTH] = shade[source[position >> TEXEL_SHIFT]], position += step;
        }
        // Up to three are left. Drawing the spare ones out of sight is cheaper than a branch.
        *(left > 0 ? pixel + 0 * SCREENWIDTH : &ed_frame.spare) = shade[source[position >> TEXEL_SHIFT]], position += step;
        *(left > 1 ? pixel + 1 * SCREENWIDTH : &ed_frame.spare) = shade[source[position >> TEXEL_SHIFT]], position += step;
        *(left > 2 ? pixel + 2 * SCREENWIDTH : &ed_frame.spare) = shade[source[position >> TEXEL_SHIFT]];
    }
}

// For a post near the end of its lump, or one that does not wrap. A texel outside the lump is colour 0.
void ed_paint_carefully(const stroke_t *stroke, int room, boolean wraps, int label)
{
    stroke_t left = *stroke;

    if (ed_frame.sight)
        note_stroke(stroke, label);
    SCALAR_LOOP
    for (; left.count > 0; left.count--, left.pixel += SCREENWIDTH, left.position += left.step)
    {
        int texel = left.position >> FRACBITS & (wraps ? COLUMN_TEXELS - 1 : -1);

        *left.pixel = left.shade[texel >= -POST_HEADER && texel < room ? left.source[texel] : 0];
    }
}

// The stroke must keep off the view's first and last rows.
void ed_paint_fuzz(const stroke_t *stroke, int label)
{
    byte *pixel = stroke->pixel;
    int at = ed_frame.fuzz;

    if (ed_frame.sight)
        note_stroke(stroke, label);
    for (int left = stroke->count; left > 0; left--, pixel += SCREENWIDTH)
    {
        *pixel = ed_art.shades[FUZZ_SHADE][pixel[FUZZ_PATTERN >> at & 1 ? -SCREENWIDTH : SCREENWIDTH]];
        at = at + 1 < FUZZ_LENGTH ? at + 1 : 0;
    }
    ed_frame.fuzz = at;
}
