// The status bar, its face and the cheats, for the seat of `consoleplayer`.

static int lastattackdown, priority;
// From MBF on, unless `comp_infcheat` is set, a power from a cheat lasts until it is typed again.
int ed_has_endless_cheats;

#include "st_stuff.c"

const ed_variable_t ed_face_variables[] = {
    ED_ONE(st_faceindex, 0, ED_ANY),
    ED_ONE(st_facecount, 0, ED_ANY),
    ED_ONE(st_oldhealth, -1, ED_ANY),
    ED_ONE(lastattackdown, -1, ED_ANY),
    ED_ONE(priority, 0, ED_ANY),
    ED_ALL(oldweaponsowned, [0], 0, ED_BOOLEAN),
    ED_END,
};

#define TYPED(cheat) ED_ONE(cheat.chars_read, 0, 0, MAX_CHEAT_LEN)
#define TYPED_WITH_NUMBER(cheat) \
    TYPED(cheat), ED_ONE(cheat.param_chars_read, 0, 0, 1), ED_ONE(cheat.parameter_buf[0], 0, ED_ANY)

const ed_variable_t ed_cheat_variables[] = {
    TYPED(cheat_god),
    TYPED(cheat_ammo),
    TYPED(cheat_ammonokey),
    TYPED(cheat_noclip),
    TYPED(cheat_commercial_noclip),
    TYPED(cheat_choppers),
    TYPED(cheat_mypos),
    ED_EACH(cheat_powerup, chars_read, 0, 0, MAX_CHEAT_LEN),
    TYPED_WITH_NUMBER(cheat_mus),
    TYPED_WITH_NUMBER(cheat_clev),
    ED_END,
};

// The empty bar, alone and then with each seat's colour behind the face.
static byte *backgrounds[1 + MAXPLAYERS];

void ed_status_bar_init(void)
{
    ST_loadData();
    STlib_init();
    for (int i = 0; i < arrlen(backgrounds); i++)
    {
        char name[9];

        // A whole screen, since patches are clipped to that.
        V_UseBuffer(backgrounds[i] = Z_Malloc(SCREENWIDTH * SCREENHEIGHT, PU_STATIC, NULL));
        V_DrawPatch(ST_X, 0, sbar);
        DEH_snprintf(name, sizeof name, "STFB%d", i - 1);
        if (i > 0)
            V_DrawPatch(ST_FX, 0, W_CacheLumpName(name, PU_STATIC));
    }
    V_RestoreBuffer();
}

void ST_refreshBackground(void)
{
    st_backing_screen = backgrounds[netgame ? 1 + consoleplayer : 0];
    memcpy(I_VideoBuffer + ST_Y * SCREENWIDTH, st_backing_screen, ST_WIDTH * ST_HEIGHT);
}

// For a new body, which came with these weapons, a bit for each.
void ed_face_start(int weapons)
{
    st_faceindex = 0;
    st_oldhealth = -1;
    for (int i = 0; i < NUMWEAPONS; i++)
        oldweaponsowned[i] = weapons >> i & 1;
}

void ed_face_tic(int random)
{
    plyr = &players[consoleplayer];
    st_randomnumber = random;
    ST_updateFaceWidget();
    st_oldhealth = plyr->health;
}

void ed_cheat_letter(int letter)
{
    plyr = &players[consoleplayer];
    ST_Responder(&(event_t) { ev_keydown, letter, letter });
}

// Also sets the palette, even when the bar is hidden.
void ed_status_bar_draw(boolean shown)
{
    plyr = &players[consoleplayer];
    st_palette = INT_MIN;
    ST_doPaletteStuff();
    if (!shown)
        return;
    if ((unsigned) st_faceindex >= ST_NUMFACES)
        st_faceindex = 0;
    st_statusbaron = true;
    ST_createWidgets();
    ST_updateWidgets();
    ST_doRefresh();
}
