// Rewritten from id Software's renderer (r_data.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// Bakes textures and flats into the tables that the view draws from.
//
// Vanilla reads 128 texels from any column, however short. Here, as there, that shows the bytes that follow
// in the same patch or composed texture; past the end of those, where vanilla shows its heap, are zeros.
//
// A texture that is taller than that, or that has a tall patch, is for later engines, and is composed as they do it.

#include <strings.h>

#include "deh_str.h"
#include "render.h"

#define FLAT_BYTES (64 * 64)
#define LAST_POST_ROW 254
// The loader allows no taller texture.
#define MOST_ROWS 4096

// A texture and one of its patches, as the TEXTURE lumps hold them.
typedef struct __attribute__((packed))
{
    short x, y, patch, unused[2];
} layer_t;

typedef struct __attribute__((packed))
{
    char name[8];
    int masked;
    short width, height;
    int unused;
    short layer_count;
    layer_t layers[];
} recipe_t;

int numtextures, numflats, firstflat;
int *texturetranslation, *flattranslation;
fixed_t *textureheight;

// A column with no posts, and after it a black column or flat.
static const byte nothing[POST_HEADER + FLAT_BYTES] = { NO_MORE_POSTS };
static const recipe_t **recipes;
// Texture numbers plus one, by the hash of their name. At most half full.
static int *texture_index;

picture_t ed_picture(int lump)
{
    if (lump < 0 || W_LumpLength(lump) < (int) offsetof(patch_t, columnofs))
        return (picture_t) { 0 };
    const patch_t *patch = W_CacheLumpNum(lump, PU_STATIC);
    const byte *end = (const byte *) patch + W_LumpLength(lump);

    return (picture_t) { patch, end, patch->width, patch->height, patch->leftoffset, patch->topoffset };
}

static int *identity(int count)
{
    int *table = NEW(int, count + 1);

    for (int i = 0; i < count; i++)
        table[i] = i;
    return table;
}

// The patches named in PNAMES. Each has a copy of its last bytes, followed by zeros.
typedef struct
{
    picture_t picture;
    byte *tail;
} source_t;

#define TAIL (POST_HEADER + COLUMN_TEXELS)

static const byte *texels_of(source_t *source, const byte *posts)
{
    const byte *end = source->picture.end;

    if (end - posts >= TAIL)
        return posts + POST_HEADER;
    if (!source->tail)
    {
        int kept = min(TAIL, end - (const byte *) source->picture.patch);

        source->tail = NEW(byte, 2 * TAIL);
        memcpy(source->tail + TAIL - kept, end - kept, kept);
    }
    return source->tail + TAIL - (end - posts) + POST_HEADER;
}

// The posts that one layer puts in a column, or NULL.
static const byte *layer_posts(const layer_t *layer, const source_t *sources, int x)
{
    const picture_t *picture = &sources[layer->patch].picture;

    return x >= layer->x && x - layer->x < picture->width ? posts_of(picture->patch, x - layer->x) : NULL;
}

static boolean is_past_vanilla(const recipe_t *recipe, const source_t *sources)
{
    for (const layer_t *layer = recipe->layers; layer < recipe->layers + recipe->layer_count; layer++)
        if (sources[layer->patch].picture.patch && sources[layer->patch].picture.patch->height > LAST_POST_ROW + 2)
            return true;
    return recipe->height > COLUMN_TEXELS;
}

// `covered` gets a 1 for each row that a post fills. In vanilla, a post that starts above the texture loses its end,
// not its start.
static void compose(byte *column, byte *covered, const recipe_t *recipe, const source_t *sources, int x,
                    boolean as_vanilla)
{
    for (const layer_t *layer = recipe->layers; layer < recipe->layers + recipe->layer_count; layer++)
    {
        const byte *post = layer_posts(layer, sources, x);

        for (int row = 0; post && *post != NO_MORE_POSTS && row < MOST_ROWS; post = next_post(post))
        {
            row = post_row(post, row);
            int start = layer->y + row, top = max(start, 0), limit = min(start + post[1], recipe->height);

            if (top >= limit)
                continue;
            memcpy(column + top, post + POST_HEADER + (as_vanilla ? 0 : top - start), limit - top);
            memset(covered + top, 1, limit - top);
        }
    }
}

