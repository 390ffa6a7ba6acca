// Blasts that set each other off, in vanilla's order but with a stack of their own.
//
// A patch can give a thing A_Explode in the first frame of its pain or death. In vanilla its blast then runs inside
// the one that hurt it, and a field of such things nests deeper than any host's stack allows. Here the inner blast is
// only noted, the calls that led to it return, and what they had left to do is done once that blast is over.

#include "doomstat.h"
#include "i_system.h"
#include "p_local.h"

// Twice the things that a game may hold. A chain that is longer has things that are hurt again and again.
#define LONGEST_CHAIN 32768
#define EXPLODE_DAMAGE 128

typedef struct
{
    // The blocks that it covers, and the one that it has come to.
    short left, right, top, x, y;
    // How many actions had been entered when the first of its chain began.
    short action_depth;
    mobj_t *victim;
    // The victim's frame whose blast comes next or is under way, and what is to follow that frame.
    const state_t *frame;
    ed_sequel_t *sequel;
    mobj_t *source;
} blast_t;

extern mobj_t *bombspot, *bombsource;
extern int bombdamage, ed_action_depth;
boolean PIT_RadiusAttack(mobj_t *thing);

static blast_t blasts[LONGEST_CHAIN];
static int blast_count;

// The blast that is hurting a thing just now, unless an action has been entered since.
static blast_t *direct_cause(void)
{
    return blast_count && blasts[blast_count - 1].action_depth == ed_action_depth ? &blasts[blast_count - 1] : NULL;
}

int ed_postpone_blast(const void *frame)
{
    blast_t *cause = direct_cause();

    if (cause)
        cause->frame = frame;
    return cause != NULL;
}

void ed_then(ed_sequel_t *sequel, mobj_t *victim, mobj_t *source)
{
    blast_t *cause = direct_cause();

    if (cause && cause->frame)
        cause->sequel = sequel, cause->source = source;
    else
        sequel(victim, source);
}

static void begin(mobj_t *spot, mobj_t *source, int damage)
{
    // MAXRADIUS is in fixed point already, and is shifted out.
    fixed_t reach = (damage + MAXRADIUS) << FRACBITS, x = spot->x - bmaporgx, y = spot->y - bmaporgy;
    int left = (x - reach) >> MAPBLOCKSHIFT, right = (x + reach) >> MAPBLOCKSHIFT;

    if (blast_count == LONGEST_CHAIN)
    {
        I_Error("blasts set each other off without end");
        return;
    }
    blasts[blast_count++] = (blast_t) {
        left, right, (y + reach) >> MAPBLOCKSHIFT, left - 1, (y - reach) >> MAPBLOCKSHIFT, ed_action_depth,
    };
    // As in vanilla, the outer blast goes on with the inner one's values.
    bombspot = spot;
    bombsource = source;
    bombdamage = damage;
}

static mobj_t *first_in_block(int x, int y)
{
    boolean is_in_map = x >= 0 && y >= 0 && x < bmapwidth && y < bmapheight;

    return is_in_map && (unsigned) (y * bmapwidth + x) < (unsigned) ed_block_count ? blocklinks[y * bmapwidth + x] : NULL;
}

// False once all its blocks are done.
static boolean find_next_victim(blast_t *blast)
{
    mobj_t *next = blast->victim ? blast->victim->bnext : NULL;

    while (!next)
    {
        if (++blast->x > blast->right)
            blast->x = blast->left, blast->y++;
        if (blast->y > blast->top || blast->x > blast->right)
            return false;
        next = first_in_block(blast->x, blast->y);
    }
    blast->victim = next;
    return ed_spend(1);
}

void P_RadiusAttack(mobj_t *spot, mobj_t *source, int damage)
{
    int outer_count = blast_count;

    begin(spot, source, damage);
    while (blast_count > outer_count)
    {
        blast_t *blast = &blasts[blast_count - 1];
        const state_t *frame = blast->frame;
        ed_sequel_t *sequel = blast->sequel;

        blast->frame = NULL;
        if (frame)
        {
            if (!blast->victim->tics && ed_spend(ED_INSTANT_FRAME_COST))
                P_SetMobjState(blast->victim, frame->nextstate);
        }
        else if (sequel)
        {
            blast->sequel = NULL;
            sequel(blast->victim, blast->source);
        }
        else if (find_next_victim(blast))
            PIT_RadiusAttack(blast->victim);
        else
            blast_count--;
        if (blast->frame && ed_spend(ED_ACTION_COST))
            begin(blast->victim, blast->victim->target, EXPLODE_DAMAGE);
    }
}
