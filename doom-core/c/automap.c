// The automap, for the seat of `consoleplayer`.

static int lastlevel, lastepisode, bigstate;
static const unsigned char *seen_lines;

#include "am_map.c"

const ed_variable_t ed_automap_variables[] = {
    ED_ONE(automapactive, 0, ED_BOOLEAN),
    ED_ONE(followplayer, 1, ED_BOOLEAN),
    ED_ONE(grid, 0, ED_BOOLEAN),
    ED_ONE(bigstate, 0, ED_BOOLEAN),
    ED_ONE(cheating, 0, 0, 2),
    ED_ONE(cheat_amap.chars_read, 0, 0, MAX_CHEAT_LEN),
    ED_ONE(lastlevel, -1, ED_ANY),
    ED_ONE(lastepisode, -1, ED_ANY),
    ED_ONE(scale_mtof, 0, ED_ANY),
    ED_ONE(mtof_zoommul, FRACUNIT, ED_ANY),
    ED_ONE(ftom_zoommul, FRACUNIT, ED_ANY),
    ED_ALL(m_paninc, .x, 0, ED_ANY),
    ED_ALL(f_oldloc, .x, 0, ED_ANY),
    ED_ONE(m_x, 0, ED_ANY),
    ED_ONE(m_y, 0, ED_ANY),
    ED_ONE(m_w, 0, ED_ANY),
    ED_ONE(m_h, 0, ED_ANY),
    ED_ONE(old_m_x, 0, ED_ANY),
    ED_ONE(old_m_y, 0, ED_ANY),
    ED_ONE(old_m_w, 0, ED_ANY),
    ED_ONE(old_m_h, 0, ED_ANY),
    ED_EACH(markpoints, x, -1, ED_ANY),
    ED_EACH(markpoints, y, 0, ED_ANY),
    ED_ONE(markpointnum, 0, 0, AM_NUMMARKPOINTS - 1),
    ED_END,
};

void ed_automap_init(void)
{
    AM_loadPics();
    f_w = finit_width;
    f_h = finit_height;
    fb = I_VideoBuffer;
}

// Works out what follows from the saved variables.
static void derive(void)
{
    plr = &players[consoleplayer];
    stopped = !automapactive;
    scale_ftom = FixedDiv(FRACUNIT, scale_mtof);
    m_x2 = m_x + m_w;
    m_y2 = m_y + m_h;
}

// Whether the automap took the key.
boolean ed_automap_key(boolean down, int key, int letter)
{
    if (!automapactive && key != key_map_toggle)
        return false;
    derive();
    AM_findMinMaxBoundaries();
    return AM_Responder(&(event_t) { down ? ev_keydown : ev_keyup, key, letter });
}

void ed_automap_tic(void)
{
    derive();
    if (ftom_zoommul != FRACUNIT || m_paninc.x || m_paninc.y)
        AM_findMinMaxBoundaries();
    AM_Ticker();
}

// `seen` has a bit for each line.
void ed_automap_draw(const unsigned char *seen)
{
    derive();
    seen_lines = seen;
    AM_Drawer();
}