// Vanilla has no posts for a composed column, and reads its texels as if they were. These are true ones.
static const byte *make_posts(const byte *column, const byte *covered, int height)
{
    byte made[3 * MOST_ROWS], *at = made;

    for (int top = 0, last = 0, count; top < height; top += count + !count)
    {
        for (count = 0; count < COLUMN_TEXELS && top + count < height && covered[top + count];)
            count++;
        if (!count)
            continue;
        // Empty posts lead down to one that is out of reach.
        while (top > LAST_POST_ROW && (last < LAST_POST_ROW || top - last > LAST_POST_ROW))
        {
            last = post_row(memcpy(at, (byte[]) { LAST_POST_ROW, 0, 0, 0 }, POST_HEADER + 1), last);
            at += POST_HEADER + 1;
        }
        *at++ = top > LAST_POST_ROW ? top - last : top, *at++ = count, *at++ = column[top];
        at = (byte *) memcpy(at, column + top, count) + count;
        *at++ = column[top + count - 1];
        last = top;
    }
    *at++ = NO_MORE_POSTS;
    return memcpy(NEW(byte, at - made + COLUMN_TEXELS), made, at - made);
}

static int layers_at(const recipe_t *recipe, const source_t *sources, int x, const layer_t **last)
{
    int count = 0;

    for (const layer_t *layer = recipe->layers; layer < recipe->layers + recipe->layer_count; layer++)
        if (layer_posts(layer, sources, x))
            count++, *last = layer;
    return count;
}

static texture_t bake_texture(const recipe_t *recipe, source_t *sources)
{
    int width = 1, height = max(recipe->height, 0), composed = 0;
    boolean as_vanilla = !is_past_vanilla(recipe, sources);
    const layer_t *only;

    while (width * 2 <= recipe->width)
        width *= 2;
    for (int x = 0; x < recipe->width; x++)
        composed += !as_vanilla || layers_at(recipe, sources, x, &only) > 1;
    texture_t texture = { width - 1, NEW(const byte *, width), NEW(uint16_t, width) };
    byte *next = composed ? NEW(byte, composed * height + COLUMN_TEXELS) : NULL;

    texture.period = height > COLUMN_TEXELS ? height : 0;
    // Columns past the last power of two are never drawn, but a short one before them shows their texels.
    for (int x = 0; x < max(recipe->width, 1); x++)
    {
        int layers = x < recipe->width ? layers_at(recipe, sources, x, &only) : 0;
        boolean is_composed = !as_vanilla || layers > 1;
        byte covered[MOST_ROWS];

        if (is_composed)
        {
            compose(next, memset(covered, 0, height), recipe, sources, x, as_vanilla);
            next += height;
        }
        if (x >= width)
            continue;
        if (is_composed)
        {
            texture.columns[x] = next - height;
            if (!memchr(covered, 0, height))
                continue;
            texture.gapped = texture.gapped ? texture.gapped : NEW(const byte *, width);
            texture.gapped[x] = make_posts(next - height, covered, height);
        }
        else if (layers == 0)
        {
            texture.columns[x] = nothing + POST_HEADER;
            texture.rooms[x] = 1;
        }
        else
        {
            const byte *posts = layer_posts(only, sources, x);

            texture.columns[x] = texels_of(&sources[only->patch], posts);
            texture.rooms[x] = min(sources[only->patch].picture.end - posts, UINT16_MAX);
        }
    }
    return texture;
}

// A lump that starts with a count, as PNAMES and the TEXTURE lumps do. If it is missing, the count is 0.
static const int *counted_lump(char *name)
{
    static const int none;
    int lump = W_CheckNumForName(DEH_String(name));

    return lump < 0 || W_LumpLength(lump) < (int) sizeof none ? &none : W_CacheLumpNum(lump, PU_STATIC);
}

static int *slot_for(const char *name)
{
    unsigned slots = 2 * numtextures + 1, at = W_LumpNameHash(name) % slots;

    while (texture_index[at] && strncasecmp(recipes[texture_index[at] - 1]->name, name, 8))
        at = (at + 1) % slots;
    return &texture_index[at];
}

