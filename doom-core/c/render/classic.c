// Rewritten from id Software's renderer (r_main.c and r_draw.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// The 3D view at 320 by 200, pixel for pixel as vanilla draws it.

#include "d_loop.h"
#include "render.h"
#include "v_video.h"

#define MOST_COLUMNS SCREENWIDTH
// From a pixel to the one below.
#define PITCH SCREENWIDTH

typedef fixed_t scale_t;
typedef classic_viewport_t viewport_t;

#include "scene/scene.h"
#include "classic/perspective.c"
#include "scene/draw.c"
#include "scene/tall.c"
#include "scene/guises.c"
#include "classic/planes.c"
#include "scene/things.c"
#include "scene/segs.c"
#include "scene/bsp.c"
#include "scene/frame.c"

static _Alignas(16) byte arena[1 << 20];

static APART void draw_batch(const drawvars_t *next, const drawvars_t *end)
{
    const int shift = texel_shift;

    SCALAR_LOOP
    for (; next < end; next++)
        draw_column(*next, shift);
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
        memset(scene.corner + y * SCREENWIDTH, 0, viewport->screen_width);
}

static void double_columns(const viewport_t *viewport)
{
    for (byte *row = scene.corner; row < scene.corner + viewport->height * SCREENWIDTH; row += SCREENWIDTH)
        for (int x = viewport->screen_width - 1; x > 0; x--)
            row[x] = row[x / 2];
}

void ed_render_classic(const player_t *player, int blocks, int low, const sight_t *sight)
{
    const viewport_t *viewport = ed_viewport(blocks, low);

    scene.corner = I_VideoBuffer + viewport->top * SCREENWIDTH + viewport->left;
    scene.free = arena;
    scene.full = arena + sizeof arena - 8192;
    if (viewport->screen_width < SCREENWIDTH)
        draw_border(viewport);
    render(player, viewport, sight);
    if (viewport->low)
        double_columns(viewport);
}

// Sets a bit for each line that the player sees at the usual size, as the automap then knows it.
void ed_discover(const player_t *player, byte *seen)
{
    look(player, ed_viewport(USUAL_VIEW, false), seen);
    render_bsp();
}
