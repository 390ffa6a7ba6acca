// Rewritten from id Software's renderer (r_main.c, r_segs.c and r_things.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// Where things fall in the classic view, by vanilla's tables and with its rounding.

// Edges are followed across the screen with this many bits of fraction.
#define EDGE_BITS 12
#define NEAREST (4 * FRACUNIT)
#define BOX_MARGIN 0

static inline void face(angle_t angle)
{
    scene.cosine = cosine_of(angle);
    scene.sine = sine_of(angle);
}

// The columns between two points. False if from the eye they do not run left to right.
static inline boolean columns_between(vertex_t from, vertex_t to, columns_t *columns)
{
    const viewport_t *viewport = scene.viewport;
    angle_t left = bearing_of(from.x - scene.x, from.y - scene.y), right = bearing_of(to.x - scene.x, to.y - scene.y);
    angle_t field = 2 * viewport->clipangle, spread = left - right;
    // Each is measured from the far edge of the view.
    angle_t to_left = left - scene.angle + viewport->clipangle;
    angle_t to_right = viewport->clipangle - (right - scene.angle);

    *columns = (columns_t) { 0, 0 };
    if (spread >= ANG180)
        return false;
    if (((to_left > field) & (to_left - field >= spread)) | ((to_right > field) & (to_right - field >= spread)))
        return true;
    to_left = to_left < field ? to_left : field;
    to_right = to_right < field ? to_right : field;
    columns->first = viewport->viewangletox[(ANG90 + to_left - viewport->clipangle) >> ANGLETOFINESHIFT];
    columns->limit = viewport->viewangletox[(ANG90 + viewport->clipangle - to_right) >> ANGLETOFINESHIFT];
    return true;
}

static inline columns_t columns_of_seg(const seg_t *seg)
{
    columns_t columns;

    columns_between(*seg->v1, *seg->v2, &columns);
    return columns;
}

typedef struct
{
    int first, last;
    fixed_t distance, scale, scale_step, last_scale;
    // The texel nearest to the eye, and the angle from which the others are measured.
    fixed_t foot;
    angle_t facing;
} wall_range_t;

static fixed_t distance_to(const vertex_t *vertex)
{
    fixed_t across = magnitude(vertex->x - scene.x), along = magnitude(vertex->y - scene.y);
    fixed_t run = max(across, along);
    unsigned slope = run ? (unsigned) FixedDiv(min(across, along), run) >> DBITS : 0;

    return FixedDiv(run, sine_of(tantoangle[slope < SLOPERANGE ? slope : SLOPERANGE] + ANG90));
}

// Never 0, so it is safe to divide by, as is every value between two of its results.
static fixed_t scale_at(const wall_range_t *wall, int x)
{
    angle_t ray = scene.viewport->xtoviewangle[x];
    fixed_t spread = (unsigned) (scene.viewport->width / 2 * sine_of(wall->facing + ray)) << scene.viewport->low;
    fixed_t depth = FixedMul(wall->distance, sine_of(ANG90 + ray));

    return depth > spread >> FRACBITS ? clamp(FixedDiv(spread, depth), 256, 64 * FRACUNIT) : 64 * FRACUNIT;
}

static inline int texel_at(const wall_range_t *wall, int x)
{
    unsigned fine = (wall->facing + scene.viewport->xtoviewangle[x]) >> ANGLETOFINESHIFT;
    // Seen edge on, a ray can pass the end of the tangents. In DOS the sines came next.
    fixed_t tangent = fine < FINEANGLES / 2 ? finetangent[fine] : finesine[fine - FINEANGLES / 2];

    return (wall->foot - FixedMul(tangent, wall->distance)) >> FRACBITS;
}

static inline wall_range_t measure_wall(const seg_t *seg, int first, int last)
{
    angle_t normal = seg->angle + ANG90, turn = normal - bearing_of(seg->v1->x - scene.x, seg->v1->y - scene.y);
    angle_t slant = turn > ANG180 ? -turn : turn;
    fixed_t reach = distance_to(seg->v1);
    wall_range_t wall = { first, last };

    slant = slant < ANG90 ? slant : ANG90;
    wall.distance = FixedMul(reach, sine_of(ANG90 - slant));
    wall.facing = ANG90 + scene.angle - normal;
    fixed_t along = FixedMul(reach, sine_of(slant));

    wall.foot = (turn < ANG180 ? -along : along) + seg->sidedef->textureoffset + seg->offset;
    wall.scale = scale_at(&wall, first);
    wall.last_scale = scale_at(&wall, last);
    wall.scale_step = (wall.last_scale - wall.scale) / max(last - first, 1);
    return wall;
}

