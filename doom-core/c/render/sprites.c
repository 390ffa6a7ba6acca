// What is drawn last, from back to front: things, see-through walls and the weapon.

#include "brush.h"
#include "geometry.h"

#define NEAREST (4 * FRACUNIT)
// A column that no wall has clipped yet.
#define UNCLIPPED (-2)

struct sprite_s
{
    sprite_t *next;
    const mobj_t *thing;
    const picture_t *picture;
    // NULL for fuzz.
    const byte *shade;
    int first, last;
    fixed_t scale, middle;
    // The picture's column at `first`, and its step.
    fixed_t position, step;
};

// NULL if the game data has no such frame.
static const spriteframe_t *frame_of(unsigned sprite, int frame)
{
    frame &= FF_FRAMEMASK;
    return sprite < numsprites && frame < sprites[sprite].numframes ? &sprites[sprite].spriteframes[frame] : NULL;
}

// Sets the columns of a picture whose origin is `aside` from the centre. False if it fills none.
static boolean place(sprite_t *sprite, const spriteframe_t *frame, int rotation, fixed_t aside, fixed_t scale)
{
    const lens_t *lens = ed_frame.lens;
    const picture_t *picture = sprite->picture = &ed_art.sprites[frame->lump[rotation]];
    fixed_t centre = lens->width / 2 << FRACBITS, width = picture->width * FRACUNIT;
    fixed_t left = aside - picture->left * FRACUNIT;
    int first = (centre + FixedMul(left, scale)) >> FRACBITS;

    sprite->first = max(first, 0);
    sprite->last = min((centre + FixedMul(left + width, scale)) >> FRACBITS, lens->width) - 1;
    sprite->scale = scale << lens->low;
    sprite->position = frame->flip[rotation] ? width - 1 : 0;
    sprite->step = frame->flip[rotation] ? -sprite->step : sprite->step;
    sprite->position += sprite->step * (sprite->first - first);
    return sprite->first <= sprite->last;
}

static const byte *shade_for(int frame, const byte *shades, fixed_t scale)
{
    return frame & FF_FULLBRIGHT ? ed_art.shades[ed_frame.fixed_shade] : shade_at(shades, scale);
}

void ed_collect_sprites(sector_t *sector)
{
    sector->validcount = validcount;
    for (const mobj_t *thing = sector->thinglist; thing; thing = thing->snext)
    {
        fixed_t x = thing->x - ed_frame.x, y = thing->y - ed_frame.y;
        fixed_t ahead = FixedMul(x, ed_frame.cosine) + FixedMul(y, ed_frame.sine);
        fixed_t aside = FixedMul(x, ed_frame.sine) - FixedMul(y, ed_frame.cosine);

        if (ahead < NEAREST || magnitude(aside) > ahead * 4)
            continue;
        const spriteframe_t *frame = frame_of(thing->sprite, thing->frame);

        if (!frame || ed_frame.sprite_count == MOST_SPRITES || !has_room())
            continue;
        int rotation = frame->rotate ? (bearing_of(x, y) - thing->angle + ANG45 / 2 * 9u) >> 29 : 0;
        fixed_t scale = FixedDiv(ed_frame.lens->width / 2 << FRACBITS, ahead);
        sprite_t sprite = { ed_frame.sprites, thing, .step = FixedDiv(FRACUNIT, scale) };

        if (!place(&sprite, frame, rotation, aside, scale))
            continue;
        sprite.middle = thing->z + sprite.picture->top * FRACUNIT - ed_frame.z;
        if (!(thing->flags & MF_SHADOW))
            sprite.shade = shade_for(thing->frame, shades_by_scale(sector->lightlevel, 0), sprite.scale);
        *(ed_frame.sprites = take(sizeof sprite)) = sprite;
        ed_frame.sprite_count++;
    }
}

// Takes `count` sprites from a list, and gives them farthest first. Of equals, the later in it comes first.
static sprite_t *sort(sprite_t **list, int count)
{
    sprite_t *sorted = *list, **end = &sorted;

    if (count == 1)
    {
        *list = sorted->next;
        sorted->next = NULL;
        return sorted;
    }
    sprite_t *earlier = sort(list, count / 2), *later = sort(list, count - count / 2);

    for (; earlier && later; end = &(*end)->next)
    {
        if (earlier->scale < later->scale)
            *end = earlier, earlier = earlier->next;
        else
            *end = later, later = later->next;
    }
    *end = earlier ? earlier : later;
    return sorted;
}

// Draws those of these columns of a see-through wall that are not drawn yet.
static APART void draw_see_through(const screen_t *screen, int first, int last)
{
    const seg_t *seg = screen->seg;
    const sector_t *front = seg->frontsector, *back = seg->backsector;
    int number = texturetranslation[seg->sidedef->midtexture];
    const texture_t *texture = &ed_art.textures[number];
    const byte *shades = shades_by_scale(front->lightlevel, contrast_of(seg));
    fixed_t top = seg->linedef->flags & ML_DONTPEGBOTTOM
        ? max(front->floorheight, back->floorheight) + textureheight[number]
        : min(front->ceilingheight, back->ceilingheight);
    stroke_t strokes[BATCH];
    brush_t brush = { .middle = top - ed_frame.z + seg->sidedef->rowoffset, .label = LABEL_WALL, .strokes = strokes };

    for (brush.x = first; brush.x <= last; brush.x++)
    {
        int texel = screen->texels[brush.x];

        screen->texels[brush.x] = SHRT_MAX;
        brush.above = screen->above[brush.x];
        brush.below = screen->below[brush.x];
        if (texel == SHRT_MAX || brush.above + 1 >= brush.below)
            continue;
        texel &= texture->width_mask;
        brush.scale = screen->scale + (brush.x - screen->first) * screen->scale_step;
        brush.step = UINT_MAX / brush.scale;
        brush.shade = shade_at(shades, brush.scale);
        if (texture->rooms[texel])
            brush_posts(&brush, texture->columns[texel] - POST_HEADER, texture->rooms[texel]);
        else if (texture->gapped && texture->gapped[texel])
            brush_posts(&brush, texture->gapped[texel], INT_MAX);
        else
            brush_post(&brush, 0, textureheight[number] >> FRACBITS, texture->columns[texel], INT_MAX);
    }
    finish_strokes(&brush);
}

