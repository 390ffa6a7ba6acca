// The story's pages, the closing pictures and the cast call.

#include "f_finale.c"
#include "render/canvas.h"

// The third episode's picture scrolls, and then "The End" is shot onto it a letter at a time.
enum { SCROLL_STARTS = 230, SIGN_SHOWS = 1130, SHOTS_START = 1180, TICS_A_SHOT = 5, SHOTS = 6 };

// Added to `finalecount` once a text is to be shown whole. No text takes this long.
#define SHOWN_WHOLE (1 << 24)
// Doom II's texts ignore presses for this many tics.
#define DEAF_TICS 50
// How long the later rules leave a text up that a press has shown whole.
#define WHOLE_TEXT_TICS 1000

boolean ed_is_newly_pressed(void);

static int cast_frame;
static boolean button_held;

const ed_variable_t ed_finale_variables[] = {
    ED_ONE(finalestage, F_STAGE_TEXT, F_STAGE_TEXT, F_STAGE_CAST),
    ED_ONE(finalecount, 0, ED_ANY),
    ED_ONE(castnum, 0, 0, arrlen(castorder) - 2),
    ED_ONE(cast_frame, 0, 0, NUMSTATES - 1),
    ED_ONE(casttics, 0, ED_ANY),
    ED_ONE(castframes, 0, ED_ANY),
    ED_ONE(castdeath, 0, ED_BOOLEAN),
    ED_ONE(castonmelee, 0, ED_BOOLEAN),
    ED_ONE(castattacking, 0, ED_BOOLEAN),
    ED_ONE(button_held, 1, ED_BOOLEAN),
    ED_END,
};

static int shots_fired(unsigned int time)
{
    unsigned int shots = time < SHOTS_START ? 0 : (time - SHOTS_START) / TICS_A_SHOT;

    return shots < SHOTS ? shots : SHOTS;
}

void F_BunnyScroll(void)
{
    unsigned int shift = finalecount < SCROLL_STARTS ? 0 : (finalecount - SCROLL_STARTS) / 2;
    char sign[9];

    if (shift > SCREENWIDTH)
        shift = SCREENWIDTH;
    V_DrawPatch(shift - SCREENWIDTH, 0, W_CacheLumpName(DEH_String("PFUB2"), PU_CACHE));
    V_DrawPatch(shift, 0, W_CacheLumpName(DEH_String("PFUB1"), PU_CACHE));
    // The sides of a wide picture would not scroll with its middle.
    ed_note_backdrop(NULL);
    DEH_snprintf(sign, sizeof sign, "END%i", shots_fired(finalecount));
    if (finalecount >= SIGN_SHOWS)
        V_DrawPatch(108, 68, W_CacheLumpName(sign, PU_CACHE));
}

extern boolean secretexit;

// Whether UMAPINFO has a say in this finale. If it has a text or a flat, they are put in place.
static boolean use_own_story(void)
{
    const ed_level_t *level = ed_level();

    finaletext = level->stories[!!secretexit] ?: finaletext;
    if (ed_complevel && !*finaletext && ed_ending() == ED_NEVER_ENDS)
        finaletext = "The End";
    finaleflat = level->story_flat ?: finaleflat;
    return level->map != 0;
}

static boolean ends_on_bunny(void)
{
    return ed_ending() == ED_ENDS_ON_BUNNY || (ed_ending() < ED_ENDS_ON_PICTURE && gameepisode == 3);
}

// Whether the text is for the secret exit of a Doom II map whose other exit ends the game as usual, or with the cast.
// The ports whose demos must play begin that ending after it, and go on to the secret level as from Doom II's own texts.
static boolean needs_second_press(void)
{
    int ending = ed_level()->ending;

    return gamemode == commercial && gamemap != 30 && (ending == ED_ENDS_AS_USUAL || ending == ED_ENDS_ON_CAST);
}

static boolean is_read(void)
{
    return finalecount < SHOWN_WHOLE && finalecount > strlen(finaletext) * TEXTSPEED + TEXTWAIT;
}

