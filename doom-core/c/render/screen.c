// Rewritten from id Software's renderer (v_video.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// The layer of 320 by 200, which the engine calls the screen, and the drawing of flat pictures on it. Whatever falls
// outside is clipped.

#include "render.h"
#include "v_video.h"

#define SCREEN_BYTES (SCREENWIDTH * SCREENHEIGHT)

// A vector may start at any pixel. Aligned, so that it touches no more pages than it must.
static _Alignas(4096) byte screen[SCREEN_BYTES + sizeof(bytes_t)];
byte *I_VideoBuffer = screen;
static byte *target = screen;

// Sixteen pixels of a row, and a mask of those that show through.
typedef struct
{
    bytes_t pixels, kept;
} cell_t;

// A patch as rows of vectors. The status bar and the font are drawn in every frame, so theirs are baked.
typedef struct
{
    const patch_t *patch;
    cell_t *cells;
} stamp_t;

#define STAMP_SLOTS 512
#define LARGEST_STAMP 64

static stamp_t stamps[STAMP_SLOTS];

static stamp_t *stamp_for(const patch_t *patch)
{
    unsigned at = (uint32_t) (uintptr_t) patch * 0x9e3779b1u >> 23;

    while (stamps[at].patch && stamps[at].patch != patch)
        at = (at + 1) % STAMP_SLOTS;
    return &stamps[at];
}

// False if the lump is not a small, sound patch: only its name has suggested that it is one.
static boolean bake_stamp(picture_t picture)
{
    const patch_t *patch = picture.patch;
    int width = picture.width, height = patch ? patch->height : 0, across = (width + 15) / 16;
    byte pixels[LARGEST_STAMP][LARGEST_STAMP] = { 0 }, kept[LARGEST_STAMP][LARGEST_STAMP];

    if (width < 1 || width > LARGEST_STAMP || height < 1 || height > LARGEST_STAMP
        || picture.end - (const byte *) patch < (int) offsetof(patch_t, columnofs) + 4 * width)
        return false;
    memset(kept, 0xff, sizeof kept);
    for (int x = 0; x < width; x++)
    {
        for (const byte *post = posts_of(patch, x);; post = next_post(post))
        {
            if (post < (const byte *) patch || post >= picture.end)
                return false;
            if (*post == NO_MORE_POSTS)
                break;
            if (post + 1 == picture.end || next_post(post) > picture.end || post[0] + post[1] > height)
                return false;
            for (int y = 0; y < post[1]; y++)
                pixels[post[0] + y][x] = post[POST_HEADER + y], kept[post[0] + y][x] = 0;
        }
    }
    stamp_t *stamp = stamp_for(patch);

    *stamp = (stamp_t) { patch, NEW(cell_t, across * height) };
    for (int i = 0; i < across * height; i++)
    {
        stamp->cells[i].pixels = *(bytes_t *) &pixels[i % height][i / height * 16];
        stamp->cells[i].kept = *(bytes_t *) &kept[i % height][i / height * 16];
    }
    return true;
}

void ed_bake_stamps(void)
{
    for (int lump = numlumps - 1, baked = 0; lump >= 0 && baked < STAMP_SLOTS / 2; lump--)
        if (!strncmp(lumpinfo[lump].name, "ST", 2) && W_CheckNumForName(lumpinfo[lump].name) == lump)
            baked += bake_stamp(ed_picture(lump));
}

static APART void draw_posts(int left, int top, const patch_t *patch, boolean flipped)
{
    if (ed_canvas.anchor != ON_LAYER)
    {
        ed_draw_anchored(left, top, patch, flipped);
        return;
    }
    for (int x = max(left, 0); x < min(left + patch->width, SCREENWIDTH); x++)
    {
        const byte *post = posts_of(patch, flipped ? patch->width - 1 - (x - left) : x - left);

        for (int row = 0; *post != NO_MORE_POSTS; post = next_post(post))
        {
            row = post_row(post, row);
            int y = max(top + row, 0), limit = min(top + row + post[1], SCREENHEIGHT);
            const byte *source = post + POST_HEADER + y - (top + row);

            SCALAR_LOOP
            for (byte *pixels = target + x; y < limit; y++)
                pixels[y * SCREENWIDTH] = *source++;
        }
    }
}

