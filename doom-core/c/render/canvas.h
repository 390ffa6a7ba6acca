// The frame that is being drawn, and where the layer of flat pictures goes in it.

#ifndef CANVAS_H
#define CANVAS_H

#include "doomtype.h"
#include "i_video.h"
#include "v_patch.h"

#define LONGEST_SIDE 16384
// The layer's rows above the status bar.
#define ABOVE_BAR 168

// Where patches go: on the layer itself, or straight to the canvas as if the layer lay in that part of it.
enum { ON_LAYER, AT_CENTRE, AT_TOP, AT_TOP_LEFT, AT_BOTTOM, AT_BOTTOM_LEFT };
// What drawing a view does. In a layered frame the weapon is listed, and the world may be drawn elsewhere.
enum { WHOLE_VIEW, WEAPON_APART, NO_WORLD, NO_WEAPON };
// Which patches are listed for a layered frame, and not drawn.
enum { LISTS_NONE, LISTS_ALL, LISTS_AFTER_BACKDROP };

typedef struct
{
    // Row by row. In a classic frame these are the layer's own.
    byte *pixels;
    // As much as ed_scratch_bytes asks for, holding anything.
    byte *scratch;
    int width, height;
    // The largest part of the frame that is shown at 4:3.
    int layer_width, layer_height;
    int anchor, pass, lists;
} canvas_t;

typedef struct
{
    int left, top, width, height;
} area_t;

extern canvas_t ed_canvas;

static inline boolean is_classic(void)
{
    return ed_canvas.pixels == I_VideoBuffer;
}

// The canvas's first row of the status bar.
int ed_bar_top(void);
// The patch that fills the layer behind all else, or NULL. If it was made for wide screens, its sides are shown too.
void ed_note_backdrop(const patch_t *patch);
// Fills what is above the status bar, but for a view at this place.
void ed_draw_border(int left, int top, int width, int height);
// Scaled as the layer is, with its top left corner at this pixel of the canvas.
void ed_draw_scaled(int left, int top, const patch_t *patch);
// The same at a pixel of the layer, which lies where the anchor says.
void ed_draw_anchored(int x, int y, const patch_t *patch, boolean flipped);

// In src/render/stamps.rs. What they refuse must be drawn.
boolean ed_list_patch(const patch_t *patch, int left, int top, boolean flipped);
boolean ed_list_weapon(const patch_t *patch, const byte *colormap, int usual, const int sampling[5]);
void ed_list_erasure(const area_t *area);
boolean ed_has_listed(void);

#endif
