// Spreads a noise from sector to sector. The engine does so by recursion, which on a large map is deeper than
// a host's stack. This keeps its order, as the last line looked at leaves `opentop` and `openbottom` behind.

#include "doomstat.h"
#include "p_local.h"
#include "z_zone.h"

extern mobj_t *soundtarget;

static struct visit
{
    sector_t *sector;
    int lines_done;
} *noise_path;

// A sector is entered again only once it has been left, so no path is longer than the map has sectors.
void ed_reserve_noise(int most_sectors)
{
    noise_path = Z_Malloc(most_sectors * sizeof *noise_path, PU_STATIC, NULL);
}

// `crossed` is 1, or 2 if the noise has passed a line that blocks sound. It cannot pass a second.
static boolean enter(sector_t *sector, int crossed)
{
    if (crossed > 2 || (sector->validcount == validcount && sector->soundtraversed <= crossed))
        return false;
    sector->validcount = validcount;
    sector->soundtraversed = crossed;
    sector->soundtarget = soundtarget;
    return ed_spend(2 * sector->linecount);
}

void P_RecursiveSound(sector_t *source, int blocks)
{
    int depth = 0;

    if (enter(source, blocks + 1))
        noise_path[depth++] = (struct visit) { source };
    while (depth > 0)
    {
        struct visit *here = &noise_path[depth - 1];

        if (here->lines_done == here->sector->linecount)
        {
            depth--;
            continue;
        }
        line_t *line = here->sector->lines[here->lines_done++];

        if (!(line->flags & ML_TWOSIDED))
            continue;
        P_LineOpening(line);
        if (openrange <= 0)
            continue;
        boolean is_front = sides[line->sidenum[0]].sector == here->sector;
        sector_t *beyond = sides[line->sidenum[is_front]].sector;

        if (enter(beyond, here->sector->soundtraversed + !!(line->flags & ML_SOUNDBLOCK)) && depth < numsectors)
            noise_path[depth++] = (struct visit) { beyond };
    }
}
