// Rewritten from id Software's renderer (r_segs.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// One stretch of one wall: where its edges fall, what it leaves to the floor and ceiling, and its textures.

#include "render.h"

// Edges are followed across the screen with this many bits of fraction.
#define EDGE_BITS 12

typedef struct
{
    int first, last;
    fixed_t distance, scale, scale_step;
    // The texel nearest to the eye, and the angle from which the others are measured.
    fixed_t foot;
    angle_t facing;
    const byte *colormaps;
} wall_range_t;

// The rows in which a horizontal edge crosses eight columns.
typedef struct
{
    ints_t low, high, step;
} edge_t;

// For each column from the stretch's first, the rows that one texture fills.
typedef struct
{
    short tops[COLUMNS], bottoms[COLUMNS];
} tier_t;

// What a two-sided wall shows. Heights are from the eye.
typedef struct
{
    fixed_t ceiling, floor, lintel, sill;
    int upper, lower;
    struct visplane *marked_ceiling, *marked_floor;
} profile_t;

static fixed_t distance_to(const vertex_t *vertex)
{
    fixed_t across = magnitude(vertex->x - ed_frame.x), along = magnitude(vertex->y - ed_frame.y);
    fixed_t run = max(across, along);
    unsigned slope = run ? (unsigned) FixedDiv(min(across, along), run) >> DBITS : 0;

    return FixedDiv(run, sine_of(tantoangle[slope < SLOPERANGE ? slope : SLOPERANGE] + ANG90));
}

// Never 0, so it is safe to divide by, as is every value between two of its results.
static fixed_t scale_at(const wall_range_t *wall, int x)
{
    angle_t ray = ed_frame.viewport->xtoviewangle[x];
    fixed_t spread = (unsigned) (ed_frame.viewport->width / 2 * sine_of(wall->facing + ray)) << ed_frame.viewport->low;
    fixed_t depth = FixedMul(wall->distance, sine_of(ANG90 + ray));

    return depth > spread >> FRACBITS ? clamp(FixedDiv(spread, depth), 256, 64 * FRACUNIT) : 64 * FRACUNIT;
}

static inline int texel_at(const wall_range_t *wall, int x)
{
    unsigned fine = (wall->facing + ed_frame.viewport->xtoviewangle[x]) >> ANGLETOFINESHIFT;
    // Seen edge on, a ray can pass the end of the tangents. In DOS the sines came next.
    fixed_t tangent = fine < FINEANGLES / 2 ? finetangent[fine] : finesine[fine - FINEANGLES / 2];

    return (wall->foot - FixedMul(tangent, wall->distance)) >> FRACBITS;
}

// `round_up` is for an edge that has its surface below it.
static inline edge_t edge(const wall_range_t *wall, fixed_t height, boolean round_up)
{
    height >>= FRACBITS - EDGE_BITS;
    int start = (ed_frame.viewport->height / 2 << EDGE_BITS) - FixedMul(height, wall->scale);
    ints_t step = (ints_t) { 0 } - FixedMul(height, wall->scale_step);
    ints_t low = start + (round_up ? (1 << EDGE_BITS) - 1 : 0) + step * (ints_t) { 0, 1, 2, 3 };

    return (edge_t) { low, low + step * 4, step * 8 };
}

static inline shorts_t next_rows(edge_t *edge)
{
    shorts_t rows = saturate(edge->low >> EDGE_BITS, edge->high >> EDGE_BITS);

    edge->low += edge->step;
    edge->high += edge->step;
    return rows;
}

static inline void mark(struct visplane *plane, int x, shorts_t inside, shorts_t tops, shorts_t bottoms)
{
    inside &= tops <= bottoms;
    store_bytes_where(plane->rows->tops + x, inside, tops);
    store_bytes_where(plane->rows->bottoms + x, inside, bottoms);
}