// Far enough that no patch reaches the screen from there, and near enough that no sum overflows.
static int within_reach(int position)
{
    return clamp(position, -(1 << 20), 1 << 20);
}

static boolean is_backdrop(int x, int y, const patch_t *patch)
{
    return patch->width == SCREENWIDTH && x == 0 && y == 0 && target == screen && ed_canvas.anchor == ON_LAYER;
}

static APART boolean is_listed(int x, int y, const patch_t *patch, boolean flipped)
{
    if (ed_canvas.lists == LISTS_AFTER_BACKDROP && is_backdrop(x, y, patch) && !ed_has_listed())
        return false;
    return ed_list_patch(patch, x, y, flipped);
}

void V_DrawPatch(int x, int y, patch_t *patch)
{
    const stamp_t *stamp = stamp_for(patch);
    int width = patch->width, height = patch->height;

    x = within_reach(x) - patch->leftoffset;
    y = within_reach(y) - patch->topoffset;
    if (ed_canvas.lists && is_listed(x, y, patch, false))
        return;
    if (!stamp->patch || target != screen || ed_canvas.anchor != ON_LAYER || x < 0 || y < 0 || x + width > SCREENWIDTH
        || y + height > SCREENHEIGHT)
    {
        if (is_backdrop(x, y, patch))
            ed_note_backdrop(patch);
        draw_posts(x, y, patch, false);
        return;
    }
    const cell_t *cell = stamp->cells;

    for (int left = x; left < x + width; left += 16)
    {
        for (int row = y; row < y + height; row++, cell++)
        {
            bytes_t *pixels = (bytes_t *) (screen + row * SCREENWIDTH + left);

            *pixels = (*pixels & cell->kept) | cell->pixels;
        }
    }
}

void V_DrawPatchDirect(int x, int y, patch_t *patch)
{
    V_DrawPatch(x, y, patch);
}

void V_DrawPatchFlipped(int x, int y, patch_t *patch)
{
    x = within_reach(x) - patch->leftoffset;
    y = within_reach(y) - patch->topoffset;
    if (!ed_canvas.lists || !is_listed(x, y, patch, true))
        draw_posts(x, y, patch, true);
}

// `source` is as large as the screen.
void V_CopyRect(int from_x, int from_y, byte *source, int width, int height, int x, int y)
{
    int left = max(-min(from_x, x), 0), right = min(width, SCREENWIDTH - max(from_x, x));
    int top = max(-min(from_y, y), 0), bottom = min(height, SCREENHEIGHT - max(from_y, y));

    if (ed_canvas.lists)
        ed_list_erasure(&(area_t) { x, y, width, height });
    for (int row = top; row < bottom; row++)
    {
        const byte *from = source + (from_y + row) * SCREENWIDTH + from_x;
        byte *to = target + (y + row) * SCREENWIDTH + x;
        int at = left;

        // These rows are too short to be worth a call to memcpy.
        SCALAR_LOOP
        for (; at + 16 <= right; at += 16)
            *(bytes_t *) (to + at) = *(const bytes_t *) (from + at);
        SCALAR_LOOP
        for (; at + 4 <= right; at += 4)
            memcpy(to + at, from + at, 4);
        SCALAR_LOOP
        for (; at < right; at++)
            to[at] = from[at];
    }
}

void V_UseBuffer(byte *buffer) { target = buffer; }
void V_RestoreBuffer(void) { target = screen; }

// Every frame is drawn whole, so nothing needs marking.
void V_MarkRect(int x, int y, int width, int height) {}
