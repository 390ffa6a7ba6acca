// Rewritten from id Software's renderer (r_defs.h), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// The 3D view. It gives vanilla's pixels, so its arithmetic rounds where vanilla's does, but it is a pure
// function of the game: it keeps nothing between frames, and any positions and heights are safe in it.
//
// bsp.c visits the map from front to back. segs.c narrows each screen column's window, draws the walls
// and notes what they leave to planes.c and things.c. draw.c holds the loops that write pixels.

#ifndef RENDER_H
#define RENDER_H

#include "doomstat.h"
#include "geometry.h"
#include "i_video.h"
#include "r_local.h"
#include "r_sky.h"
#include "vectors.h"
#include "w_wad.h"
#include "z_zone.h"

#define COLORMAPS 34
#define ABOVE_BAR 168
// Columns wrap after this many texels, whatever the texture's height.
#define COLUMN_TEXELS 128
// Arrays with an entry for each screen column are this long, so that a vector may start at any column.
#define COLUMNS (SCREENWIDTH + 32)

// For a function that should have the registers to itself, or leave them to its caller.
#define APART __attribute__((noinline))
#define INLINE inline __attribute__((always_inline))

// What follows from the view's size and detail.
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
} viewport_t;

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
} texture_t;

typedef struct
{
    const patch_t *patch;
    const byte *end;
    short width, left, top;
} picture_t;

// The game data's pictures, as baked.
typedef struct
{
    byte colormaps[COLORMAPS][256];
    // By light level and distance.
    byte zlight[LIGHTLEVELS][MAXLIGHTZ];
    const viewport_t *viewports;
    texture_t *textures;
    const byte **flats;
    picture_t *sprites;
    const byte *border_flat;
    patch_t *border[8];
} art_t;

// A floor or ceiling, with at most one run of rows in each column.
struct visplane
{
    fixed_t height;
    short flat, light, first, last;
    // The next to draw, and the next with the same hash.
    struct visplane *next, *alike;
    // NULL until a wall marks it. An empty column's top is 255.
    struct
    {
        byte tops[COLUMNS], bottoms[COLUMNS];
    } *rows;
};

// A wall that may hide things, or that has a masked texture.
struct drawseg
{
    struct drawseg *nearer;
    short first, last;
    const seg_t *seg;
    fixed_t scale, scale_step, least_scale, most_scale;
    // It hides things whose feet are below the one, or whose head is above the other.
    fixed_t bsilheight, tsilheight;
    // By screen column: the last row hidden from above and the first from below. NULL if it hides none.
    const short *ceilingclip, *floorclip;
    // The texture's column for each screen column, SHRT_MAX once it is drawn. NULL with no such texture.
    short *maskedtexturecol;
};

// One column of pixels to draw.
typedef struct
{
    const byte *source, *colormap;
    byte *pixel;
    fixed_t position, step;
    int count;
} drawvars_t;

enum { LABEL_WALL = 1, LABEL_FLOOR, LABEL_CEILING, LABEL_SKY, LABEL_WEAPON, LABEL_THINGS = 16 };
#define MOST_SPRITES 4096

// What the view shows besides colours. The buffers cover the screen, and start as zeros.
typedef struct
{
    uint16_t *depth, *labels;
    // For each label from LABEL_THINGS; MOST_SPRITES of them.
    const mobj_t **things;
} sight_t;