// Narrows the columns' windows, eight at a time. A `whole` texture goes in `upper` and closes them.
static void narrow(const wall_range_t *wall, const profile_t *shape, boolean whole, tier_t *upper, tier_t *lower)
{
    edge_t ceiling = edge(wall, shape->ceiling, true), floor = edge(wall, shape->floor, false);
    edge_t lintel = edge(wall, shape->lintel, false), sill = edge(wall, shape->sill, true);

    for (int x = wall->first, i = 0; x <= wall->last; x += 8, i += 8)
    {
        shorts_t inside = SHORT_LANES <= SHORTS(wall->last - x);
        shorts_t *kept_ceilingclip = (shorts_t *) (ed_frame.ceilingclip + x), *kept_floorclip = (shorts_t *) (ed_frame.floorclip + x);
        shorts_t ceilingclip = *kept_ceilingclip, floorclip = *kept_floorclip;
        shorts_t top = most_of(next_rows(&ceiling), ceilingclip + 1), bottom = least_of(next_rows(&floor), floorclip - 1);

        if (shape->marked_ceiling)
            mark(shape->marked_ceiling, x, inside, ceilingclip + 1, least_of(top, floorclip) - 1);
        if (shape->marked_floor)
            mark(shape->marked_floor, x, inside, most_of(bottom, ceilingclip) + 1, floorclip - 1);

        *(shorts_t *) (upper->tops + i) = top;
        if (whole)
        {
            *(shorts_t *) (upper->bottoms + i) = bottom;
            ceilingclip = SHORTS(ed_frame.viewport->height);
            floorclip = SHORTS(-1);
        }
        else
        {
            if (shape->upper)
            {
                shorts_t end = least_of(next_rows(&lintel), floorclip - 1);

                *(shorts_t *) (upper->bottoms + i) = end;
                ceilingclip = most_of(end, top - 1);
            }
            else if (shape->marked_ceiling)
                ceilingclip = top - 1;

            if (shape->lower)
            {
                shorts_t start = most_of(next_rows(&sill), ceilingclip + 1);

                *(shorts_t *) (lower->tops + i) = start;
                *(shorts_t *) (lower->bottoms + i) = bottom;
                floorclip = least_of(start, bottom + 1);
            }
            else if (shape->marked_floor)
                floorclip = bottom + 1;
        }
        *kept_ceilingclip = CHOOSE(inside, ceilingclip, *kept_ceilingclip);
        *kept_floorclip = CHOOSE(inside, floorclip, *kept_floorclip);
    }
}

static void draw_tier(const wall_range_t *range, const tier_t *tier, int number, fixed_t middle)
{
    const wall_range_t wall = *range;
    const texture_t texture = ed_art.textures[number];
    drawvars_t columns[BATCH];
    fixed_t scale = wall.scale;

    for (int x = wall.first; x <= wall.last;)
    {
        int count = 0;

        for (int last = min(wall.last, x + BATCH - 1); x <= last; x++, scale += wall.scale_step)
        {
            int top = tier->tops[x - wall.first], bottom = tier->bottoms[x - wall.first];

            if (top > bottom)
                continue;
            const byte *source = texture.columns[texel_at(&wall, x) & texture.width_mask];

            columns[count++] = column(x, top, bottom, source, colormap_at(wall.colormaps, scale), middle, UINT_MAX / scale);
        }
        ed_draw_columns(columns, count, LABEL_WALL);
    }
}

// A copy of part of an array with an entry for each column, indexed as the original is.
static short *keep(const wall_range_t *wall, const short *rows)
{
    short *copy = (short *) take((wall->last - wall->first + 8) * sizeof *rows) - wall->first;

    for (int x = wall->first; x <= wall->last; x += 8)
        *(shorts_t *) (copy + x) = *(const shorts_t *) (rows + x);
    return copy;
}

// Notes what the wall hides of the things behind it, once the windows are narrowed.
static void store_drawseg(const wall_range_t *wall, const seg_t *seg, fixed_t last_scale)
{
    const sector_t *front = ed_frame.sector, *back = seg->backsector;
    boolean is_masked = back && seg->sidedef->midtexture;
    struct drawseg ds = {
        ed_frame.drawsegs, wall->first, wall->last, seg, wall->scale, wall->scale_step,
        min(wall->scale, last_scale), max(wall->scale, last_scale), INT_MAX, INT_MIN,
    };

    if (!back || back->ceilingheight <= front->floorheight)
        ds.floorclip = ed_frame.negonearray;
    else if (front->floorheight > back->floorheight)
        ds.floorclip = keep(wall, ed_frame.floorclip), ds.bsilheight = front->floorheight;
    else if (back->floorheight > ed_frame.z || is_masked)
        ds.floorclip = keep(wall, ed_frame.floorclip);

    if (!back || back->floorheight >= front->ceilingheight)
        ds.ceilingclip = ed_frame.screenheightarray;
    else if (front->ceilingheight < back->ceilingheight)
        ds.ceilingclip = keep(wall, ed_frame.ceilingclip), ds.tsilheight = front->ceilingheight;
    else if (back->ceilingheight < ed_frame.z || is_masked)
        ds.ceilingclip = keep(wall, ed_frame.ceilingclip);

    if (is_masked)
    {
        ds.maskedtexturecol = (short *) take((wall->last - wall->first + 1) * sizeof *ds.maskedtexturecol) - wall->first;
        for (int x = wall->first; x <= wall->last; x++)
            ds.maskedtexturecol[x] = texel_at(wall, x);
    }
    if (ds.ceilingclip || ds.floorclip)
        *(ed_frame.drawsegs = take(sizeof ds)) = ds;
}

