// Turns the posts of a patch's columns into strokes. Inline, because a call for each post costs as much as
// drawing it.

#ifndef BRUSH_H
#define BRUSH_H

#include "render.h"

typedef struct
{
    // With no `shade` it draws fuzz. What is `recoloured` does not wrap.
    const byte *shade;
    boolean recoloured;
    fixed_t middle, scale, step;
    int label;
    // The column, and the rows that it stays between.
    int x, above, below;
    // Room for BATCH, of which `count` wait to be drawn.
    stroke_t *strokes;
    int count;
} brush_t;

static INLINE void finish_strokes(brush_t *brush)
{
    ed_paint(brush->strokes, brush->count, brush->label);
    brush->count = 0;
}

// ed_paint reads up to three texels more than it shows.
static inline boolean stays_within(const stroke_t *stroke, int texels)
{
    int64_t last = (uint32_t) stroke->position + (int64_t) (uint32_t) stroke->step * (stroke->count + 2);

    return last >> FRACBITS < texels;
}

// `room` texels can be read.
static INLINE void brush_post(brush_t *brush, int row, int length, const byte *texels, int room)
{
    int height = ed_frame.lens->height;
    fixed_t start = (height >> 1 << FRACBITS) - FixedMul(brush->middle, brush->scale) + brush->scale * row;
    int top = max((start + FRACUNIT - 1) >> FRACBITS, brush->above + 1);
    int bottom = min((start + brush->scale * length - 1) >> FRACBITS, brush->below - 1);
    stroke_t *next = &brush->strokes[brush->count];

    if (top > bottom)
        return;
    if (!brush->shade)
    {
        *next = stroke(brush->x, max(top, 1), min(bottom, height - 2), NULL, NULL, 0, brush->step);
        ed_paint_fuzz(next, brush->label);
        return;
    }
    *next = stroke(brush->x, top, bottom, texels, brush->shade, brush->middle - (row << FRACBITS), brush->step);
    if (brush->recoloured || (room < COLUMN_TEXELS && !stays_within(next, room)))
    {
        finish_strokes(brush);
        ed_paint_carefully(next, room, !brush->recoloured, brush->label);
    }
    else if (++brush->count == BATCH)
        finish_strokes(brush);
}

// `room` bytes can be read.
static INLINE void brush_posts(brush_t *brush, const byte *posts, int room)
{
    for (const byte *post = posts; *post != NO_MORE_POSTS; post = next_post(post))
        brush_post(brush, post[0], post[1], post + POST_HEADER, room - (post + POST_HEADER - posts));
}

#endif
