// Rewritten from id Software's renderer (r_plane.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// Floors, ceilings and the sky.
//
// A span's texels are stepped from its left end with a rounded step, so the pixels depend on where spans
// are cut. Planes therefore merge and split exactly as vanilla's do.

#include "render.h"

#define EMPTY 255

static struct visplane *add_plane(fixed_t height, int flat, int light)
{
    struct visplane *plane = take(sizeof *plane);

    *plane = (struct visplane) { height, flat, light, SCREENWIDTH, -1 };
    *ed_frame.visplanes_end = plane;
    ed_frame.visplanes_end = &plane->next;
    return plane;
}

struct visplane *ed_find_plane(fixed_t height, int flat, int light)
{
    if (flat == skyflatnum)
        height = light = 0;
    struct visplane **bucket = &ed_frame.visplanes_by_hash[((height >> 12) + flat * 1021u + light) * 0x9e3779b1u >> 26];
    struct visplane *plane = *bucket;

    while (plane && (plane->height != height || plane->flat != flat || plane->light != light))
        plane = plane->alike;
    if (!plane)
    {
        plane = add_plane(height, flat, light);
        plane->alike = *bucket;
        *bucket = plane;
    }
    return plane;
}

static boolean has_rows_between(const struct visplane *plane, int first, int last)
{
    for (int x = first; x <= last; x += 16)
    {
        unsigned used = bits_between(*(bytes_t *) (plane->rows->tops + x), BYTES(0), BYTES(EMPTY - 1));

        if (used)
            return x + __builtin_ctz(used) <= last;
    }
    return false;
}

// The plane itself if these columns are free in it, else a new one like it.
struct visplane *ed_check_plane(struct visplane *plane, int first, int last)
{
    if (has_rows_between(plane, max(first, plane->first), min(last, plane->last)))
        plane = add_plane(plane->height, plane->flat, plane->light);
    if (!plane->rows)
    {
        plane->rows = take(sizeof *plane->rows);
#pragma GCC unroll 22
        for (int x = 0; x < COLUMNS; x += 16)
        {
            *(bytes_t *) (plane->rows->tops + x) = BYTES(EMPTY);
            *(bytes_t *) (plane->rows->bottoms + x) = BYTES(0);
        }
    }
    plane->first = min(plane->first, first);
    plane->last = max(plane->last, last);
    return plane;
}

static void draw_sky(const struct visplane *plane)
{
    const viewport_t *viewport = ed_frame.viewport;
    const texture_t sky = ed_art.textures[skytexture];
    fixed_t step = FRACUNIT * SCREENWIDTH / viewport->width >> viewport->low;
    drawvars_t columns[BATCH];

    for (int x = plane->first; x <= plane->last;)
    {
        int count = 0;

        for (; x <= plane->last && count < BATCH; x++)
        {
            int top = plane->rows->tops[x], bottom = plane->rows->bottoms[x];
            const byte *source = sky.columns[(ed_frame.angle + viewport->xtoviewangle[x]) >> ANGLETOSKYSHIFT & sky.width_mask];

            if (top <= bottom)
                columns[count++] = column(x, top, bottom, source, ed_art.colormaps[0], 100 * FRACUNIT, step);
        }
        ed_draw_columns(columns, count, LABEL_SKY);
    }
}

// Both coordinates in one word, with six bits for the texel and ten of fraction each.
static inline uint32_t pack(fixed_t x, fixed_t y)
{
    return ((uint32_t) x << 10 & 0xffff0000) | (y >> 6 & 0xffff);
}

// The ends of spans, two for each: a row above a column.
#define END(y, x) ((y) << 16 | (x))

static void map_spans(const struct visplane *plane, const int *ends, int count, fixed_t across_x, fixed_t across_y)
{
    const viewport_t *viewport = ed_frame.viewport;
    const byte *flat = ed_art.flats[flattranslation[plane->flat]];
    const byte *colormaps =
        ed_frame.fixedcolormap ? ed_frame.scalelightfixed : ed_art.zlight[light_level(plane->light, 0)];
    fixed_t height = magnitude(plane->height - ed_frame.z);
    int label = plane->height < ed_frame.z ? LABEL_FLOOR : LABEL_CEILING;
    drawvars_t spans[BATCH];

    for (const int *end = ends + count; ends < end;)
    {
        int batch = min((end - ends) / 2, BATCH);

        for (int i = 0; i < batch; i++, ends += 2)
        {
            int y = ends[0] >> 16, x = ends[0] & 0xffff;
            fixed_t distance = FixedMul(height, viewport->yslope[y]), reach = FixedMul(distance, viewport->distscale[x]);
            angle_t ray = ed_frame.angle + viewport->xtoviewangle[x];
            unsigned far = distance >> LIGHTZSHIFT;

            spans[i] = (drawvars_t) {
                flat,
                ed_art.colormaps[colormaps[far < MAXLIGHTZ ? far : MAXLIGHTZ - 1]],
                ed_frame.corner + y * SCREENWIDTH + x,
                pack(ed_frame.x + FixedMul(cosine_of(ray), reach), -ed_frame.y - FixedMul(sine_of(ray), reach)),
                pack(FixedMul(distance, across_x), FixedMul(distance, across_y)),
                ends[1] - ends[0],
            };
            if (ed_frame.sight)
                ed_note(spans[i].pixel, spans[i].count, 1, distance, label);
        }
        ed_draw_spans(spans, batch);
    }
}

// Finds each row's spans by comparing it with 32 columns at a time.
static void draw_flat(const struct visplane *plane, fixed_t across_x, fixed_t across_y)
{
    const byte *tops = plane->rows->tops, *bottoms = plane->rows->bottoms;
    int first = plane->first, last = plane->last;
    bytes_t highest = BYTES(255), lowest = BYTES(255);
    int ends[2 * BATCH + SCREENWIDTH + 1], count = 0;

    for (int x = first; x <= last; x += 16)
    {
        highest = least_bytes(highest, *(const bytes_t *) (tops + x));
        lowest = least_bytes(lowest, ~*(const bytes_t *) (bottoms + x));
    }
    int top = least_lane(highest), bottom = 255 - least_lane(lowest);

    for (int y = top; y <= bottom; y++)
    {
        uint32_t before = 0;

        // The column after the last is empty, and so ends any span.
        for (int x = first; x <= last + 1; x += 32)
        {
            const bytes_t *from = (const bytes_t *) (tops + x), *to = (const bytes_t *) (bottoms + x);
            uint32_t inside = bits_between(BYTES(y), from[0], to[0]) | bits_between(BYTES(y), from[1], to[1]) << 16;

            for (uint32_t changes = inside ^ (inside << 1 | before); changes; changes &= changes - 1)
                ends[count++] = END(y, x) + __builtin_ctz(changes);
            before = inside >> 31;
        }
        if (count >= 2 * BATCH || y == bottom)
        {
            map_spans(plane, ends, count, across_x, across_y);
            count = 0;
        }
    }
}

void ed_draw_planes(void)
{
    // How far a span moves across the map for each pixel, at a distance of one unit.
    fixed_t centre = ed_frame.viewport->width / 2 << FRACBITS;
    fixed_t across_x = FixedDiv(cosine_of(ed_frame.angle - ANG90), centre);
    fixed_t across_y = -FixedDiv(sine_of(ed_frame.angle - ANG90), centre);

    for (const struct visplane *plane = ed_frame.visplanes; plane; plane = plane->next)
    {
        if (plane->rows && plane->flat == skyflatnum)
            draw_sky(plane);
        else if (plane->rows)
            draw_flat(plane, across_x, across_y);
    }
}
