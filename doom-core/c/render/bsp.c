// Rewritten from id Software's renderer (r_bsp.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// Visits what is in view, nearest first, and hands each wall's uncovered stretches to segs.c.

#include "render.h"
#include "m_bbox.h"

// The first column from `x` that is closed, or open if `flip` is all ones. `limit` if none is before it.
static inline int next_column(int x, int limit, uint64_t flip)
{
    for (; x < limit; x = (x | 63) + 1)
    {
        uint64_t found = (ed_frame.solidcols[x >> 6] ^ flip) >> (x & 63);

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
        ed_frame.solidcols[x >> 6] |= UINT64_MAX >> (64 - min(limit - x, 64)) << (x & 63);
}

static inline angle_t bearing_to(fixed_t x, fixed_t y)
{
    return bearing_of(x - ed_frame.x, y - ed_frame.y);
}

typedef struct
{
    int first, limit;
} columns_t;

// The open columns between two bearings less than half a turn apart, from the first of them.
static inline columns_t open_between(angle_t left, angle_t right)
{
    const viewport_t *viewport = ed_frame.viewport;
    angle_t field = 2 * viewport->clipangle, spread = left - right;
    // Each is measured from the far edge of the view.
    angle_t to_left = left - ed_frame.angle + viewport->clipangle;
    angle_t to_right = viewport->clipangle - (right - ed_frame.angle);

    if (((to_left > field) & (to_left - field >= spread)) | ((to_right > field) & (to_right - field >= spread)))
        return (columns_t) { 0, 0 };
    to_left = to_left < field ? to_left : field;
    to_right = to_right < field ? to_right : field;
    int first = viewport->viewangletox[(ANG90 + to_left - viewport->clipangle) >> ANGLETOFINESHIFT];
    int limit = viewport->viewangletox[(ANG90 + viewport->clipangle - to_right) >> ANGLETOFINESHIFT];

    return (columns_t) { next_open(first, limit), limit };
}

// A line between two sectors that look the same is only a trigger.
static boolean shows_nothing(const seg_t *seg, const sector_t *front, const sector_t *back)
{
    return back->floorheight == front->floorheight && back->ceilingheight == front->ceilingheight
        && back->floorpic == front->floorpic && back->ceilingpic == front->ceilingpic
        && back->lightlevel == front->lightlevel && !seg->sidedef->midtexture;
}

static inline void add_line(const seg_t *seg)
{
    angle_t left = bearing_to(seg->v1->x, seg->v1->y), right = bearing_to(seg->v2->x, seg->v2->y);

    if (left - right >= ANG180)
        return;
    columns_t open = open_between(left, right);

    if (open.first >= open.limit)
        return;
    const sector_t *front = ed_frame.sector, *back = seg->backsector;
    boolean solid = !back || back->ceilingheight <= front->floorheight || back->floorheight >= front->ceilingheight;

    if (!solid && shows_nothing(seg, front, back))
        return;
    if (ed_frame.seen)
    {
        size_t line = seg->linedef - lines;

        ed_frame.seen[line / 8] |= 1 << line % 8;
    }
    else
    {
        for (int x = open.first, end; x < open.limit; x = next_open(end, open.limit))
            ed_store_wall_range(seg, left, x, (end = next_closed(x, open.limit)) - 1);
    }
    if (solid)
        close_columns(open.first, open.limit);
}

static void visit_subsector(const subsector_t *subsector)
{
    sector_t *sector = subsector->sector;
    const seg_t *seg = &segs[(unsigned short) subsector->firstline];

    ed_frame.sector = sector;
    if (!ed_frame.seen && has_room())
    {
        boolean sees_ceiling = sector->ceilingheight > ed_frame.z || sector->ceilingpic == skyflatnum;

        ed_frame.floor = ed_frame.ceiling = NULL;
        if (sector->floorheight < ed_frame.z)
            ed_frame.floor = ed_find_plane(sector->floorheight, sector->floorpic, sector->lightlevel);
        if (sees_ceiling)
            ed_frame.ceiling = ed_find_plane(sector->ceilingheight, sector->ceilingpic, sector->lightlevel);
        if (sector->validcount != validcount)
            ed_add_sprites(sector);
    }
    for (int left = (unsigned short) subsector->numlines; left > 0; left--)
        add_line(seg++);
}

static boolean check_bbox(const fixed_t box[4])
{
    // -1, 0 or 1: whether the eye is before, within or past the box, going east and going south.
    int east = ed_frame.x <= box[BOXLEFT] ? -1 : ed_frame.x >= box[BOXRIGHT];
    int south = ed_frame.y >= box[BOXTOP] ? -1 : ed_frame.y <= box[BOXBOTTOM];

    if (!(east | south))
        return true;
    // The corners that bound its outline. From straight ahead of a side, both are on that side.
    int left_x = south ? south < 0 : east > 0, right_x = south ? south > 0 : east > 0;
    int left_y = east ? east > 0 : south > 0, right_y = east ? east < 0 : south > 0;
    angle_t left = bearing_to(box[BOXLEFT + left_x], box[BOXTOP + left_y]);
    angle_t right = bearing_to(box[BOXLEFT + right_x], box[BOXTOP + right_y]);

    if (left - right >= ANG180)
        return true;
    columns_t open = open_between(left, right);

    return open.first < open.limit;
}

// It keeps a stack of its own, since a map's tree may be as deep as it has nodes.
void ed_render_bsp(void)
{
    uint16_t *const bottom = ed_frame.pending + arrlen(ed_frame.pending);
    uint16_t *pending = bottom;
    int at = numnodes ? numnodes - 1 : NF_SUBSECTOR;

    memset(ed_frame.solidcols, 0, sizeof ed_frame.solidcols);
    for (;;)
    {
        while (!(at & NF_SUBSECTOR))
        {
            int near = side_of(ed_frame.x, ed_frame.y, &nodes[at]);

            *--pending = at << 1 | !near;
            at = nodes[at].children[near];
        }
        visit_subsector(&subsectors[at & ~NF_SUBSECTOR]);
        while (pending < bottom && !check_bbox(nodes[*pending >> 1].bbox[*pending & 1]))
            pending++;
        if (pending == bottom)
            return;
        at = nodes[*pending >> 1].children[*pending & 1];
        pending++;
    }
}
