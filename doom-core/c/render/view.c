// Rewritten from id Software's renderer (r_main.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// The renderer's entry points.

#include "deh_str.h"
#include "render.h"

art_t ed_art;
int skyflatnum, skytexture, ed_tints_sky;
int ed_complevel;
const fixed_t (*ed_flat_offsets)[4];

void ed_render_init(void)
{
    static char *const border[] = {
        "brdr_t", "brdr_b", "brdr_l", "brdr_r", "brdr_tl", "brdr_tr", "brdr_bl", "brdr_br",
    };

    ed_bake_viewports();
    ed_bake_textures();
    ed_bake_sprites();
    ed_bake_stamps();
    ed_art.border_flat = ed_art.flats[R_FlatNumForName(DEH_String(gamemode == commercial ? "GRNROCK" : "FLOOR7_2"))];
    for (int i = 0; i < arrlen(border); i++)
        ed_art.border[i] = W_CacheLumpName(DEH_String(border[i]), PU_STATIC);
}

// Draws a player's view and its border on the canvas. `sight` may be NULL.
void ed_render_view(const player_t *player, int blocks, int low, const sight_t *sight)
{
    (is_classic() ? ed_render_classic : ed_render_sized)(player, clamp(blocks, SMALLEST_VIEW, FULL_SCREEN), low, sight);
}

// The top row of the view at this size, on the layer.
int ed_view_top(int blocks)
{
    return ed_viewport(blocks, false)->top;
}