// Everything that a frame writes besides pixels. It is one block, used from the middle outwards, because
// a fresh instance pays for each page that it touches.
typedef struct
{
    // The walk's stack, which grows down: a node above a bit for the side still to visit.
    uint16_t pending[NF_SUBSECTOR];

    const viewport_t *viewport;
    fixed_t x, y, z, cosine, sine;
    angle_t angle;
    int extralight;
    // 0, or the colormap that a power-up gives everything.
    int fixedcolormap;
    byte scalelightfixed[MAXLIGHTZ];
    int fuzz;
    byte *corner;
    // Written and never read.
    byte spare;
    const sight_t *sight;
    // If set, the walk only marks the lines that it sees here.
    byte *seen;

    // A bit for each column that a wall has closed.
    uint64_t solidcols[SCREENWIDTH / 64];
    // For each column, the last row hidden from above and the first from below. Never outside -1 and the
    // view's height on their open sides, which is what keeps every column on the screen.
    short ceilingclip[COLUMNS], floorclip[COLUMNS];
    short screenheightarray[COLUMNS], negonearray[COLUMNS];

    const sector_t *sector;
    struct visplane *floor, *ceiling;
    struct visplane *visplanes, **visplanes_end, *visplanes_by_hash[64];
    struct drawseg *drawsegs;
    struct vissprite *sprites;
    int sprite_count;

    size_t used;
    _Alignas(16) byte arena[1 << 20];
} frame_t;

// Zeroed, and kept for good. Only while baking.
#define NEW(type, count) ((type *) memset(Z_Malloc(sizeof(type) * (count), PU_STATIC, NULL), 0, sizeof(type) * (count)))

extern art_t ed_art;
extern frame_t ed_frame;

// Whether the arena holds one more wall, subsector or sprite. What does not fit is left out of the frame.
static inline boolean has_room(void)
{
    return ed_frame.used < sizeof ed_frame.arena - 8192;
}

static inline void *take(size_t bytes)
{
    void *taken = ed_frame.arena + ed_frame.used;

    ed_frame.used += (bytes + 7) & ~7;
    return taken;
}

static inline int light_level(int light, int contrast)
{
    return clamp((light >> LIGHTSEGSHIFT) + ed_frame.extralight + contrast, 0, LIGHTLEVELS - 1);
}

// The colormap for each scale, at a sector's light.
static inline const byte *scalelight_at(int light, int contrast)
{
    return ed_frame.fixedcolormap ? ed_frame.scalelightfixed : ed_frame.viewport->scalelight[light_level(light, contrast)];
}

static inline const byte *colormap_at(const byte *colormaps, fixed_t scale)
{
    unsigned index = (unsigned) scale >> LIGHTSCALESHIFT;

    return ed_art.colormaps[colormaps[index < MAXLIGHTSCALE ? index : MAXLIGHTSCALE - 1]];
}

// Walls along the map's axes are a step darker or lighter.
static inline int contrast_of(const seg_t *seg)
{
    return seg->v1->y == seg->v2->y ? -1 : seg->v1->x == seg->v2->x;
}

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

// `middle` is the texel at the height of the eye.
static inline drawvars_t column(int x, int top, int bottom, const byte *source, const byte *colormap, fixed_t middle,
                              fixed_t step)
{
    byte *pixel = ed_frame.corner + top * SCREENWIDTH + x;
    fixed_t position = middle + (top - (ed_frame.viewport->height >> 1)) * step;

    return (drawvars_t) { source, colormap, pixel, position, step, bottom - top + 1 };
}

// Columns are drawn in batches of up to this many, so that working one out never waits on drawing another.
#define BATCH 64

void ed_bake_viewports(void);
void ed_bake_textures(void);
void ed_bake_sprites(void);
void ed_bake_stamps(void);
picture_t ed_picture(int lump);
const viewport_t *ed_viewport(int blocks, int low);

void ed_render_bsp(void);
// `bearing` is that of the seg's first vertex from the eye.
void ed_store_wall_range(const seg_t *seg, angle_t bearing, int first, int last);

struct visplane *ed_find_plane(fixed_t height, int flat, int light);
struct visplane *ed_check_plane(struct visplane *plane, int first, int last);
void ed_draw_planes(void);

void ed_add_sprites(sector_t *sector);
void ed_draw_masked(void);
void ed_draw_psprites(const player_t *player);

void ed_draw_columns(const drawvars_t *columns, int count, int label);
void ed_draw_spans(const drawvars_t *spans, int count);
void ed_draw_column_carefully(const drawvars_t *column, int room, boolean wraps, int label);
void ed_draw_fuzz(const drawvars_t *column, int label);
void ed_note(const byte *pixel, int count, int stride, int64_t distance, int label);

#endif