// The rows in which a horizontal edge crosses eight columns.
typedef struct
{
    ints_t low, high, step;
} edge_t;

// `round_up` is for an edge that has its surface below it.
static inline edge_t edge(const wall_range_t *wall, fixed_t height, boolean round_up)
{
    height >>= FRACBITS - EDGE_BITS;
    int start = (scene.viewport->height / 2 << EDGE_BITS) - FixedMul(height, wall->scale);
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

static inline fixed_t scale_along(fixed_t scale, fixed_t step, int columns)
{
    return scale + columns * step;
}

// The texels in a row of pixels.
static inline fixed_t step_for(fixed_t scale)
{
    return UINT_MAX / scale;
}

static inline const byte *colormap_at(const byte *colormaps, fixed_t scale)
{
    unsigned index = (unsigned) scale >> LIGHTSCALESHIFT;

    return ed_art.colormaps[colormaps[index < MAXLIGHTSCALE ? index : MAXLIGHTSCALE - 1]];
}

// `middle` is the texel at the height of the eye.
static inline drawvars_t column(int x, int top, int bottom, const byte *source, const byte *colormap, fixed_t middle,
                                fixed_t step)
{
    fixed_t position = middle + (top - (scene.viewport->height >> 1)) * step;

    return (drawvars_t) { source, colormap, scene.corner + top * PITCH + x, position, step, bottom - top + 1 };
}

// The first row of pixels that is not above a row of texels.
static inline int row_of(int texel, fixed_t middle, fixed_t scale)
{
    fixed_t top = (scene.viewport->height >> 1 << FRACBITS) - FixedMul(middle, scale);

    return (top + scale * texel + FRACUNIT - 1) >> FRACBITS;
}

// The last row of pixels that is above it.
static inline int row_above(int texel, fixed_t middle, fixed_t scale)
{
    fixed_t top = (scene.viewport->height >> 1 << FRACBITS) - FixedMul(middle, scale);

    return (top + scale * texel - 1) >> FRACBITS;
}

static APART void note_column(const drawvars_t *column, int label)
{
    int64_t distance = (int64_t) (uint32_t) column->step * (scene.viewport->screen_width / 2) + FRACUNIT / 2;

    for (int row = 0; row < column->count; row++)
        note(column->pixel - I_VideoBuffer + row * SCREENWIDTH, distance, label);
}

// Where a sprite's origin is: how far from the centre, the columns in a unit, and the units in a column.
typedef struct
{
    fixed_t aside, scale, step;
} spot_t;

// False if it is behind the eye, or far to one side.
static inline boolean locate(const mobj_t *thing, spot_t *spot)
{
    fixed_t x = thing->x - scene.x, y = thing->y - scene.y;
    fixed_t ahead = FixedMul(x, scene.cosine) + FixedMul(y, scene.sine);

    spot->aside = FixedMul(x, scene.sine) - FixedMul(y, scene.cosine);
    if (ahead < NEAREST || magnitude(spot->aside) > ahead * 4)
        return false;
    spot->scale = FixedDiv(scene.viewport->width / 2 << FRACBITS, ahead);
    spot->step = FixedDiv(FRACUNIT, spot->scale);
    return true;
}

static inline spot_t locate_weapon(fixed_t aside)
{
    int width = scene.viewport->width;

    return (spot_t) { aside, FRACUNIT * width / SCREENWIDTH, FRACUNIT * SCREENWIDTH / width };
}

// The weapon's row that is at the height of the eye.
static inline fixed_t weapon_middle(void)
{
    return SCREENHEIGHT / 2 * FRACUNIT + FRACUNIT / 2;
}

// Sets a sprite's columns and scale, and its picture's position and step as if it were not flipped. `origin` is
// how many of its columns lie to the left of the spot.
static inline void spread(struct vissprite *sprite, spot_t spot, int origin)
{
    const viewport_t *viewport = scene.viewport;
    fixed_t centre = viewport->width / 2 << FRACBITS, left = spot.aside - origin * FRACUNIT;
    int first = (centre + FixedMul(left, spot.scale)) >> FRACBITS;
    int limit = (centre + FixedMul(left + sprite->picture->width * FRACUNIT, spot.scale)) >> FRACBITS;

    sprite->first = max(first, 0);
    sprite->last = min(limit, viewport->width) - 1;
    sprite->scale = spot.scale << viewport->low;
    sprite->step = spot.step;
    sprite->position = spot.step * (sprite->first - first);
}

static inline fixed_t row_step_of(const struct vissprite *sprite)
{
    return magnitude(sprite->step) >> scene.viewport->low;
}
