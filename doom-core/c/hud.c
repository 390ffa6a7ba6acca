// The text over the view: a message, and the level's name on the automap.

#include "hu_stuff.c"

static void draw_line(int y, const char *text)
{
    hu_textline_t line;

    HUlib_initTextLine(&line, 0, y, hu_font, HU_FONTSTART);
    while (*text)
        HUlib_addCharToTextLine(&line, *text++);
    HUlib_drawTextLine(&line, false);
}

void ed_draw_message(const char *text)
{
    draw_line(HU_MSGY, text);
}

// `lump` names a map that the engine has no name for.
void ed_draw_level_name(const char *lump)
{
    const char *name = lump;

    if (ed_level()->title)
        name = ed_level()->title;
    else if (gamemode != commercial && gameepisode <= 4 && gamemap <= 9)
        name = DEH_String(HU_TITLE);
    else if (gamemode == commercial && gamemap <= 32)
        name = DEH_String(gamemission == pack_plut ? HU_TITLEP : gamemission == pack_tnt ? HU_TITLET : HU_TITLE2);
    draw_line(HU_TITLEY, name);
}
