// Rewritten from id Software's renderer (r_main.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// What the simulation needs of geometry: angles, and finding a point's subsector.

#include "geometry.h"
#include "shortcuts.h"
#include "z_zone.h"

int validcount = 1;

angle_t R_PointToAngle2(fixed_t from_x, fixed_t from_y, fixed_t to_x, fixed_t to_y)
{
    return bearing_of(to_x - from_x, to_y - from_y);
}

// A grid over the map, and for each cell the deepest part of the tree that holds all of it. Every move of
// every thing searches the tree, and from there it has two or three nodes to go instead of fifteen.
typedef struct shortcuts_s
{
    fixed_t left, bottom;
    unsigned shift, columns, rows;
    int starts[];
} shortcuts_t;

#define MOST_CELLS 8192

// Of the map in use.
const shortcuts_t *ed_shortcuts;

static int root(void)
{
    return numnodes ? numnodes - 1 : NF_SUBSECTOR;
}

// The side that a whole square is on, or -1 if its line is near enough for rounding or overflow to matter.
static int side_of_square(int64_t left, int64_t bottom, int64_t size, const node_t *node)
{
    int behind = 0;

    for (int corner = 0; corner < 4; corner++)
    {
        int64_t x = left + corner % 2 * size - node->x, y = bottom + corner / 2 * size - node->y;
        int64_t cross = y * (node->dx >> FRACBITS) - x * (node->dy >> FRACBITS);

        if (x != (fixed_t) x || y != (fixed_t) y || (cross > -2 * FRACUNIT && cross < 2 * FRACUNIT))
            return -1;
        behind += cross > 0;
    }
    return behind % 4 ? -1 : behind / 4;
}

void ed_bake_shortcuts(void)
{
    fixed_t left = INT_MAX, bottom = INT_MAX, right = INT_MIN, top = INT_MIN;
    unsigned shift = FRACBITS + 5, columns, rows;

    for (const vertex_t *vertex = vertexes; vertex < vertexes + numvertexes; vertex++)
    {
        left = min(left, vertex->x), right = max(right, vertex->x);
        bottom = min(bottom, vertex->y), top = max(top, vertex->y);
    }
    do
    {
        shift++;
        columns = ((unsigned) (right - left) >> shift) + 1;
        rows = ((unsigned) (top - bottom) >> shift) + 1;
    } while (columns * rows > MOST_CELLS);

    shortcuts_t *grid = Z_Malloc(sizeof *grid + columns * rows * sizeof *grid->starts, PU_STATIC, NULL);
    int64_t size = 1 << shift;

    *grid = (shortcuts_t) { left, bottom, shift, columns, rows };
    for (unsigned cell = 0; cell < columns * rows; cell++)
    {
        int64_t x = left + cell % columns * size, y = bottom + cell / columns * size;
        // A cell at the edge of the coordinates also holds points that have wrapped round.
        boolean wraps = x + size > INT_MAX || y + size > INT_MAX;
        int at = root();

        for (int side; !wraps && !(at & NF_SUBSECTOR) && (side = side_of_square(x, y, size, &nodes[at])) >= 0;)
            at = nodes[at].children[side];
        grid->starts[cell] = at;
    }
    ed_shortcuts = grid;
}

subsector_t *R_PointInSubsector(fixed_t x, fixed_t y)
{
    const shortcuts_t *grid = ed_shortcuts;
    unsigned column = (unsigned) (x - grid->left) >> grid->shift, row = (unsigned) (y - grid->bottom) >> grid->shift;
    int at = column < grid->columns && row < grid->rows ? grid->starts[row * grid->columns + column] : root();

    while (!(at & NF_SUBSECTOR))
        at = nodes[at].children[side_of(x, y, &nodes[at])];
    return &subsectors[at & ~NF_SUBSECTOR];
}
