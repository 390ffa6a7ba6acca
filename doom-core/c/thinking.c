// Runs the thinkers. Most are things that stand still in the middle of a frame, and those need no call.

#include "doomstat.h"
#include "p_local.h"

// Counts a tic off a thing's frame, if P_MobjThinker would do no more than that.
static inline boolean only_waits(thinker_t *thinker)
{
    mobj_t *thing = (mobj_t *) thinker;

    if (thinker->function.acp1 != (actionf_p1) P_MobjThinker || thing->tics == 1)
        return false;
    if (thing->momx | thing->momy | thing->momz | (thing->flags & MF_SKULLFLY) | (thing->z ^ thing->floorz)
        | (respawnmonsters & (thing->tics == -1)))
        return false;
    thing->tics -= thing->tics != -1;
    return true;
}

#include "p_tick.c"
