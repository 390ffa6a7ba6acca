// Calls a frame's action only on what it was written for, and only so deep.

#include "doomstat.h"
#include "i_system.h"
#include "m_random.h"
#include "p_local.h"

#define WEAPON_ACTIONS(X) \
    X(A_Light0) X(A_Light1) X(A_Light2) X(A_WeaponReady) X(A_Lower) X(A_Raise) X(A_Punch) X(A_ReFire) \
    X(A_FirePistol) X(A_FireShotgun) X(A_FireShotgun2) X(A_CheckReload) X(A_OpenShotgun2) \
    X(A_LoadShotgun2) X(A_CloseShotgun2) X(A_FireCGun) X(A_GunFlash) X(A_FireMissile) X(A_Saw) \
    X(A_FirePlasma) X(A_BFGsound) X(A_FireBFG)

#define DECLARE(action) void action(player_t *, pspdef_t *);
WEAPON_ACTIONS(DECLARE)

void A_Explode(mobj_t *thing);

// Only chains of blasts nest deeply in play, and those use no stack. The smallest of any host holds this many.
#define MAX_DEPTH 256

int ed_fuel;
int ed_action_depth;
int ed_brain_skips;
static byte acts_on_weapon[NUMSTATES];

// To be called once the patches are in.
void ed_class_actions(void)
{
#define MATCHES(function) || states[i].action.acp2 == (actionf_p2) function
    for (int i = 0; i < NUMSTATES; i++)
        acts_on_weapon[i] = false WEAPON_ACTIONS(MATCHES);
}

static boolean enter_action(void)
{
    if (ed_action_depth == MAX_DEPTH)
        I_Error("frames' actions call each other without end");
    if (!ed_spend(ED_ACTION_COST))
        return false;
    ed_action_depth++;
    return true;
}

// True if the action is left for later, and with it the frames that follow.
int ed_thing_action(void *state, mobj_t *thing)
{
    state_t *frame = state;

    if (frame->action.acp1 == (actionf_p1) A_Explode && ed_postpone_blast(frame))
        return true;
    if (!acts_on_weapon[frame - states] && enter_action())
    {
        frame->action.acp1(thing);
        ed_action_depth--;
    }
    return false;
}

void ed_weapon_action(void *state, player_t *player, void *weapon)
{
    state_t *frame = state;

    if (acts_on_weapon[frame - states] && enter_action())
    {
        frame->action.acp2(player, weapon);
        ed_action_depth--;
    }
}

int ed_random_spread(void)
{
    int first = P_Random();

    return first - P_Random();
}

// What an action reads when its target is missing: a thing at the origin, as DOS memory would give.
mobj_t *P_SubstNullMobj(mobj_t *thing)
{
    static mobj_t nothing;

    if (thing)
        return thing;
    nothing = (mobj_t) { .subsector = subsectors };
    return &nothing;
}
