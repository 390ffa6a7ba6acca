// The renderer's entry points.

#include "d_loop.h"
#include "deh_str.h"
#include "geometry.h"
#include "v_video.h"

#define INVERSE_SHADE 32

art_t ed_art;
frame_t ed_frame;
int skyflatnum, skytexture;

void ed_render_init(void)
{
    static char *const border[] = {
        "brdr_t", "brdr_b", "brdr_l", "brdr_r", "brdr_tl", "brdr_tr", "brdr_bl", "brdr_br",
    };

    ed_bake_lenses();
    ed_bake_textures();
    ed_bake_sprites();
    ed_bake_stamps();
    ed_art.border_flat = ed_art.flats[R_FlatNumForName(DEH_String(gamemode == commercial ? "GRNROCK" : "FLOOR7_2"))];
    for (int i = 0; i < arrlen(border); i++)
        ed_art.border[i] = W_CacheLumpName(DEH_String(border[i]), PU_STATIC);
}

static void draw_border(const lens_t *lens)
{
    int xs[2] = { lens->left - 8, lens->left + lens->screen_width };
    int ys[2] = { lens->top - 8, lens->top + lens->height };

    for (int at = 0; at < ABOVE_BAR * SCREENWIDTH; at += 64)
        memcpy(I_VideoBuffer + at, ed_art.border_flat + at / SCREENWIDTH % 64 * 64, 64);
    for (int side = 0; side < 2; side++)
        for (int x = lens->left; x < xs[1]; x += 8)
            V_DrawPatch(x, ys[side], ed_art.border[side]);
    for (int side = 0; side < 2; side++)
        for (int y = lens->top; y < ys[1]; y += 8)
            V_DrawPatch(xs[side], y, ed_art.border[2 + side]);
    for (int corner = 0; corner < 4; corner++)
        V_DrawPatch(xs[corner % 2], ys[corner / 2], ed_art.border[4 + corner]);
    for (int y = 0; y < lens->height; y++)
        memset(ed_frame.corner + y * SCREENWIDTH, 0, lens->screen_width);
}

static void look(const player_t *player, const lens_t *lens, byte *seen)
{
    ed_frame.lens = lens;
    ed_frame.x = player->mo->x;
    ed_frame.y = player->mo->y;
    ed_frame.angle = player->mo->angle;
    ed_frame.seen = seen;
}

static void begin(const player_t *player, const sight_t *sight)
{
    const lens_t *lens = ed_frame.lens;

    ed_frame.z = player->viewz;
    ed_frame.cosine = cosine_of(ed_frame.angle);
    ed_frame.sine = sine_of(ed_frame.angle);
    ed_frame.extra_light = player->extralight;
    ed_frame.fixed_shade = (unsigned) player->fixedcolormap < SHADES ? player->fixedcolormap : INVERSE_SHADE;
    if (ed_frame.fixed_shade)
        memset(ed_frame.fixed_shades, ed_frame.fixed_shade, sizeof ed_frame.fixed_shades);
    ed_frame.fuzz = (unsigned) gametic % 50 * 17 % 50;
    ed_frame.corner = I_VideoBuffer + lens->top * SCREENWIDTH + lens->left;
    ed_frame.sight = sight;
    for (int x = 0; x < COLUMNS; x += 8)
    {
        *(shorts_t *) (ed_frame.above + x) = *(shorts_t *) (ed_frame.all_below + x) = SHORTS(-1);
        *(shorts_t *) (ed_frame.below + x) = *(shorts_t *) (ed_frame.all_above + x) = SHORTS(lens->height);
    }
    ed_frame.planes = NULL;
    ed_frame.planes_end = &ed_frame.planes;
    memset(ed_frame.planes_by_hash, 0, sizeof ed_frame.planes_by_hash);
    ed_frame.screens = NULL;
    ed_frame.sprites = NULL;
    ed_frame.sprite_count = 0;
    ed_frame.used = 0;
    validcount++;
}

static void double_columns(const lens_t *lens, const sight_t *sight)
{
    for (int y = lens->top; y < lens->top + lens->height; y++)
    {
        int row = y * SCREENWIDTH + lens->left;

        for (int x = lens->screen_width - 1; x > 0; x--)
            I_VideoBuffer[row + x] = I_VideoBuffer[row + x / 2];
        for (int x = lens->screen_width - 1; sight && x > 0; x--)
        {
            sight->depth[row + x] = sight->depth[row + x / 2];
            sight->labels[row + x] = sight->labels[row + x / 2];
        }
    }
}

// Draws a player's view and its border on a cleared screen. `sight` may be NULL.
void ed_render_view(const player_t *player, int blocks, int low, const sight_t *sight)
{
    const lens_t *lens = ed_lens(blocks, low);

    look(player, lens, NULL);
    begin(player, sight);
    if (lens->screen_width < SCREENWIDTH)
        draw_border(lens);
    ed_walk();
    ed_draw_planes();
    ed_draw_sprites();
    ed_draw_weapon(player);
    if (lens->low)
        double_columns(lens, sight);
}

// The top row of the view at this size.
int ed_view_top(int blocks)
{
    return ed_lens(blocks, false)->top;
}

// Sets a bit for each line that the player sees at the usual size, as the automap then knows it.
void ed_discover(const player_t *player, byte *seen)
{
    look(player, ed_lens(10, false), seen);
    ed_walk();
}
