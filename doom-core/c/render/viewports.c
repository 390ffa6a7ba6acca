// Rewritten from id Software's renderer (r_main.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// The classic view's projection and light tables, baked for every size and detail that the menu offers.

#include "render.h"

// The colormap of a light level, brightened by nearness.
static byte colormap_of(int level, int nearness)
{
    return clamp((LIGHTLEVELS - 1 - level) * 4 - nearness / 2, 0, NUMCOLORMAPS - 1);
}

static void map_angles(classic_viewport_t *viewport)
{
    fixed_t centre = viewport->width / 2 << FRACBITS;
    fixed_t focus = FixedDiv(centre, finetangent[FINEANGLES / 4 + FINEANGLES / 8]);
    int unplaced = viewport->width;

    // Angles rise to the left, and each column takes the first that reaches it.
    for (int fine = 0; fine < FINEANGLES / 2; fine++)
    {
        fixed_t tangent = clamp(finetangent[fine], -2 * FRACUNIT, 2 * FRACUNIT);
        int x = (centre - FixedMul(tangent, focus) + FRACUNIT - 1) >> FRACBITS;

        viewport->viewangletox[fine] = clamp(x, 0, viewport->width);
        for (; unplaced >= max(x, 0); unplaced--)
            viewport->xtoviewangle[unplaced] = (fine << ANGLETOFINESHIFT) - ANG90;
    }
    viewport->clipangle = viewport->xtoviewangle[0];
    for (int x = 0; x < viewport->width; x++)
        viewport->distscale[x] = FixedDiv(FRACUNIT, magnitude(cosine_of(viewport->xtoviewangle[x])));
}

static void project(classic_viewport_t *viewport, int blocks, int low)
{
    viewport->low = low;
    viewport->screen_width = min(blocks * 32, SCREENWIDTH);
    viewport->width = viewport->screen_width >> low;
    viewport->height = blocks == FULL_SCREEN ? SCREENHEIGHT : blocks * ABOVE_BAR / 10 & ~7;
    viewport->left = (SCREENWIDTH - viewport->screen_width) / 2;
    viewport->top = max(ABOVE_BAR - viewport->height, 0) / 2;
    map_angles(viewport);
    for (int y = 0; y < viewport->height; y++)
    {
        fixed_t from_horizon = magnitude((y - viewport->height / 2) * FRACUNIT + FRACUNIT / 2);

        viewport->yslope[y] = FixedDiv(viewport->screen_width / 2 * FRACUNIT, from_horizon);
    }
    for (int level = 0; level < LIGHTLEVELS; level++)
        for (int scale = 0; scale < MAXLIGHTSCALE; scale++)
            viewport->scalelight[level][scale] = colormap_of(level, scale * SCREENWIDTH / viewport->screen_width);
}

void ed_bake_viewports(void)
{
    int count = (FULL_SCREEN - SMALLEST_VIEW + 1) * 2;
    classic_viewport_t *viewports = NEW(classic_viewport_t, count);
    int colormap = W_GetNumForName("COLORMAP");

    for (int i = 0; i < count; i++)
        project(&viewports[i], SMALLEST_VIEW + i / 2, i % 2);
    ed_art.viewports = viewports;

    memcpy(ed_art.colormaps, W_CacheLumpNum(colormap, PU_STATIC), min(W_LumpLength(colormap), sizeof ed_art.colormaps));
    memcpy(ed_art.plain_colormaps, ed_art.colormaps, sizeof ed_art.colormaps);
    for (int level = 0; level < LIGHTLEVELS; level++)
        for (int distance = 0; distance < MAXLIGHTZ; distance++)
            ed_art.zlight[level][distance] = colormap_of(level, SCREENWIDTH / 2 / (distance + 1));
}

const classic_viewport_t *ed_viewport(int blocks, int low)
{
    return &ed_art.viewports[(clamp(blocks, SMALLEST_VIEW, FULL_SCREEN) - SMALLEST_VIEW) * 2 + (low != 0)];
}
