// Flat pictures in a frame of any size. A pixel of the canvas shows the layer's pixel that lies under its centre.

#include "render.h"

// A picture for wide screens, and its middle 320 columns, which are what the engine draws.
typedef struct
{
    const patch_t *middle, *whole;
} wide_picture_t;

canvas_t ed_canvas;
static const wide_picture_t *wide_pictures;
static int wide_count;
static const patch_t *backdrop;

// The first of `size` pixels that shows this one of the layer's `extent`, or a later one. It may lie outside both.
static int scaled(int at, int size, int extent)
{
    int64_t twice = (int64_t) 2 * at * size + extent - 1;

    return (twice - (twice < 0 ? 2 * extent - 1 : 0)) / (2 * extent);
}

static int across(int x) { return scaled(x, ed_canvas.layer_width, SCREENWIDTH); }
static int down(int y) { return scaled(y, ed_canvas.layer_height, SCREENHEIGHT); }

// The layer's pixel that this one of `size` shows.
static int unscaled(int at, int size, int extent)
{
    return (2 * at + 1) * extent / (2 * size);
}

static int spare_columns(void) { return ed_canvas.width - ed_canvas.layer_width; }
static int spare_rows(void) { return ed_canvas.height - ed_canvas.layer_height; }

int ed_bar_top(void)
{
    return spare_rows() + down(ABOVE_BAR);
}

// Fills some rows of the canvas from a picture whose rows are `pitch` apart and wrap by `mask`, as its columns do. Its
// first pixel is at `left`, `top`, and `width` columns show it.
static void stretch(const byte *source, int pitch, int mask, int left, int top, int width, int first, int limit)
{
    uint16_t *columns = (uint16_t *) ed_canvas.scratch;
    const byte *before = NULL;

    for (int x = 0; x < width; x++)
        columns[x] = unscaled(x, ed_canvas.layer_width, SCREENWIDTH) & mask;
    for (int y = first; y < limit; y++)
    {
        const byte *from = source + (unscaled(y - top, ed_canvas.layer_height, SCREENHEIGHT) & mask) * pitch;
        byte *to = ed_canvas.pixels + y * ed_canvas.width + left;

        if (from == before)
            memcpy(to, to - ed_canvas.width, width);
        else
            for (int x = 0; x < width; x++)
                to[x] = from[columns[x]];
        before = from;
    }
}

static void tile_border(int left, int width, int first, int limit)
{
    stretch(ed_art.border_flat, 64, 63, left, 0, width, first, limit);
}

// The patch's corner is at `x`, `y` on a layer whose own is at `left`, `top`.
static void draw_patch(int left, int top, int x, int y, const patch_t *patch, boolean flipped)
{
    const int width = ed_canvas.width, height = ed_canvas.height;

    for (int column = 0; column < patch->width; column++)
    {
        int first = max(left + across(x + column), 0), limit = min(left + across(x + column + 1), width);
        const byte *post = posts_of(patch, flipped ? patch->width - 1 - column : column);

        for (int start = 0; first < limit && *post != NO_MORE_POSTS; post = next_post(post))
        {
            start = post_row(post, start);
            int row = max(top + down(y + start), 0);

            for (int texel = 0; texel < post[1]; texel++)
                for (int end = min(top + down(y + start + texel + 1), height); row < end; row++)
                    for (int at = first; at < limit; at++)
                        ed_canvas.pixels[row * width + at] = post[POST_HEADER + texel];
        }
    }
}

// The picture for wide screens that a patch is the middle of, or NULL.
static const patch_t *whole_of(const patch_t *middle)
{
    for (int i = 0; i < wide_count; i++)
        if (wide_pictures[i].middle == middle)
            return wide_pictures[i].whole;
    return NULL;
}

// Its middle lies on the layer, from row `y` of that.
static void draw_wide(const patch_t *whole, int top, int y)
{
    if (whole && spare_columns())
        draw_patch(spare_columns() / 2, top, (SCREENWIDTH - whole->width - 1) / 2, y - whole->topoffset, whole, false);
}

void ed_set_wide_pictures(const wide_picture_t *pictures, int count)
{
    wide_pictures = pictures;
    wide_count = count;
}

void ed_note_backdrop(const patch_t *patch)
{
    backdrop = patch;
}

void ed_clear_page(void)
{
    memset(I_VideoBuffer, 0, SCREENWIDTH * SCREENHEIGHT);
    backdrop = NULL;
}

// Shows the whole layer in the middle. Beside it is the rest of its backdrop, and then black.
void ed_show_page(void)
{
    int top = spare_rows() / 2;

    memset(ed_canvas.pixels, 0, ed_canvas.width * ed_canvas.height);
    draw_wide(whole_of(backdrop), top, 0);
    stretch(I_VideoBuffer, SCREENWIDTH, -1, spare_columns() / 2, top, ed_canvas.layer_width, top,
            top + ed_canvas.layer_height);
}

// Shows the layer's status bar at the bottom. Beside it is the rest of its picture, and then the border's flat.
void ed_show_bar(void)
{
    int left = spare_columns() / 2, right = left + ed_canvas.layer_width;

    tile_border(0, left, ed_bar_top(), ed_canvas.height);
    tile_border(right, ed_canvas.width - right, ed_bar_top(), ed_canvas.height);
    if (wide_count)
        draw_wide(whole_of(W_CacheLumpName("STBAR", PU_STATIC)), spare_rows(), ABOVE_BAR);
    stretch(I_VideoBuffer, SCREENWIDTH, -1, left, spare_rows(), ed_canvas.layer_width, ed_bar_top(), ed_canvas.height);
}

void ed_draw_scaled(int left, int top, const patch_t *patch)
{
    draw_patch(left, top, -patch->leftoffset, -patch->topoffset, patch, false);
}

// Where the layer's top left corner lies.
void ed_corner_at(int anchor, int corner[2])
{
    corner[0] = anchor == AT_TOP_LEFT || anchor == AT_BOTTOM_LEFT ? 0 : spare_columns() / 2;
    corner[1] = anchor == AT_CENTRE ? spare_rows() / 2 : anchor >= AT_BOTTOM ? spare_rows() : 0;
}

void ed_draw_anchored(int x, int y, const patch_t *patch, boolean flipped)
{
    int corner[2];

    ed_corner_at(ed_canvas.anchor, corner);
    draw_patch(corner[0], corner[1], x, y, patch, flipped);
}

// The bevel's pieces are eight pixels of the layer long. The last of each side is moved back to end with it.
void ed_draw_border(int left, int top, int width, int height)
{
    int wide = max(across(8), 1), high = max(down(8), 1);
    int xs[2] = { left - wide, left + width }, ys[2] = { top - high, top + height };

    tile_border(0, ed_canvas.width, 0, ed_bar_top());
    for (int side = 0; side < 2; side++)
    {
        for (int x = left; x < xs[1]; x += wide)
            ed_draw_scaled(min(x, xs[1] - wide), ys[side], ed_art.border[side]);
        for (int y = top; y < ys[1]; y += high)
            ed_draw_scaled(xs[side], min(y, ys[1] - high), ed_art.border[2 + side]);
    }
    for (int corner = 0; corner < 4; corner++)
        ed_draw_scaled(xs[corner % 2], ys[corner / 2], ed_art.border[4 + corner]);
}
