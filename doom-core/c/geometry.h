// Rewritten from id Software's renderer (r_main.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// Angles and sides. The simulation and the renderer both use these, so they must match vanilla to the bit, overflow included.

#ifndef GEOMETRY_H
#define GEOMETRY_H

#include "numbers.h"
#include "r_local.h"

// The direction of a vector. It does not branch on the octant, which no predictor could guess.
static inline angle_t bearing_of(fixed_t x, fixed_t y)
{
    // Where each octant starts; in half of them the angle runs backwards, as the complement of its arctangent.
    static const angle_t starts[8] = { 0, ANG90, 1, ANG270, ANG180, ANG90, ANG180, ANG270 };
    int across = magnitude(x), along = magnitude(y);
    unsigned octant = (x < 0) << 2 | (y < 0) << 1 | (across <= along);
    unsigned rise = min(across, along), run = max(across, along);

    if (run < 512)
        return (x | y) == 0 ? 0 : starts[octant] + (tantoangle[SLOPERANGE] ^ -(0x96u >> octant & 1));
    unsigned slope = (rise << 3) / (run >> 8);

    return starts[octant] + (tantoangle[slope < SLOPERANGE ? slope : SLOPERANGE] ^ -(0x96u >> octant & 1));
}

// 1 if a point is behind the line through `line_x`, `line_y` in the direction `dx`, `dy`.
static inline int is_behind(fixed_t x, fixed_t y, fixed_t line_x, fixed_t line_y, fixed_t dx, fixed_t dy)
{
    int if_upright = x <= line_x ? dy > 0 : dy < 0;
    int if_level = y <= line_y ? dx < 0 : dx > 0;

    x -= line_x;
    y -= line_y;
    int by_signs = (dy ^ x) < 0;
    int by_products = FixedMul(y, dx >> FRACBITS) >= FixedMul(dy >> FRACBITS, x);
    int if_sloping = (dy ^ dx ^ x ^ y) < 0 ? by_signs : by_products;

    return !dx ? if_upright : !dy ? if_level : if_sloping;
}

static inline int side_of(fixed_t x, fixed_t y, const node_t *node)
{
    return is_behind(x, y, node->x, node->y, node->dx, node->dy);
}

static inline fixed_t sine_of(angle_t angle) { return finesine[angle >> ANGLETOFINESHIFT]; }
static inline fixed_t cosine_of(angle_t angle) { return finesine[(angle >> ANGLETOFINESHIFT) + FINEANGLES / 4]; }

#endif