// A text that leads to another level ends with any press or with its time, as in the ports whose demos must play.
// Before an ending, as in vanilla, Doom II's waits for a press and Doom's for its time.
static boolean is_text_over(boolean pressed)
{
    return ed_ending() == ED_NEVER_ENDS ? pressed || is_read() : gamemode == commercial ? pressed : is_read();
}

// Under the later rules a press of fire or use shows the whole text, and another ends it. Doom II's own texts wait
// for the first.
static boolean is_later_text_over(void)
{
    boolean was_whole = finalecount >= SHOWN_WHOLE, pressed = ed_is_newly_pressed();

    finalecount += pressed && !was_whole ? SHOWN_WHOLE : 0;
    if (finalecount < SHOWN_WHOLE)
        return is_read() && (gamemode != commercial || ed_level()->map);
    return (pressed && was_whole) || finalecount - SHOWN_WHOLE > strlen(finaletext) / 100 + WHOLE_TEXT_TICS;
}

static void story_tic(void)
{
    int ending = ed_ending();
    boolean is_whole = finalecount >= SHOWN_WHOLE, pressed = false;
    boolean listens = (ending == ED_NEVER_ENDS && !is_whole) || finalecount % SHOWN_WHOLE > DEAF_TICS;

    for (int i = 0; i < MAXPLAYERS; i++)
        pressed |= listens && players[i].cmd.buttons;
    finalecount++;
    if (finalestage != F_STAGE_TEXT || (*finaletext && !(ed_complevel ? is_later_text_over() : is_text_over(pressed))))
        return;
    if (ending == ED_NEVER_ENDS && !ed_complevel && !is_whole && needs_second_press())
        finalecount = SHOWN_WHOLE + (ed_level()->ending == ED_ENDS_ON_CAST ? finalecount - pressed : 0);
    else if (ending == ED_NEVER_ENDS)
        gameaction = ga_worlddone;
    else if (ending == ED_ENDS_ON_CAST || (ending < ED_ENDS_ON_PICTURE && gamemode == commercial))
    {
        // From here it counts towards a netgame's new start.
        finalecount = ed_complevel ? 0 : finalecount;
        F_StartCast();
    }
    else
    {
        finalecount = 0;
        finalestage = F_STAGE_ARTSCREEN;
        wipegamestate = -1;
        if (ends_on_bunny())
            S_StartMusic(mus_bunny);
    }
}

// Returns for how many tics the finale has been past its text.
unsigned int ed_finale_tic(void)
{
    caststate = &states[cast_frame];
    if (finalestage == F_STAGE_CAST)
    {
        // Vanilla shoots the cast with a key that never becomes a command. Here only commands move the
        // world, so a press does it; and must not go on to start the cast again.
        boolean pressed = false;

        for (int i = 0; i < MAXPLAYERS; i++)
        {
            pressed |= players[i].cmd.buttons != 0;
            players[i].cmd.buttons = 0;
        }
        if (pressed && !button_held)
            F_CastResponder(&(event_t) { ev_keydown });
        button_held = pressed;
    }
    if ((use_own_story() || ed_complevel) && finalestage != F_STAGE_CAST)
        story_tic();
    else
        F_Ticker();
    cast_frame = caststate - states;
    if (finalestage == F_STAGE_ARTSCREEN && ends_on_bunny() && finalecount > 0
        && shots_fired(finalecount) > shots_fired(finalecount - 1))
        S_StartSound(NULL, sfx_pistol);
    return finalestage == F_STAGE_TEXT ? 0 : finalecount;
}

void ed_finale_draw(void)
{
    caststate = &states[cast_frame];
    use_own_story();
    if (finalestage == F_STAGE_ARTSCREEN && ends_on_bunny())
        F_BunnyScroll();
    else if (finalestage == F_STAGE_ARTSCREEN && ed_ending() == ED_ENDS_ON_PICTURE)
        V_DrawPatch(0, 0, W_CacheLumpName(ed_level()->end_picture, PU_CACHE));
    else if (finalestage == F_STAGE_ARTSCREEN && gameepisode > 4)
        V_DrawPatch(0, 0, W_CacheLumpName("CREDIT", PU_CACHE));
    else
        F_Drawer();
}
