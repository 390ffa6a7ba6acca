// Rewritten from id Software's renderer (r_main.c and r_draw.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// The renderer's entry points.

#include "d_loop.h"
#include "deh_str.h"
#include "render.h"
#include "v_video.h"

#define INVERSE_COLORMAP 32

art_t ed_art;
frame_t ed_frame;
int skyflatnum, skytexture;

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

static void draw_border(const viewport_t *viewport)
{
    int xs[2] = { viewport->left - 8, viewport->left + viewport->screen_width };
    int ys[2] = { viewport->top - 8, viewport->top + viewport->height };

    for (int at = 0; at < ABOVE_BAR * SCREENWIDTH; at += 64)
        memcpy(I_VideoBuffer + at, ed_art.border_flat + at / SCREENWIDTH % 64 * 64, 64);
    for (int side = 0; side < 2; side++)
        for (int x = viewport->left; x < xs[1]; x += 8)
            V_DrawPatch(x, ys[side], ed_art.border[side]);
    for (int side = 0; side < 2; side++)
        for (int y = viewport->top; y < ys[1]; y += 8)
            V_DrawPatch(xs[side], y, ed_art.border[2 + side]);
    for (int corner = 0; corner < 4; corner++)
        V_DrawPatch(xs[corner % 2], ys[corner / 2], ed_art.border[4 + corner]);
    for (int y = 0; y < viewport->height; y++)
        memset(ed_frame.corner + y * SCREENWIDTH, 0, viewport->screen_width);
}

static void look(const player_t *player, const viewport_t *viewport, byte *seen)
{
    ed_frame.viewport = viewport;
    ed_frame.x = player->mo->x;
    ed_frame.y = player->mo->y;
    ed_frame.angle = player->mo->angle;
    ed_frame.seen = seen;
}

static void begin(const player_t *player, const sight_t *sight)
{
    const viewport_t *viewport = ed_frame.viewport;

    ed_frame.z = player->viewz;
    ed_frame.cosine = cosine_of(ed_frame.angle);
    ed_frame.sine = sine_of(ed_frame.angle);
    ed_frame.extralight = player->extralight;
    ed_frame.fixedcolormap = (unsigned) player->fixedcolormap < COLORMAPS ? player->fixedcolormap : INVERSE_COLORMAP;
    if (ed_frame.fixedcolormap)
        memset(ed_frame.scalelightfixed, ed_frame.fixedcolormap, sizeof ed_frame.scalelightfixed);
    ed_frame.fuzz = (unsigned) gametic % 50 * 17 % 50;
    ed_frame.corner = I_VideoBuffer + viewport->top * SCREENWIDTH + viewport->left;
    ed_frame.sight = sight;
    for (int x = 0; x < COLUMNS; x += 8)
    {
        *(shorts_t *) (ed_frame.ceilingclip + x) = *(shorts_t *) (ed_frame.negonearray + x) = SHORTS(-1);
        *(shorts_t *) (ed_frame.floorclip + x) = *(shorts_t *) (ed_frame.screenheightarray + x) = SHORTS(viewport->height);
    }
    ed_frame.visplanes = NULL;
    ed_frame.visplanes_end = &ed_frame.visplanes;
    memset(ed_frame.visplanes_by_hash, 0, sizeof ed_frame.visplanes_by_hash);
    ed_frame.drawsegs = NULL;
    ed_frame.sprites = NULL;
    ed_frame.sprite_count = 0;
    ed_frame.used = 0;
    validcount++;
}

static void double_columns(const viewport_t *viewport, const sight_t *sight)
{
    for (int y = viewport->top; y < viewport->top + viewport->height; y++)
    {
        int row = y * SCREENWIDTH + viewport->left;

        for (int x = viewport->screen_width - 1; x > 0; x--)
            I_VideoBuffer[row + x] = I_VideoBuffer[row + x / 2];
        for (int x = viewport->screen_width - 1; sight && x > 0; x--)
        {
            sight->depth[row + x] = sight->depth[row + x / 2];
            sight->labels[row + x] = sight->labels[row + x / 2];
        }
    }
}

// Draws a player's view and its border on a cleared screen. `sight` may be NULL.
void ed_render_view(const player_t *player, int blocks, int low, const sight_t *sight)
{
    const viewport_t *viewport = ed_viewport(blocks, low);

    look(player, viewport, NULL);
    begin(player, sight);
    if (viewport->screen_width < SCREENWIDTH)
        draw_border(viewport);
    ed_render_bsp();
    ed_draw_planes();
    ed_draw_masked();
    ed_draw_psprites(player);
    if (viewport->low)
        double_columns(viewport, sight);
}

// The top row of the view at this size.
int ed_view_top(int blocks)
{
    return ed_viewport(blocks, false)->top;
}

// Sets a bit for each line that the player sees at the usual size, as the automap then knows it.
void ed_discover(const player_t *player, byte *seen)
{
    look(player, ed_viewport(10, false), seen);
    ed_render_bsp();
}
