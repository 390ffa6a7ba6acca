// What the simulation asks of the renderer's geometry.

#include "geometry.h"

int validcount = 1;

angle_t R_PointToAngle2(fixed_t from_x, fixed_t from_y, fixed_t to_x, fixed_t to_y)
{
    return bearing_of(to_x - from_x, to_y - from_y);
}

subsector_t *R_PointInSubsector(fixed_t x, fixed_t y)
{
    int at = numnodes ? numnodes - 1 : NF_SUBSECTOR;

    while (!(at & NF_SUBSECTOR))
        at = nodes[at].children[side_of(x, y, &nodes[at])];
    return &subsectors[at & ~NF_SUBSECTOR];
}
