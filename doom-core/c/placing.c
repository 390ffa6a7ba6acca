// What a new game must know before it puts a thing where the map has none.

#include "render/render.h"

// Every point has a subsector. One in the void between the rooms lies behind one of that subsector's walls.
int ed_is_in_map(fixed_t x, fixed_t y)
{
    const subsector_t *subsector = R_PointInSubsector(x, y);

    for (int i = 0; i < subsector->numlines; i++)
    {
        const line_t *line = segs[subsector->firstline + i].linedef;
        // In whole units, as a line's ends are, so that nothing overflows.
        int64_t from_x = line->v1->x >> FRACBITS, from_y = line->v1->y >> FRACBITS;
        int64_t dx = (line->v2->x >> FRACBITS) - from_x, dy = (line->v2->y >> FRACBITS) - from_y;

        if (!line->backsector && ((y >> FRACBITS) - from_y) * dx > ((x >> FRACBITS) - from_x) * dy)
            return false;
    }
    return true;
}

// False if the game data lacks this frame's picture, or has only a blank in its place.
int ed_has_picture(const state_t *state)
{
    unsigned sprite = state->sprite;
    int frame = state->frame & FF_FRAMEMASK;

    return sprite < numsprites && frame < sprites[sprite].numframes
        && ed_art.sprites[sprites[sprite].spriteframes[frame].lump[0]].width > 1;
}
