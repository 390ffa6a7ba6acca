// The screens between levels.

// A state has seven bits for a map's number, and the map after the last is named too.
static void *level_names[128];

#include "numbers.h"
#include "wi_stuff.c"

// These two outlive the screen: a secret exit that leads nowhere keeps the last `next`.
const ed_variable_t ed_lasting_intermission_variables[] = {
    ED_ONE(wminfo.next, 0, 0, arrlen(level_names) - 1),
    ED_ONE(dofrags, 0, ED_BOOLEAN),
    ED_END,
};

#define ANIMATIONS(array) ED_EACH(array, ctr, -1, -1, 2), ED_EACH(array, nexttic, 0, ED_ANY)

const ed_variable_t ed_intermission_variables[] = {
    ED_ONE(wminfo.epsd, 0, 0, 8),
    ED_ONE(wminfo.last, 0, 0, arrlen(level_names) - 1),
    ED_ONE(wminfo.didsecret, 0, ED_BOOLEAN),
    ED_ONE(wminfo.maxkills, 1, 1, INT_MAX),
    ED_ONE(wminfo.maxitems, 1, 1, INT_MAX),
    ED_ONE(wminfo.maxsecret, 1, 1, INT_MAX),
    ED_ONE(wminfo.partime, 0, ED_ANY),
    ED_EACH(wminfo.plyr, skills, 0, ED_ANY),
    ED_EACH(wminfo.plyr, sitems, 0, ED_ANY),
    ED_EACH(wminfo.plyr, ssecret, 0, ED_ANY),
    ED_EACH(wminfo.plyr, stime, 0, ED_ANY),
    ED_EACH(wminfo.plyr, frags[0], 0, ED_ANY),
    ED_EACH(wminfo.plyr, frags[1], 0, ED_ANY),
    ED_EACH(wminfo.plyr, frags[2], 0, ED_ANY),
    ED_EACH(wminfo.plyr, frags[3], 0, ED_ANY),
    ED_ONE(state, StatCount, NoState, ShowNextLoc),
    ED_ONE(acceleratestage, 0, ED_BOOLEAN),
    ED_ONE(snl_pointeron, 0, ED_BOOLEAN),
    ED_ONE(sp_state, 0, ED_ANY),
    ED_ONE(ng_state, 0, ED_ANY),
    ED_ONE(dm_state, 0, ED_ANY),
    ED_ONE(bcnt, 0, ED_ANY),
    ED_ONE(cnt, 0, ED_ANY),
    ED_ONE(cnt_time, 0, ED_ANY),
    ED_ONE(cnt_par, 0, ED_ANY),
    ED_ONE(cnt_pause, 0, ED_ANY),
    ED_ALL(cnt_kills, [0], 0, ED_ANY),
    ED_ALL(cnt_items, [0], 0, ED_ANY),
    ED_ALL(cnt_secret, [0], 0, ED_ANY),
    ED_ALL(cnt_frags, [0], 0, ED_ANY),
    ED_ALL(dm_frags, [0][0], 0, ED_ANY),
    ED_ALL(dm_totals, [0], 0, ED_ANY),
    ANIMATIONS(epsd0animinfo),
    ANIMATIONS(epsd1animinfo),
    ANIMATIONS(epsd2animinfo),
    ED_END,
};

// Readies restored variables for use.
void ed_intermission_resume(void)
{
    wbs = &wminfo;
    plrs = wminfo.plyr;
    me = 0;
}

// The later rules differ in how long the counts take, which matters as a press that comes before they end only ends them.
void ed_later_intermission_tic(int is_mbf, int game_seconds)
{
    boolean is_counting_time = sp_state == 8, counts_par = !ed_leads_on() || ed_level()->par_seconds;

    // A level with no secrets counts up to all of them.
    for (int i = 0; i < MAXPLAYERS && is_mbf && !totalsecret; i++)
        plrs[i].ssecret = wbs->maxsecret;
    // Where UMAPINFO leads on and gives no par time, vanilla's is only shown.
    if (is_counting_time && !counts_par)
        cnt_par = wbs->partime / TICRATE;
    WI_Ticker();
    // The whole game's time is counted too, though it is not shown here. All count three seconds in a tic.
    if (is_mbf && is_counting_time && sp_state == 9)
        cnt_pause += max(0, game_seconds / 3 - max(cnt_time, counts_par ? cnt_par : 0) / 3);
    // After a map that says whether it ends the game, Doom's episodes show no next level.
    if (state != StatCount && gamemode != commercial && ed_level()->ending != ED_AS_VANILLA)
        G_WorldDone();
}

// Whether a player has pressed fire or use in this tic, and had not in the last.
boolean ed_is_newly_pressed(void)
{
    int kept = acceleratestage;

    acceleratestage = false;
    WI_checkForAccelerate();
    boolean is_pressed = acceleratestage;

    acceleratestage = kept;
    return is_pressed;
}

int ed_next_episode(void);
int ed_next_map(void);

// Swaps in the pictures that UMAPINFO gives the level that was left or the one to come.
static void use_own_pictures(void)
{
    const ed_level_t *left = ed_level(), *next = ed_level_at(ed_next_episode(), ed_next_map());
    boolean is_entering = state != StatCount, changes_episode = is_entering && ed_next_episode() != gameepisode;
    char *name = (is_entering ? next : left)->name_picture, usual_name[9];
    char *backdrop = is_entering && next->enter_picture ? next->enter_picture : left->exit_picture;
    // Vanilla has names, and spots on an episode's map, for only nine levels.
    boolean is_off_the_map = gamemode != commercial && (wbs->last >= NUMMAPS || wbs->next >= NUMMAPS);

    for (int i = NUMMAPS; is_off_the_map && i < arrlen(level_names); i++)
        lnames[i] = W_CacheLumpName("-", PU_STATIC);
    if (changes_episode)
    {
        DEH_snprintf(usual_name, sizeof usual_name, "WILV%d%d", ed_next_episode() - 1, ed_next_map() - 1);
        name = name ?: usual_name;
    }
    if (name)
        lnames[is_entering ? wbs->next : wbs->last] = W_CacheLumpName(name, PU_STATIC);
    if (backdrop)
        background = W_CacheLumpName(backdrop, PU_STATIC);
    // The fourth episode is the first with no animations, and no spots for its levels.
    if (backdrop || changes_episode || is_off_the_map)
        wbs->epsd = 3;
}

void ed_intermission_draw(void)
{
    me = consoleplayer;
    // After a level that ends the game, its counts stay up in place of the next one's name.
    if (ed_ending() > ED_NEVER_ENDS)
        state = StatCount;
    WI_loadData();
    use_own_pictures();
    WI_Drawer();
}
