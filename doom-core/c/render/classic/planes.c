// Rewritten from id Software's renderer (r_plane.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// The classic view's floors, ceilings and sky.

#include "../scene/sky.h"
//
// A span's texels are stepped from its left end with a rounded step, so the pixels depend on where spans
// are cut. Planes therefore merge and split exactly as vanilla's do.

#define EMPTY 255

// A floor or ceiling, with at most one run of rows in each column.
struct visplane
{
    fixed_t height;
    short flat, light, first, last;
    // The flat's x and y, or NULL.
    const fixed_t *offset;
    // The next to draw, and the next with the same hash.
    struct visplane *next, *alike;
    // NULL until a wall marks it. An empty column's top is EMPTY.
    struct
    {
        byte tops[COLUMNS], bottoms[COLUMNS];
    } *rows;
};

static struct
{
    struct visplane *first, **end, *by_hash[64];
} visplanes;

static void clear_planes(void)
{
    memset(&visplanes, 0, sizeof visplanes);
    visplanes.end = &visplanes.first;
}

static struct visplane *add_plane(fixed_t height, int flat, int light, const fixed_t *offset)
{
    struct visplane *plane = take(sizeof *plane);

    *plane = (struct visplane) { height, flat, light, SCREENWIDTH, -1, offset };
    *visplanes.end = plane;
    visplanes.end = &plane->next;
    return plane;
}

static struct visplane *find_plane(fixed_t height, int flat, int light, const fixed_t *offset)
{
    if (flat == skyflatnum)
        height = 0;
    struct visplane **bucket = &visplanes.by_hash[((height >> 12) + flat * 1021u + light) * 0x9e3779b1u >> 26];
    struct visplane *plane = *bucket;

