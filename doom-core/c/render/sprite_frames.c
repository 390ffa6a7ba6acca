// Rewritten from id Software's renderer (r_things.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// Bakes the table from a sprite, frame and rotation to a picture.

#include <strings.h>

#include "deh_str.h"
#include "i_system.h"
#include "render.h"

#define MOST_FRAMES 29
#define ROTATIONS 8

int firstspritelump, numsprites;
spritedef_t *sprites;

// S_END, which is empty, stands for every picture that the game data lacks.
static int blank;

void ed_bake_sprites(void)
{
    firstspritelump = W_GetNumForName("S_START") + 1;
    blank = W_GetNumForName("S_END") - firstspritelump;
    if (blank > SHRT_MAX)
        I_Error("the game data has %d sprite pictures, and the engine takes %d", blank, SHRT_MAX);
    ed_art.sprites = NEW(picture_t, blank + 1);
    for (int i = 0; i < blank; i++)
        ed_art.sprites[i] = ed_picture(firstspritelump + i);
}

// `code` is a frame's letter and a rotation's digit, 0 for all. Gives the number of frames that it implies.
static int install(spriteframe_t *frames, const char *code, int picture, boolean flipped)
{
    unsigned frame = code[0] - 'A', rotation = code[1] - '0';

    if (frame >= MOST_FRAMES || rotation > ROTATIONS)
        return 0;
    frames[frame].rotate = rotation != 0;
    for (unsigned i = 0; i < ROTATIONS; i++)
    {
        if (!rotation || rotation == i + 1)
        {
            frames[frame].lump[i] = picture;
            frames[frame].flip[i] = flipped;
        }
    }
    return frame + 1;
}

static spritedef_t gather(const char *text)
{
    char name[5] = { 0 };
    spriteframe_t frames[MOST_FRAMES] = { 0 };
    int count = 0;

    strncpy(name, text, 4);
    for (int i = 0; i < MOST_FRAMES * ROTATIONS; i++)
        frames[i / ROTATIONS].lump[i % ROTATIONS] = blank;
    for (int picture = 0; picture < blank; picture++)
    {
        const char *lump = lumpinfo[firstspritelump + picture].name;

        // The first test is the quicker, and fails for nearly all.
        if (((lump[1] ^ name[1]) | (lump[3] ^ name[3])) & ~0x20 || strncasecmp(lump, name, 4))
            continue;
        count = max(count, install(frames, lump + 4, picture, false));
        count = max(count, install(frames, lump + 6, picture, true));
    }
    return (spritedef_t) { count, memcpy(NEW(spriteframe_t, count), frames, count * sizeof *frames) };
}

void R_InitSprites(char **names)
{
    for (numsprites = 0; names[numsprites];)
        numsprites++;
    sprites = NEW(spritedef_t, numsprites);
    for (int i = 0; i < numsprites; i++)
        sprites[i] = gather(DEH_String(names[i]));
}

// Follows R_InitSprites. A sprite with no name, which is NULL, is vanilla's of that number or has no frames.
void ed_bake_later_sprites(const char *const *names, int count)
{
    ed_art.later_sprites = NEW(spritedef_t, count);
    ed_art.later_sprite_count = count;
    for (int i = 0; i < count; i++)
        ed_art.later_sprites[i] = names[i] ? gather(names[i]) : i < numsprites ? sprites[i] : (spritedef_t) { 0 };
}
