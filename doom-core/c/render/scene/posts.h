// Rewritten from id Software's renderer (r_things.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// Turns the posts of a patch's columns into columns. Inline, because a call for each post costs as much as
// drawing it.

typedef struct
{
    // With no `colormap` it draws fuzz. What `is_altered` is recoloured or has a `blend`, and does not wrap.
    const byte *colormap;
    boolean is_altered;
    fixed_t middle;
    scale_t scale, step;
    int label;
    const byte *blend;
    // The column, and the rows that it stays between.
    int x, ceilingclip, floorclip;
    // Room for BATCH, of which `count` wait to be drawn.
    drawvars_t *columns;
    int count;
} masked_t;

static INLINE void flush_columns(masked_t *masked)
{
    draw_columns(masked->columns, masked->count, masked->label);
    masked->count = 0;
}

// draw_columns reads up to three texels more than it shows.
static inline boolean stays_within(const drawvars_t *column, int texels)
{
    int64_t last = (uint32_t) column->position + (int64_t) (uint32_t) column->step * (column->count + 2);

    return last >> FRACBITS < texels;
}

// `room` texels can be read.
static INLINE void draw_post(masked_t *masked, int row, int length, const byte *texels, int room)
{
    int height = scene.viewport->height;
    int top = max(row_of(row, masked->middle, masked->scale), masked->ceilingclip + 1);
    int bottom = min(row_above(row + length, masked->middle, masked->scale), masked->floorclip - 1);
    drawvars_t *next = &masked->columns[masked->count];

    if (top > bottom)
        return;
    if (!masked->colormap)
    {
        *next = column(masked->x, max(top, 1), min(bottom, height - 2), NULL, NULL, 0, masked->step);
        draw_fuzz(next, masked->label);
        return;
    }
    *next = column(masked->x, top, bottom, texels, masked->colormap, masked->middle - (row << FRACBITS), masked->step);
    if (length > COLUMN_TEXELS && !masked->blend)
    {
        flush_columns(masked);
        draw_tall_column(next, length, masked->label);
    }
    else if (masked->is_altered || (room < COLUMN_TEXELS && !stays_within(next, room)))
    {
        flush_columns(masked);
        if (masked->blend)
            draw_blended_column(next, max(length, 1), masked->blend, masked->label);
        else
            draw_column_carefully(next, room, !masked->is_altered, masked->label);
    }
    else if (++masked->count == BATCH)
        flush_columns(masked);
}

// `room` bytes can be read.
static INLINE void draw_masked_column(masked_t *masked, const byte *posts, int room)
{
    int row = 0;

    for (const byte *post = posts; *post != NO_MORE_POSTS; post = next_post(post))
    {
        row = post_row(post, row);
        draw_post(masked, row, post[1], post + POST_HEADER, room - (post + POST_HEADER - posts));
    }
}
