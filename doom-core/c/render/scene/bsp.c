// Rewritten from id Software's renderer (r_bsp.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// Visits what is in view, nearest first, and hands each wall's uncovered stretches to segs.c.

#include "m_bbox.h"

#define BOOM_COMPLEVEL 9

// The first column from `x` that is closed, or open if `flip` is all ones. `limit` if none is before it.
static inline int next_column(int x, int limit, uint64_t flip)
{
    for (; x < limit; x = (x | 63) + 1)
    {
        uint64_t found = (scene.solidcols[x >> 6] ^ flip) >> (x & 63);

        if (found)
            return min(x + __builtin_ctzll(found), limit);
    }
    return limit;
}

static inline int next_open(int x, int limit) { return next_column(x, limit, -1); }
static inline int next_closed(int x, int limit) { return next_column(x, limit, 0); }

static void close_columns(int x, int limit)
{
    for (; x < limit; x = (x | 63) + 1)
        scene.solidcols[x >> 6] |= UINT64_MAX >> (64 - min(limit - x, 64)) << (x & 63);
}

// A line between two sectors that look the same is only a trigger.
static boolean shows_nothing(const seg_t *seg, const sector_t *front, const sector_t *back)
{
    return back->floorheight == front->floorheight && back->ceilingheight == front->ceilingheight
        && back->floorpic == front->floorpic && back->ceilingpic == front->ceilingpic
        && back->lightlevel == front->lightlevel && !seg->sidedef->midtexture;
}

// `guise` is that of the subsector, or NULL by vanilla's rules.
static INLINE void add_line(const seg_t *seg, const guise_t *guise)
{
    columns_t open = columns_of_seg(seg);

    open.first = next_open(open.first, open.limit);
    if (open.first >= open.limit)
        return;
    const sector_t *front = scene.sector, *back = seg->backsector;
    guise_t beyond;
    seams_t seams = 0;

    fetch(seg->sidedef);
    fetch(&seg->linedef->flags);
    if (guise && back)
    {
        disguise(&beyond, back, true);
        back = &beyond.sector;
        seams = seams_between(guise, &beyond);
    }
    boolean solid = !back || back->ceilingheight <= front->floorheight || back->floorheight >= front->ceilingheight;

    if (!solid && !seams && shows_nothing(seg, front, back))
        return;
    seams |= guise ? false_planes_of(guise) : 0;
    if (scene.seen)
    {
        size_t line = seg->linedef - lines;

        scene.seen[line / 8] |= 1 << line % 8;
    }
    else
    {
        for (int x = open.first, end; x < open.limit; x = next_open(end, open.limit))
            store_wall_range(seg, back, seams, x, (end = next_closed(x, open.limit)) - 1);
    }
    if (solid)
        close_columns(open.first, open.limit);
}

// A sky is never shaded, so in place of a light its visplane holds which sky it is.
static inline short light_of(const sector_t *sector, int flat, int light)
{
    return flat == skyflatnum ? sector->sky : light;
}

static INLINE struct visplane *plane_of(const sector_t *sector, const guise_t *guise, int plane)
{
    int flat = plane == FLOOR ? sector->floorpic : sector->ceilingpic;

    return find_plane(plane == FLOOR ? sector->floorheight : sector->ceilingheight, flat,
                      light_of(sector, flat, guise ? guise->lights[plane] : sector->lightlevel),
                      guise ? guise->offsets[plane] : NULL);
}

// It is compiled twice, so that with no `guise` nothing of the later rules is left in it.
static INLINE void visit_subsector(const subsector_t *subsector, const guise_t *guise)
{
    sector_t *real = subsector->sector;
    const sector_t *sector = scene.sector = guise ? &guise->sector : real, *control = guise ? guise->control : NULL;
    const seg_t *seg = &segs[subsector->firstline];

    if (!scene.seen && has_room())
    {
        boolean sees_floor = sector->floorheight < scene.z || (control && control->ceilingpic == skyflatnum);
        boolean sees_ceiling = sector->ceilingheight > scene.z || sector->ceilingpic == skyflatnum
                            || (control && control->floorpic == skyflatnum);

        scene.floor = sees_floor ? plane_of(sector, guise, FLOOR) : NULL;
        scene.ceiling = sees_ceiling ? plane_of(sector, guise, CEILING) : NULL;
        // From MBF on, things are lit by the floor and the ceiling.
        if (real->validcount != validcount)
            add_sprites(real, guise && ed_complevel > BOOM_COMPLEVEL ? mean_light_of(guise) : real->lightlevel, control);
    }
    for (int left = subsector->numlines; left > 0; left--)
        add_line(seg++, guise);
}

static APART void visit_later_subsector(const subsector_t *subsector)
{
    guise_t guise;

    disguise(&guise, subsector->sector, false);
    visit_subsector(subsector, &guise);
}

static boolean check_bbox(const fixed_t bounds[4])
{
    const fixed_t box[4] = {
        [BOXTOP] = bounds[BOXTOP] + BOX_MARGIN, [BOXBOTTOM] = bounds[BOXBOTTOM] - BOX_MARGIN,
        [BOXLEFT] = bounds[BOXLEFT] - BOX_MARGIN, [BOXRIGHT] = bounds[BOXRIGHT] + BOX_MARGIN,
    };
    // -1, 0 or 1: whether the eye is before, within or past the box, going east and going south.
    int east = scene.x <= box[BOXLEFT] ? -1 : scene.x >= box[BOXRIGHT];
    int south = scene.y >= box[BOXTOP] ? -1 : scene.y <= box[BOXBOTTOM];

    if (!(east | south))
        return true;
    // The corners that bound its outline. From straight ahead of a side, both are on that side.
    boolean left_x = south ? south < 0 : east > 0, right_x = south ? south > 0 : east > 0;
    boolean left_y = east ? east > 0 : south > 0, right_y = east ? east < 0 : south > 0;
    vertex_t left = { left_x ? box[BOXRIGHT] : box[BOXLEFT], left_y ? box[BOXBOTTOM] : box[BOXTOP] };
    vertex_t right = { right_x ? box[BOXRIGHT] : box[BOXLEFT], right_y ? box[BOXBOTTOM] : box[BOXTOP] };
    columns_t columns;

    return !columns_between(left, right, &columns) || next_open(columns.first, columns.limit) < columns.limit;
}

// It keeps a stack of its own, which is cheaper than recursion.
static void render_bsp(void)
{
    int *const bottom = scene.pending + arrlen(scene.pending);
    int *pending = bottom;
    int at = numnodes ? numnodes - 1 : NF_SUBSECTOR;

    memset(scene.solidcols, 0, (scene.viewport->width + 63) / 64 * sizeof *scene.solidcols);
    for (;;)
    {
        while (!(at & NF_SUBSECTOR))
        {
            int near = side_of(scene.x, scene.y, &nodes[at]);

            *--pending = at << 1 | !near;
            at = nodes[at].children[near];
        }
        if (scene.is_later)
            visit_later_subsector(&subsectors[at & ~NF_SUBSECTOR]);
        else
            visit_subsector(&subsectors[at & ~NF_SUBSECTOR], NULL);
        while (pending < bottom && !check_bbox(nodes[*pending >> 1].bbox[*pending & 1]))
            pending++;
        if (pending == bottom)
            return;
        at = nodes[*pending >> 1].children[*pending & 1];
        pending++;
    }
}
