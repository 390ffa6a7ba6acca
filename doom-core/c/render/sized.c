// The 3D view at any size and shape.
//
// It is drawn a column after another into scratch memory, where a column's pixels are neighbours, and turned into
// rows at the end. Floors are drawn by columns too, so every loop writes in order.

#include "d_loop.h"
#include "render.h"

#define MOST_COLUMNS LONGEST_SIDE
// From a pixel to the one below.
#define PITCH 1

// Rows of pixels in a map unit.
typedef float scale_t;

typedef struct
{
    // In low detail `width` is half of `screen_width`, and each column is doubled at the end.
    int width, height, screen_width, low;
    int left, top;
    // From a pixel to the one on its right.
    int stride;
    // The columns and the rows that a map unit covers at a distance of one unit.
    float focal_x, focal_y;
    // From a scale to its place in `scalelight`.
    float nearness;
    const byte (*scalelight)[MAXLIGHTSCALE];
    // Of the weapon's 200 rows, the one that the bottom of the view cuts.
    int weapon_bottom;
    // The rows that the sky must fill.
    float sky_rows;
} viewport_t;

#include "scene/scene.h"
#include "sized/perspective.c"
#include "scene/draw.c"
#include "scene/tall.c"
#include "scene/guises.c"
#include "sized/magnify.c"
#include "sized/planes.c"
#include "scene/things.c"
#include "scene/segs.c"
#include "scene/bsp.c"
#include "scene/frame.c"

// An odd multiple of sixteen, so that neighbouring columns fall in different sets of the processor's cache.
static int stride_for(int height)
{
    return ((height + 15) & ~15) | 16;
}

// Enough for one wall's clips and texture columns, or one subsector, or one sprite.
static size_t arena_margin(int width)
{
    return 3 * (width + 16) * sizeof(short) + 256;
}

static size_t arena_bytes(int width)
{
    return (256 << 10) + 64 * arena_margin(width);
}

size_t ed_scratch_bytes(int width, int height)
{
    return arena_bytes(width) + (size_t) width * stride_for(height);
}

// A smaller view shows the same as the usual one, in fewer pixels.
static viewport_t viewport_for(int blocks, int low)
{
    int room = blocks == FULL_SCREEN ? ed_canvas.height : ed_bar_top(), tenths = min(blocks, USUAL_VIEW);
    viewport_t viewport = { .screen_width = ed_canvas.width * tenths / 10, .height = room * tenths / 10, .low = low };

    viewport.width = (viewport.screen_width + low) >> low;
    viewport.left = (ed_canvas.width - viewport.screen_width) / 2;
    viewport.top = (room - viewport.height) / 2;
    viewport.stride = stride_for(viewport.height);
    viewport.focal_x = ed_canvas.layer_width * tenths / (20.0f * (1 + low));
    viewport.focal_y = ed_canvas.layer_height * tenths * (SCREENWIDTH / 20.0f) / SCREENHEIGHT;
    viewport.nearness = (SCREENWIDTH / 2 << (FRACBITS - LIGHTSCALESHIFT)) / viewport.focal_y;
    viewport.scalelight = ed_viewport(USUAL_VIEW, false)->scalelight;
    viewport.weapon_bottom = (SCREENHEIGHT + (blocks == FULL_SCREEN ? SCREENHEIGHT : ABOVE_BAR)) / 2;
    viewport.sky_rows = viewport.height;
    return viewport;
}

// Interleaving the two halves four times over turns sixteen columns into sixteen rows.
static INLINE void turn_tile(bytes_t tile[16])
{
    UNROLLED
    for (int round = 0; round < 4; round++)
    {
        bytes_t mixed[16];

        UNROLLED
        for (int i = 0; i < 8; i++)
        {
            mixed[2 * i] = interleave_low(tile[i], tile[i + 8]);
            mixed[2 * i + 1] = interleave_high(tile[i], tile[i + 8]);
        }
        UNROLLED
        for (int i = 0; i < 16; i++)
            tile[i] = mixed[i];
    }
}

// Copies sixteen rows of sixteen columns to the canvas. Past the view's last row they go to a spare place.
static APART void show_tile(const viewport_t *viewport, int x, int y)
{
    const int stride = viewport->stride, low = viewport->low, rows = viewport->height - y, width = ed_canvas.width;
    const byte *from = scene.corner + y;
    byte *to = ed_canvas.pixels + (viewport->top + y) * width + viewport->left + x;
    bytes_t tile[16];

    UNROLLED
    for (int i = 0; i < 16; i++)
        tile[i] = *(const bytes_t *) (from + ((x + i) >> low) * stride);
    turn_tile(tile);
    UNROLLED
    for (int i = 0; i < 16; i++)
        *(bytes_t *) (i < rows ? to + i * width : ed_canvas.scratch) = tile[i];
}

// The canvas is written in order. The last tile of a row overlaps the one before.
static void show(const viewport_t *viewport)
{
    for (int y = 0; y < viewport->height; y += 16)
        for (int x = 0; x < viewport->screen_width; x += 16)
            show_tile(viewport, min(x, viewport->screen_width - 16), y);
}

static void draw(const player_t *player, const viewport_t *viewport, const sight_t *sight)
{
    scene.free = ed_canvas.scratch;
    scene.corner = ed_canvas.scratch + arena_bytes(ed_canvas.width);
    scene.full = scene.corner - arena_margin(ed_canvas.width);
    memset(scene.corner, 0, viewport->width * viewport->stride);
    render(player, viewport, sight);
    show(viewport);
}

void ed_render_sized(const player_t *player, int blocks, int low, const sight_t *sight)
{
    const viewport_t viewport = viewport_for(blocks, low != 0);

    if (blocks < USUAL_VIEW)
        ed_draw_border(viewport.left, viewport.top, viewport.screen_width, viewport.height);
    draw(player, &viewport, sight);
}

// Fills a canvas that stands in for the frame's with the world, as a view of so many `rows` shows it at this scale.
void ed_render_plate(const player_t *player, int blocks, int low, int rows, float scale)
{
    viewport_t viewport = viewport_for(clamp(blocks, SMALLEST_VIEW, FULL_SCREEN), low != 0);

    viewport.left = viewport.top = 0;
    viewport.screen_width = ed_canvas.width;
    viewport.width = (ed_canvas.width + viewport.low) >> viewport.low;
    viewport.height = ed_canvas.height;
    viewport.stride = stride_for(viewport.height);
    viewport.focal_x *= scale;
    viewport.focal_y *= scale;
    viewport.nearness /= scale;
    viewport.sky_rows = rows * scale;
    draw(player, &viewport, NULL);
}

// Where the view lies in the frame, classic or not, and its focal lengths.
void ed_view_area(int blocks, area_t *area, float focal[2])
{
    const viewport_t sized = viewport_for(clamp(blocks, SMALLEST_VIEW, FULL_SCREEN), false);
    const classic_viewport_t *classic = ed_viewport(blocks, false);

    *area = is_classic() ? (area_t) { classic->left, classic->top, classic->screen_width, classic->height }
                         : (area_t) { sized.left, sized.top, sized.screen_width, sized.height };
    focal[0] = sized.focal_x;
    focal[1] = sized.focal_y;
}
