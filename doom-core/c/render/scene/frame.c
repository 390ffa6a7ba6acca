// Rewritten from id Software's renderer (r_main.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// One frame of a view, from start to end.

#define INVERSE_COLORMAP 32

static void look(const player_t *player, const viewport_t *viewport, byte *seen)
{
    scene.viewport = viewport;
    scene.x = player->mo->x;
    scene.y = player->mo->y;
    scene.angle = player->mo->angle;
    scene.seen = seen;
    // Which lines a player has seen is in the state, and goes by the sectors as they are.
    scene.is_later = ed_complevel && !seen;
    face(scene.angle);
}

// In low detail the view was drawn in the left half of its place.
static void double_sight(const sight_t *sight)
{
    const viewport_t *viewport = scene.viewport;

    for (int y = viewport->top; y < viewport->top + viewport->height; y++)
    {
        int row = y * ed_canvas.width + viewport->left;

        for (int x = viewport->screen_width - 1; x > 0; x--)
        {
            sight->depth[row + x] = sight->depth[row + x / 2];
            sight->labels[row + x] = sight->labels[row + x / 2];
        }
    }
}

// Draws on pixels that are cleared, once `corner` and the arena are set.
static void render(const player_t *player, const viewport_t *viewport, const sight_t *sight)
{
    look(player, viewport, NULL);
    scene.z = player->viewz;
    scene.extralight = player->extralight;
    scene.fixedcolormap = (unsigned) player->fixedcolormap < COLORMAPS ? player->fixedcolormap : INVERSE_COLORMAP;
    if (scene.fixedcolormap)
        memset(scene.scalelightfixed, scene.fixedcolormap, sizeof scene.scalelightfixed);
    scene.fuzz = (unsigned) gametic % 50 * 17 % 50;
    scene.sight = sight;
    for (int x = 0; x < viewport->width + 24; x += 8)
    {
        *(shorts_t *) (scene.ceilingclip + x) = *(shorts_t *) (scene.negonearray + x) = SHORTS(-1);
        *(shorts_t *) (scene.floorclip + x) = *(shorts_t *) (scene.screenheightarray + x) = SHORTS(viewport->height);
    }
    scene.drawsegs = NULL;
    scene.sprites = NULL;
    scene.drawseg_count = scene.sprite_count = 0;
    scene.control = scene.is_later ? transfers_to(player->mo->subsector->sector).control : NULL;
    validcount++;
    const byte *colormaps = own_colormaps();

    // Copying them costs the few frames that have some less than a pointer would cost every column of all others.
    if (colormaps)
        memcpy(ed_art.colormaps, colormaps, sizeof ed_art.colormaps);
    if (ed_canvas.pass != NO_WORLD)
    {
        clear_planes();
        render_bsp();
        draw_planes();
        draw_masked();
    }
    if (ed_canvas.pass != NO_WEAPON)
        draw_psprites(player, colormaps != NULL);
    if (colormaps)
        memcpy(ed_art.colormaps, ed_art.plain_colormaps, sizeof ed_art.colormaps);
    if (sight && viewport->low)
        double_sight(sight);
}