static APART void draw_picture(const sprite_t *sprite, const short *above, const short *below, int label)
{
    // The other players wear the first one's green as grey, brown and red.
    static const byte suits[4] = { 0x70, 0x60, 0x40, 0x20 };
    const picture_t *picture = sprite->picture;
    int suit = sprite->thing && sprite->shade ? (sprite->thing->flags & MF_TRANSLATION) >> MF_TRANSSHIFT : 0;
    byte recoloured[256];
    stroke_t strokes[BATCH];
    brush_t brush = {
        suit ? recoloured : sprite->shade, suit != 0, sprite->middle, sprite->scale,
        magnitude(sprite->step) >> ed_frame.lens->low, label, .strokes = strokes,
    };
    fixed_t position = sprite->position;

    if (suit)
    {
        memcpy(recoloured, sprite->shade, sizeof recoloured);
        memcpy(recoloured + suits[0], sprite->shade + suits[suit], 16);
    }
    for (brush.x = sprite->first; brush.x <= sprite->last; brush.x++, position += sprite->step)
    {
        unsigned column = position >> FRACBITS;

        brush.above = above[brush.x] == UNCLIPPED ? -1 : above[brush.x];
        brush.below = below[brush.x] == UNCLIPPED ? ed_frame.lens->height : below[brush.x];
        if (brush.above + 1 >= brush.below || column >= (unsigned) picture->width)
            continue;
        const byte *posts = posts_of(picture->patch, column);

        brush_posts(&brush, posts, picture->end - posts);
    }
    finish_strokes(&brush);
}

static inline void clip(short *rows, const short *by, int first, int last)
{
    for (int x = first; x <= last; x += 8)
    {
        shorts_t *kept = (shorts_t *) (rows + x);
        shorts_t open = (*kept == SHORTS(UNCLIPPED)) & (SHORT_LANES <= SHORTS(last - x));

        *kept = CHOOSE(open, *(const shorts_t *) (by + x), *kept);
    }
}

static boolean stands_before(const sprite_t *sprite, const screen_t *screen)
{
    if (screen->most_scale < sprite->scale || screen->least_scale >= sprite->scale)
        return screen->most_scale < sprite->scale;
    const vertex_t *from = screen->seg->v1, *to = screen->seg->v2;

    return !is_behind(sprite->thing->x, sprite->thing->y, from->x, from->y, to->x - from->x, to->y - from->y);
}

// The farthest wall in front of a thing clips it, since its window already holds all the nearer ones.
static void draw_thing(const sprite_t *sprite, int label)
{
    short above[COLUMNS], below[COLUMNS];

    for (int x = sprite->first; x <= sprite->last + 7; x += 8)
        *(shorts_t *) (above + x) = *(shorts_t *) (below + x) = SHORTS(UNCLIPPED);
    for (const screen_t *screen = ed_frame.screens; screen; screen = screen->nearer)
    {
        int first = max(screen->first, sprite->first), last = min(screen->last, sprite->last);

        if (first > last)
            continue;
        if (stands_before(sprite, screen))
        {
            if (screen->texels)
                draw_see_through(screen, first, last);
            continue;
        }
        if (screen->below && sprite->thing->z < screen->sill)
            clip(below, screen->below, first, last);
        if (screen->above && sprite->middle + ed_frame.z > screen->lintel)
            clip(above, screen->above, first, last);
    }
    draw_picture(sprite, above, below, label);
}

void ed_draw_sprites(void)
{
    const sprite_t *sprite = ed_frame.sprites ? sort(&ed_frame.sprites, ed_frame.sprite_count) : NULL;

    for (int i = 0; sprite; i++, sprite = sprite->next)
    {
        if (ed_frame.sight)
            ed_frame.sight->things[i] = sprite->thing;
        draw_thing(sprite, LABEL_THINGS + i);
    }
    for (const screen_t *screen = ed_frame.screens; screen; screen = screen->nearer)
        if (screen->texels)
            draw_see_through(screen, screen->first, screen->last);
}

void ed_draw_weapon(const player_t *player)
{
    int width = ed_frame.lens->width, invisible = player->powers[pw_invisibility];
    const byte *shades = shades_by_scale(player->mo->subsector->sector->lightlevel, 0);

    for (const pspdef_t *part = player->psprites; part < player->psprites + NUMPSPRITES; part++)
    {
        const spriteframe_t *frame = part->state ? frame_of(part->state->sprite, part->state->frame) : NULL;
        sprite_t sprite = { .step = FRACUNIT * SCREENWIDTH / width };

        if (!frame || !place(&sprite, frame, 0, part->sx - SCREENWIDTH / 2 * FRACUNIT, FRACUNIT * width / SCREENWIDTH))
            continue;
        sprite.middle = (SCREENHEIGHT / 2 + sprite.picture->top) * FRACUNIT + FRACUNIT / 2 - part->sy;
        // It flickers back into sight as the power runs out.
        if (invisible <= 4 * 32 && !(invisible & 8))
            sprite.shade = shade_for(part->state->frame, shades, INT_MAX);
        // Swapped, the rows of a wall that hides everything hide nothing.
        draw_picture(&sprite, ed_frame.all_below, ed_frame.all_above, LABEL_WEAPON);
    }
}
