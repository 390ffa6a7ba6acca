// The order of levels, their endings and their bosses, where UMAPINFO has changed them.
//
// All of it follows from the map and the exit that was taken, so none of it is in the state.

#include "doomstat.h"
#include "f_finale.h"
#include "p_local.h"

extern boolean secretexit;

static const ed_level_t *level_table;
static int level_count;

void ed_set_levels(const ed_level_t *levels, int count)
{
    level_table = levels;
    level_count = count;
}

const ed_level_t *ed_level_at(int episode, int map)
{
    static const ed_level_t none;

    for (int i = 0; i < level_count; i++)
        if (level_table[i].episode == episode && level_table[i].map == map)
            return &level_table[i];
    return &none;
}

const ed_level_t *ed_level(void)
{
    return ed_level_at(gameepisode, gamemap);
}

int ed_next_episode(void)
{
    return ed_level()->next_episodes[!!secretexit] ?: gameepisode;
}

static int own_next_map(void)
{
    return ed_level()->next_maps[!!secretexit] ?: ed_complevel ? ed_level()->following_map : 0;
}

int ed_leads_on(void)
{
    return own_next_map() != 0;
}

int ed_next_map(void)
{
    return own_next_map() ?: wminfo.next + 1;
}

int ed_ending(void)
{
    const ed_level_t *level = ed_level();
    boolean leads_on = ed_leads_on();

    if (level->ending != ED_AS_VANILLA)
        return secretexit && leads_on ? ED_NEVER_ENDS : level->ending;
    return gamemap == (gamemode == commercial ? 30 : 8) && !leads_on ? ED_AS_VANILLA : ED_NEVER_ENDS;
}

int ed_ends_without_intermission(void)
{
    if (ed_ending() == ED_AS_VANILLA && gamemode != commercial)
        return true;
    return ed_ending() != ED_NEVER_ENDS && ed_level()->skips_intermission;
}

// The later rules have par times, from the BFG Edition, where vanilla reads past its tables.
static int usual_later_par(void)
{
    static const short of_episode_4[] = { 165, 255, 135, 150, 180, 390, 135, 360, 180 };

    if (gamemode == commercial)
        return gamemap == 33 ? 30 : 0;
    return gameepisode == 4 && gamemap <= 9 ? of_episode_4[gamemap - 1] : 0;
}

void ed_plan_intermission(void)
{
    wminfo.next = ed_next_map() - 1;
    if (ed_complevel && usual_later_par())
        wminfo.partime = TICRATE * usual_later_par();
    if (ed_level()->par_seconds)
        wminfo.partime = TICRATE * ed_level()->par_seconds;
}

// Starts the finale after an intermission if there is to be one. False if vanilla is to decide that.
int ed_tell_story(void)
{
    const char *story = ed_level()->stories[!!secretexit];
    // Under the later rules an episode's own text follows its eighth map even if the game goes on.
    boolean has_usual_story = ed_complevel && gamemode != commercial && gamemap == 8 && !story;

    if (ed_ending() == ED_NEVER_ENDS && !(story && *story) && !has_usual_story)
        return story != NULL;
    F_StartFinale();
    return true;
}

// The engine's specials want a line and a player. As in other ports, the map's first line stands in.
static void set_off(int special, int tag, mobj_t *player)
{
    short own_special = lines->special, own_tag = lines->tag;

    ed_line_changes(lines);
    lines->special = special;
    lines->tag = tag;
    // Each knows only its own specials.
    P_UseSpecialLine(player, lines, 0);
    P_CrossSpecialLine(0, 0, player);
    lines->special = own_special;
    lines->tag = own_tag;
}

// False if vanilla is to decide what follows.
int ed_boss_died(mobj_t *boss)
{
    const ed_level_t *level = ed_level();
    mobj_t *survivor = NULL;

    if (!level->has_boss_actions)
        return false;
    for (int i = 0; i < MAXPLAYERS; i++)
        if (playeringame[i] && players[i].health > 0 && players[i].mo)
            survivor = players[i].mo;
    for (thinker_t *thinker = thinkercap.next; thinker != &thinkercap && ed_spend(1); thinker = thinker->next)
    {
        mobj_t *other = (mobj_t *) thinker;

        if (thinker->function.acp1 == (actionf_p1) P_MobjThinker && other != boss && other->type == boss->type
            && other->health > 0)
            return true;
    }
    for (int i = 0; survivor && i < ED_BOSS_ACTIONS; i++)
        if (level->boss_actions[i][0] == boss->type && level->boss_actions[i][1])
            set_off(level->boss_actions[i][1], level->boss_actions[i][2], survivor);
    return true;
}
