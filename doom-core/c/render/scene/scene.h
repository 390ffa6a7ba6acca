// Rewritten from id Software's renderer (r_defs.h), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// What both 3D views share. The file that includes this has defined MOST_COLUMNS, PITCH, scale_t and viewport_t.
//
// bsp.c visits the map from front to back. segs.c narrows each screen column's window, draws the walls
// and notes what they leave to planes.c and things.c. draw.c holds the loops that write columns. Each view has its
// own planes.c, and its own perspective.c, which says where on the screen anything falls.

// Arrays with an entry for each screen column are this long, so that a vector may start at any column.
#define COLUMNS (MOST_COLUMNS + 32)
// Columns are drawn in batches of up to this many, so that working one out never waits on drawing another.
#define BATCH 64

typedef struct
{
    int first, limit;
} columns_t;

// For some columns, the rows that one surface fills.
typedef struct
{
    short tops[COLUMNS], bottoms[COLUMNS];
} tier_t;

// A wall that may hide things, or that has a masked texture.
struct drawseg
{
    struct drawseg *nearer;
    short first, last;
    const seg_t *seg;
    scale_t scale, scale_step, least_scale, most_scale;
    // It hides things whose feet are below the one, or whose head is above the other.
    fixed_t bsilheight, tsilheight;
    // By screen column: the last row hidden from above and the first from below. NULL if it hides none.
    const short *ceilingclip, *floorclip;
    // The texture's column for each screen column, SHRT_MAX once it is drawn. NULL with no such texture.
    short *maskedtexturecol;
};

// Eight drawsegs, whose columns a sprite compares with its own all at once.
typedef struct
{
    shorts_t firsts, lasts;
    const struct drawseg *drawsegs[8];
} octet_t;

struct vissprite
{
    struct vissprite *next;
    const mobj_t *thing;
    const picture_t *picture;
    // NULL for fuzz.
    const byte *colormap;
    int first, last;
    scale_t scale;
    fixed_t middle;
    // The picture's column at `first`, and its step.
    fixed_t position, step;
};

// One column of pixels to draw.
typedef struct
{
    const byte *source, *colormap;
    byte *pixel;
    fixed_t position, step;
    int count;
} drawvars_t;

// Everything that a frame writes besides pixels. It is one block, used from the middle outwards, because
// a fresh instance pays for each page that it touches.
static struct
{
    // The walk's stack, which grows down: a node above a bit for the side still to visit. The loader allows no
    // deeper tree.
    int pending[512];

    const viewport_t *viewport;
    fixed_t x, y, z;
    angle_t angle;
    // Of the angle.
    scale_t cosine, sine;
    int extralight;
    // 0, or the colormap that a power-up gives everything.
    int fixedcolormap;
    byte scalelightfixed[MAXLIGHTZ];
    int fuzz;
    // The view's first pixel.
    byte *corner;
    // Written and never read.
    byte spare;
    const sight_t *sight;
    // If set, the walk only marks the lines that it sees here.
    byte *seen;
    // Whether it is drawn by the later rules, and then what gives the eye's sector its false heights, or NULL.
    boolean is_later;
    const sector_t *control;

    const sector_t *sector;
    struct visplane *floor, *ceiling;
    struct drawseg *drawsegs;
    struct vissprite *sprites;
    int drawseg_count, sprite_count;

    // What is left of the arena. Past `full` there is room for one more wall, subsector or sprite.
    byte *free, *full;

    // A bit for each column that a wall has closed.
    uint64_t solidcols[MOST_COLUMNS / 64];
    // For each column, the last row hidden from above and the first from below. Never outside -1 and the
    // view's height on their open sides, which is what keeps every column on the screen.
    short ceilingclip[COLUMNS], floorclip[COLUMNS];
    short screenheightarray[COLUMNS], negonearray[COLUMNS];
} scene;

// What does not fit in the arena is left out of the frame.
static inline boolean has_room(void)
{
    return scene.free < scene.full;
}

static inline void *take(size_t bytes)
{
    void *taken = scene.free;

    scene.free += (bytes + 7) & ~7;
    return taken;
}

static inline int light_level(int light, int contrast)
{
    return clamp((light >> LIGHTSEGSHIFT) + scene.extralight + contrast, 0, LIGHTLEVELS - 1);
}

// The colormap for each scale, at a sector's light.
static inline const byte *scalelight_at(int light, int contrast)
{
    return scene.fixedcolormap ? scene.scalelightfixed : scene.viewport->scalelight[light_level(light, contrast)];
}

// The colormap for each distance, at a sector's light.
static inline const byte *zlight_at(int light)
{
    return scene.fixedcolormap ? scene.scalelightfixed : ed_art.zlight[light_level(light, 0)];
}

// Walls along the map's axes are a step darker or lighter.
static inline int contrast_of(const seg_t *seg)
{
    return seg->v1->y == seg->v2->y ? -1 : seg->v1->x == seg->v2->x;
}

// Says what the pixel at this place in the frame shows.
static inline void note(size_t at, int64_t distance, int label)
{
    int64_t units = distance >> FRACBITS;

    scene.sight->depth[at] = label == LABEL_SKY ? UINT16_MAX : label == LABEL_WEAPON ? 0
                           : units < 1 ? 1 : units < UINT16_MAX ? units : UINT16_MAX - 1;
    scene.sight->labels[at] = label;
}