    while (plane && (plane->height != height || plane->flat != flat || plane->light != light || plane->offset != offset))
        plane = plane->alike;
    if (!plane)
    {
        plane = add_plane(height, flat, light, offset);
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
static struct visplane *check_plane(struct visplane *plane, int first, int last)
{
    if (has_rows_between(plane, max(first, plane->first), min(last, plane->last)))
        plane = add_plane(plane->height, plane->flat, plane->light, plane->offset);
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

static inline void mark(struct visplane *plane, int x, shorts_t inside, shorts_t tops, shorts_t bottoms)
{
    inside &= tops <= bottoms;
    store_bytes_where(plane->rows->tops + x, inside, tops);
    store_bytes_where(plane->rows->bottoms + x, inside, bottoms);
}

// Planes wait until all walls have marked them.
static inline void end_marks(const struct visplane *plane, int first, int last) {}

static void draw_sky(const struct visplane *plane)
{
    const viewport_t *viewport = scene.viewport;
    const sky_t sky = sky_of(plane->light);
    const byte *colormap = sky_colormap();
    fixed_t step = FRACUNIT * SCREENWIDTH / viewport->width >> viewport->low;
    drawvars_t columns[BATCH];

    for (int x = plane->first; x <= plane->last;)
    {
        int count = 0;

        for (; x <= plane->last && count < BATCH; x++)
        {
            int top = plane->rows->tops[x], bottom = plane->rows->bottoms[x];
            angle_t ray = scene.angle + viewport->xtoviewangle[x];
            const byte *source = sky_column(&sky, ray);

            if (top <= bottom)
                columns[count++] = column(x, top, bottom, source, colormap, 100 * FRACUNIT + sky.rise, step);
        }
        draw_texture_columns(&sky.texture, columns, count, LABEL_SKY);
    }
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

static APART void draw_spans(const drawvars_t *spans, int count)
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
            *(i < (span.count & 3) ? span.pixel + i : &scene.spare) = span.colormap[span.source[texels[i]]];
    }
}

// Both coordinates in one word, with six bits for the texel and ten of fraction each.
static inline uint32_t pack(fixed_t x, fixed_t y)
{
    return ((uint32_t) x << 10 & 0xffff0000) | (y >> 6 & 0xffff);
}

// The ends of spans, two for each: a row above a column.
#define END(y, x) ((y) << 16 | (x))

static APART void map_spans(const struct visplane *plane, const int *ends, int count, fixed_t across_x, fixed_t across_y)
{
    const viewport_t *viewport = scene.viewport;
    const byte *flat = ed_art.flats[flattranslation[plane->flat]];
    const byte *colormaps = zlight_at(plane->light);
    fixed_t height = magnitude(plane->height - scene.z);
    fixed_t east = scene.x + (plane->offset ? plane->offset[0] : 0), south = (plane->offset ? plane->offset[1] : 0) - scene.y;
    int label = plane->height < scene.z ? LABEL_FLOOR : LABEL_CEILING;
    drawvars_t spans[BATCH];

    for (const int *end = ends + count; ends < end;)
    {
        int batch = min((end - ends) / 2, BATCH);

        for (int i = 0; i < batch; i++, ends += 2)
        {
            int y = ends[0] >> 16, x = ends[0] & 0xffff;
            fixed_t distance = FixedMul(height, viewport->yslope[y]), reach = FixedMul(distance, viewport->distscale[x]);
            angle_t ray = scene.angle + viewport->xtoviewangle[x];
            unsigned far = distance >> LIGHTZSHIFT;

            spans[i] = (drawvars_t) {
                flat,
                ed_art.colormaps[colormaps[far < MAXLIGHTZ ? far : MAXLIGHTZ - 1]],
                scene.corner + y * SCREENWIDTH + x,
                pack(east + FixedMul(cosine_of(ray), reach), south - FixedMul(sine_of(ray), reach)),
                pack(FixedMul(distance, across_x), FixedMul(distance, across_y)),
                ends[1] - ends[0],
            };
            for (int along = 0; scene.sight && along < spans[i].count; along++)
                note(spans[i].pixel - I_VideoBuffer + along, distance, label);
        }
        draw_spans(spans, batch);
    }
}

// The least and the greatest of 32 bytes and the one before them.
static INLINE void find_range(const byte *bytes, int before, int *least, int *most)
{
    const bytes_t *halves = (const bytes_t *) bytes;

    *least = min(least_lane(least_bytes(halves[0], halves[1])), before);
    *most = max(255 - least_lane(least_bytes(~halves[0], ~halves[1])), before);
}

// Finds where spans start and end, in 32 columns at a time. It leaves out the rows that all of them have, or none.
static void draw_flat(const struct visplane *plane, fixed_t across_x, fixed_t across_y)
{
    int ends[2 * BATCH + 32 + 2], *end = ends, starts[SCREENHEIGHT];
    int top_before = EMPTY, bottom_before = 0;

    // The column after the last is empty, and so ends any span.
    for (int x = plane->first; x <= plane->last + 1; x += 32)
    {
        const byte *tops = plane->rows->tops + x, *bottoms = plane->rows->bottoms + x;
        const bytes_t from[2] = { *(const bytes_t *) tops, *(const bytes_t *) (tops + 16) };
        const bytes_t to[2] = { *(const bytes_t *) bottoms, *(const bytes_t *) (bottoms + 16) };
        int least_top, most_top, least_bottom, most_bottom;

        find_range(tops, top_before, &least_top, &most_top);
        find_range(bottoms, bottom_before, &least_bottom, &most_bottom);
        const int past_shared = max(most_top, least_bottom + 1);

        for (int y = least_top; (y = y == most_top ? past_shared : y) <= most_bottom; y++)
        {
            uint32_t inside = bits_between(BYTES(y), from[0], to[0]) | bits_between(BYTES(y), from[1], to[1]) << 16;
            uint32_t before = inside << 1 | ((y >= top_before) & (y <= bottom_before));

            for (uint32_t changes = inside ^ before; changes; changes &= changes - 1)
            {
                int column = __builtin_ctz(changes);

                end[0] = starts[y];
                end[1] = starts[y] = END(y, x) + column;
                end += 2 * (before >> column & 1);
            }
            if (end >= ends + 2 * BATCH)
            {
                map_spans(plane, ends, end - ends, across_x, across_y);
                end = ends;
            }
        }
        top_before = tops[31], bottom_before = bottoms[31];
    }
    map_spans(plane, ends, end - ends, across_x, across_y);
}

static APART void draw_planes(void)
{
    // How far a span moves across the map for each pixel, at a distance of one unit.
    fixed_t centre = scene.viewport->width / 2 << FRACBITS;
    fixed_t across_x = FixedDiv(cosine_of(scene.angle - ANG90), centre);
    fixed_t across_y = -FixedDiv(sine_of(scene.angle - ANG90), centre);

    for (const struct visplane *plane = visplanes.first; plane; plane = plane->next)
    {
        if (plane->rows && plane->flat == skyflatnum)
            draw_sky(plane);
        else if (plane->rows)
            draw_flat(plane, across_x, across_y);
    }
}