static void bake_flats(void)
{
    firstflat = W_GetNumForName("F_START") + 1;
    numflats = W_GetNumForName("F_END") - firstflat;
    flattranslation = identity(numflats);
    ed_art.flats = NEW(const byte *, numflats + 1);
    for (int i = 0; i <= numflats; i++)
    {
        int length = W_LumpLength(firstflat + i);
        const byte *flat = length ? W_CacheLumpNum(firstflat + i, PU_STATIC) : nothing + POST_HEADER;

        ed_art.flats[i] = length && length < FLAT_BYTES ? memcpy(NEW(byte, FLAT_BYTES), flat, length) : flat;
    }
}

void ed_bake_textures(void)
{
    const int *names = counted_lump("PNAMES"), *lists[] = { counted_lump("TEXTURE1"), counted_lump("TEXTURE2") };
    source_t *sources = NEW(source_t, *names);

    for (int i = 0; i < *names; i++)
    {
        char name[9] = { 0 };

        sources[i].picture = ed_picture(W_CheckNumForName(memcpy(name, names + 1 + 2 * i, 8)));
    }
    numtextures = *lists[0] + *lists[1];
    recipes = NEW(const recipe_t *, numtextures);
    texture_index = NEW(int, 2 * numtextures + 1);
    textureheight = NEW(fixed_t, numtextures);
    texturetranslation = identity(numtextures);
    ed_art.textures = NEW(texture_t, numtextures);
    for (int i = 0; i < numtextures; i++)
    {
        const int *list = lists[i >= *lists[0]];
        int place = i < *lists[0] ? i : i - *lists[0];
        const recipe_t *recipe = (const void *) ((const byte *) list + list[1 + place]);
        int *slot = slot_for(recipe->name);

        // The first of a name wins.
        *slot = *slot ? *slot : i + 1;
        recipes[i] = recipe;
        textureheight[i] = recipe->height * FRACUNIT;
        ed_art.textures[i] = bake_texture(recipe, sources);
    }
    bake_flats();
}

// -1 if there is none. "-" is texture 0, which is never drawn.
int R_CheckTextureNumForName(char *name)
{
    return name[0] == '-' ? 0 : *slot_for(name) - 1;
}

int R_TextureNumForName(char *name)
{
    return max(R_CheckTextureNumForName(name), 0);
}

// 0 if there is none.
int R_FlatNumForName(char *name)
{
    int flat = W_CheckNumForName(name) - firstflat;

    if (flat >= 0 && flat < numflats)
        return flat;
    // A later lump that is no flat may have the same name.
    for (flat = numflats - 1; flat > 0 && strncasecmp(lumpinfo[firstflat + flat].name, name, 8);)
        flat--;
    return max(flat, 0);
}

// Whether a middle texture has no holes, to judge by some of its columns.
static boolean is_solid(int number)
{
    const texture_t *texture = &ed_art.textures[number];

    for (int x = 0; x <= texture->width_mask; x += 1 + texture->width_mask / 19)
    {
        const byte *post = texture->columns[x] - POST_HEADER;

        if (texture->rooms[x] ? texture->rooms[x] < POST_HEADER || post[0] || post[1] < textureheight[number] >> FRACBITS
                              : texture->gapped && texture->gapped[x])
            return false;
    }
    return true;
}

// Whether one side of a line looks like a wall, though there is a sector behind it.
boolean ed_is_false_wall(const line_t *line, int side)
{
    const sector_t *front = line->frontsector, *back = line->backsector;

    if (!front || !back || line->sidenum[side] >= numsides)
        return false;
    const side_t *face = &sides[line->sidenum[side]];
    int64_t floor = max(front->floorheight, back->floorheight), ceiling = min(front->ceilingheight, back->ceilingheight);
    int64_t height = textureheight[face->midtexture];
    int64_t top = (line->flags & ML_DONTPEGBOTTOM ? floor + height : ceiling) + face->rowoffset;

    return face->midtexture && top >= ceiling && top - height <= floor && is_solid(face->midtexture)
        && !(ed_complevel && ed_line_blends && ed_line_blends[line - lines]);
}