static profile_t profile_of(const wall_range_t *wall, const seg_t *seg)
{
    const sector_t *front = ed_frame.sector, *back = seg->backsector;
    profile_t shape = { front->ceilingheight - ed_frame.z, front->floorheight - ed_frame.z };
    boolean ends_ceiling = true, ends_floor = true;

    if (back)
    {
        shape.lintel = back->ceilingheight - ed_frame.z;
        shape.sill = back->floorheight - ed_frame.z;
        // Between two skies there is no upper wall.
        if (front->ceilingpic == skyflatnum && back->ceilingpic == skyflatnum)
            shape.ceiling = shape.lintel;
        if (back->ceilingheight > front->floorheight && back->floorheight < front->ceilingheight
            && back->lightlevel == front->lightlevel)
        {
            ends_ceiling = shape.lintel != shape.ceiling || back->ceilingpic != front->ceilingpic;
            ends_floor = shape.sill != shape.floor || back->floorpic != front->floorpic;
        }
        if (shape.lintel < shape.ceiling)
            shape.upper = texturetranslation[seg->sidedef->toptexture];
        if (shape.sill > shape.floor)
            shape.lower = texturetranslation[seg->sidedef->bottomtexture];
    }
    if (ends_ceiling && ed_frame.ceiling)
        shape.marked_ceiling = ed_frame.ceiling = ed_check_plane(ed_frame.ceiling, wall->first, wall->last);
    if (ends_floor && ed_frame.floor)
        shape.marked_floor = ed_frame.floor = ed_check_plane(ed_frame.floor, wall->first, wall->last);
    return shape;
}

void ed_store_wall_range(const seg_t *seg, angle_t bearing, int first, int last)
{
    if (!has_room())
        return;
    const side_t *side = seg->sidedef;
    angle_t normal = seg->angle + ANG90, turn = normal - bearing;
    angle_t slant = turn > ANG180 ? -turn : turn;
    fixed_t reach = distance_to(seg->v1);
    wall_range_t wall = { first, last };

    slant = slant < ANG90 ? slant : ANG90;
    wall.distance = FixedMul(reach, sine_of(ANG90 - slant));
    wall.facing = ANG90 + ed_frame.angle - normal;
    fixed_t along = FixedMul(reach, sine_of(slant));

    wall.foot = (turn < ANG180 ? -along : along) + side->textureoffset + seg->offset;
    wall.colormaps = scalelight_at(ed_frame.sector->lightlevel, contrast_of(seg));
    wall.scale = scale_at(&wall, first);
    fixed_t last_scale = scale_at(&wall, last);

    wall.scale_step = (last_scale - wall.scale) / max(last - first, 1);

    profile_t shape = profile_of(&wall, seg);
    int whole = seg->backsector ? 0 : texturetranslation[side->midtexture];
    tier_t upper, lower;

    narrow(&wall, &shape, whole, &upper, &lower);
    if (whole | shape.upper | shape.lower)
    {
        boolean from_top = seg->linedef->flags & ML_DONTPEGTOP, from_floor = seg->linedef->flags & ML_DONTPEGBOTTOM;

        if (whole)
            draw_tier(&wall, &upper, whole,
                      side->rowoffset + (from_floor ? shape.floor + textureheight[side->midtexture] : shape.ceiling));
        if (shape.upper)
            draw_tier(&wall, &upper, shape.upper,
                      side->rowoffset + (from_top ? shape.ceiling : shape.lintel + textureheight[side->toptexture]));
        if (shape.lower)
            draw_tier(&wall, &lower, shape.lower, side->rowoffset + (from_floor ? shape.ceiling : shape.sill));
    }
    store_drawseg(&wall, seg, last_scale);
}
