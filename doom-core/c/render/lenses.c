// Projection and light tables, baked for every size and detail that the menu offers.

#include "geometry.h"

#define SMALLEST 3
#define FULL_SCREEN 11

// The shade of a light level, brightened by nearness.
static byte shade_of(int level, int nearness)
{
    return clamp((LIGHTLEVELS - 1 - level) * 4 - nearness / 2, 0, NUMCOLORMAPS - 1);
}

static void map_angles(lens_t *lens)
{
    fixed_t centre = lens->width / 2 << FRACBITS;
    fixed_t focus = FixedDiv(centre, finetangent[FINEANGLES / 4 + FINEANGLES / 8]);
    int unplaced = lens->width;

    // Angles rise to the left, and each column takes the first that reaches it.
    for (int fine = 0; fine < FINEANGLES / 2; fine++)
    {
        fixed_t tangent = clamp(finetangent[fine], -2 * FRACUNIT, 2 * FRACUNIT);
        int x = (centre - FixedMul(tangent, focus) + FRACUNIT - 1) >> FRACBITS;

        lens->columns[fine] = clamp(x, 0, lens->width);
        for (; unplaced >= max(x, 0); unplaced--)
            lens->angles[unplaced] = (fine << ANGLETOFINESHIFT) - ANG90;
    }
    lens->half_field = lens->angles[0];
    for (int x = 0; x < lens->width; x++)
        lens->secants[x] = FixedDiv(FRACUNIT, magnitude(cosine_of(lens->angles[x])));
}

static void grind(lens_t *lens, int blocks, int low)
{
    lens->low = low;
    lens->screen_width = min(blocks * 32, SCREENWIDTH);
    lens->width = lens->screen_width >> low;
    lens->height = blocks == FULL_SCREEN ? SCREENHEIGHT : blocks * ABOVE_BAR / 10 & ~7;
    lens->left = (SCREENWIDTH - lens->screen_width) / 2;
    lens->top = max(ABOVE_BAR - lens->height, 0) / 2;
    map_angles(lens);
    for (int y = 0; y < lens->height; y++)
    {
        fixed_t from_horizon = magnitude((y - lens->height / 2) * FRACUNIT + FRACUNIT / 2);

        lens->slopes[y] = FixedDiv(lens->screen_width / 2 * FRACUNIT, from_horizon);
    }
    for (int level = 0; level < LIGHTLEVELS; level++)
        for (int scale = 0; scale < MAXLIGHTSCALE; scale++)
            lens->shades[level][scale] = shade_of(level, scale * SCREENWIDTH / lens->screen_width);
}

void ed_bake_lenses(void)
{
    int count = (FULL_SCREEN - SMALLEST + 1) * 2;
    lens_t *lenses = NEW(lens_t, count);
    int colormap = W_GetNumForName("COLORMAP");

    for (int i = 0; i < count; i++)
        grind(&lenses[i], SMALLEST + i / 2, i % 2);
    ed_art.lenses = lenses;

    memcpy(ed_art.shades, W_CacheLumpNum(colormap, PU_STATIC), min(W_LumpLength(colormap), sizeof ed_art.shades));
    for (int level = 0; level < LIGHTLEVELS; level++)
        for (int distance = 0; distance < MAXLIGHTZ; distance++)
            ed_art.plane_shades[level][distance] = shade_of(level, SCREENWIDTH / 2 / (distance + 1));
}

const lens_t *ed_lens(int blocks, int low)
{
    return &ed_art.lenses[(clamp(blocks, SMALLEST, FULL_SCREEN) - SMALLEST) * 2 + (low != 0)];
}
