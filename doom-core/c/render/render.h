// Rewritten from id Software's renderer (r_defs.h), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// Drawing. It is a pure function of the game: it keeps nothing between frames, and any positions and heights are
// safe in it.
//
// There are two 3D views, compiled from the same scene/. classic.c gives vanilla's pixels at 320 by 200, so its
// arithmetic rounds where vanilla's does. sized.c draws any other size. Everything flat is drawn by screen.c on a
// layer of 320 by 200, which canvas.c scales.

#ifndef RENDER_H
#define RENDER_H

#include "canvas.h"
#include "doomstat.h"
#include "geometry.h"
#include "i_video.h"
#include "r_local.h"
#include "r_sky.h"
#include "transfers.h"
#include "vectors.h"
#include "w_wad.h"
#include "z_zone.h"

#define COLORMAPS 34
// Columns wrap after this many texels, unless their texture is taller.
#define COLUMN_TEXELS 128

// Values of `screenblocks`.
enum { SMALLEST_VIEW = 3, USUAL_VIEW = 10, FULL_SCREEN = 11 };

// For a function that should have the registers to itself, or leave them to its caller.
#define APART __attribute__((noinline))
#define INLINE inline __attribute__((always_inline))

// Starts a line on its way into the processor's cache, so that the wait overlaps others. WebAssembly has no
// instruction for it.
static inline void fetch(const void *address)
{
    (void) *(const volatile byte *) address;
}

// What follows from the classic view's size and detail.
typedef struct
{
    // In low detail `width` is half of `screen_width`, and each column is doubled at the end.
    int width, height, screen_width, low;
    int left, top;
    angle_t clipangle;
    // For each column, its angle from the centre and the secant of that angle.
    angle_t xtoviewangle[SCREENWIDTH + 1];
    fixed_t distscale[SCREENWIDTH];
    // For each row, the distance of a plane that is one unit from the eye's height.
    fixed_t yslope[SCREENHEIGHT];
    // By light level and scale.
    byte scalelight[LIGHTLEVELS][MAXLIGHTSCALE];
    // By fine angle, from 90 degrees right of the centre.
    short viewangletox[FINEANGLES / 2];
} classic_viewport_t;

typedef struct
{
    int width_mask;
    // Each has COLUMN_TEXELS readable bytes, whose values depend on this texture alone.
    const byte **columns;
    // The rest is for drawing it see-through. A column from a single patch has its posts' header before it,
    // and this many bytes from there to the patch's end. 0 for a composed column.
    uint16_t *rooms;
    // The posts of composed columns that have gaps. NULL if there are none.
    const byte **gapped;
    // Its height, if that is over COLUMN_TEXELS, or else 0. All its columns are then composed, and that long.
    int period;
} texture_t;

typedef struct
{
    const patch_t *patch;
    const byte *end;
    short width, height, left, top;
} picture_t;

// The game data's pictures, as baked.
typedef struct
{
    // While a view is drawn through a map's own colormaps, these are those.
    byte colormaps[COLORMAPS][256], plain_colormaps[COLORMAPS][256];
    // The colour for each pair of one behind and one in front, the first being the high byte.
    const byte *blend;
    // By light level and distance.
    byte zlight[LIGHTLEVELS][MAXLIGHTZ];
    const classic_viewport_t *viewports;
    texture_t *textures;
    const byte **flats;
    picture_t *sprites;
    // The later rules' table, in place of the engine's `sprites`.
    spritedef_t *later_sprites;
    int later_sprite_count;
    const byte *border_flat;
    // Top, bottom, left and right, and then the corners.
    patch_t *border[8];
} art_t;

enum { LABEL_WALL = 1, LABEL_FLOOR, LABEL_CEILING, LABEL_SKY, LABEL_WEAPON, LABEL_THINGS = 16 };
#define MOST_SPRITES 4096

// What the view shows besides colours. The buffers cover the frame, and start as zeros.
typedef struct
{
    uint16_t *depth, *labels;
    // For each label from LABEL_THINGS; MOST_SPRITES of them.
    const mobj_t **things;
} sight_t;

// Zeroed, and kept for good. Only while baking.
#define NEW(type, count) \
    ((type *) memset(Z_Malloc(sizeof(type) * (count), PU_STATIC, NULL), 0, sizeof(type) * (count)))

extern art_t ed_art;
// Under the later rules, how far each sector's flats have moved: the floor's x and y, and then the ceiling's.
extern const fixed_t (*ed_flat_offsets)[4];
// Whether a power-up's colormap is the sky's too, as MBF has it.
extern int ed_tints_sky;

// A flag of things under the later rules.
#define MF_TRANSLUCENT 0x80000000

// A post is its row, its length, a spare byte, its texels and another spare byte.
#define POST_HEADER 3
#define NO_MORE_POSTS 0xff

static inline const byte *posts_of(const patch_t *patch, int column)
{
    int offset;

    memcpy(&offset, (const byte *) patch + offsetof(patch_t, columnofs) + column * sizeof offset, sizeof offset);
    return (const byte *) patch + offset;
}

static inline const byte *next_post(const byte *post)
{
    return post + POST_HEADER + post[1] + 1;
}

// `last` is the row of the post before, or 0. In a tall patch, a row that is not below that one counts from it.
static inline int post_row(const byte *post, int last)
{
    return post[0] > last ? post[0] : last + post[0];
}

void ed_bake_viewports(void);
void ed_bake_textures(void);
void ed_bake_sprites(void);
void ed_bake_stamps(void);
picture_t ed_picture(int lump);
const classic_viewport_t *ed_viewport(int blocks, int low);

// Each draws a player's view and its border. `sight` may be NULL.
void ed_render_classic(const player_t *player, int blocks, int low, const sight_t *sight);
void ed_render_sized(const player_t *player, int blocks, int low, const sight_t *sight);

#endif
