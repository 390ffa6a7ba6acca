// Rewritten from id Software's renderer (r_things.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// What is drawn last, from back to front: things, masked walls and the weapon.

#include "posts.h"

// A column that no wall has clipped yet.
#define UNCLIPPED (-2)
// The most pixels that sprites' columns may cover. The farthest are left out, which never happens at 320 by 200.
#define MOST_OVERDRAW ((int64_t) MOST_SPRITES * SCREENWIDTH * SCREENHEIGHT)
// The fuel for finding the walls that clip a sprite.
#define SPRITE_COST 40
// In bytes. Of a larger picture, so much may be hidden that the rest is left to come as it is needed.
#define MOST_FETCHED 8192
#define CACHE_LINE 64

// NULL if the game data has no such frame.
static const spriteframe_t *frame_of(unsigned sprite, int frame)
{
    const spritedef_t *table = scene.is_later ? ed_art.later_sprites : sprites;
    unsigned count = scene.is_later ? ed_art.later_sprite_count : numsprites;

    frame &= FF_FRAMEMASK;
    return sprite < count && frame < table[sprite].numframes ? &table[sprite].spriteframes[frame] : NULL;
}

// False if the sprite fills no column.
static INLINE boolean place(struct vissprite *sprite, const spriteframe_t *frame, int rotation, spot_t spot)
{
    sprite->picture = &ed_art.sprites[frame->lump[rotation]];
    int left = sprite->picture->left;

    // The ports of the later rules mirror a picture about its origin, and their artists count on it.
    spread(sprite, spot, scene.is_later && frame->flip[rotation] ? sprite->picture->width - left : left);
    if (frame->flip[rotation])
    {
        sprite->position = sprite->picture->width * FRACUNIT - 1 - sprite->position;
        sprite->step = -sprite->step;
    }
    return sprite->first <= sprite->last;
}

static const byte *colormap_for(int frame, const byte *colormaps, scale_t scale)
{
    return frame & FF_FULLBRIGHT ? ed_art.colormaps[scene.fixedcolormap] : colormap_at(colormaps, scale);
}

// `control` gives the sector false heights, or is NULL.
static APART void add_sprites(sector_t *sector, int light, const sector_t *control)
{
    sector->validcount = validcount;
    for (const mobj_t *thing = sector->thinglist; thing; thing = thing->snext)
    {
        spot_t spot;

        if (!locate(thing, &spot))
            continue;
        const spriteframe_t *frame = frame_of(thing->sprite, thing->frame);

        if (!frame || scene.sprite_count == MOST_SPRITES || !has_room())
            continue;
        angle_t bearing = frame->rotate ? bearing_of(thing->x - scene.x, thing->y - scene.y) : 0;
        struct vissprite sprite = { scene.sprites, thing };

        if (!place(&sprite, frame, frame->rotate ? (bearing - thing->angle + ANG45 / 2 * 9u) >> 29 : 0, spot))
            continue;
        sprite.middle = thing->z + sprite.picture->top * FRACUNIT - scene.z;
        if (control && is_in_other_space(control, thing->z, sprite.middle + scene.z))
            continue;
        if (!(thing->flags & MF_SHADOW))
            sprite.colormap = colormap_for(thing->frame, scalelight_at(light, 0), sprite.scale);
        *(scene.sprites = take(sizeof sprite)) = sprite;
        scene.sprite_count++;
    }
}

// Takes `count` sprites from a list, and gives them farthest first. Of equals, the later in it comes first.
static struct vissprite *sort(struct vissprite **list, int count)
{
    struct vissprite *sorted = *list, **end = &sorted;

    if (count == 1)
    {
        *list = sorted->next;
        sorted->next = NULL;
        return sorted;
    }
    struct vissprite *earlier = sort(list, count / 2), *later = sort(list, count - count / 2);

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

static int wall_light_of(const sector_t *sector)
{
    guise_t guise;

    disguise(&guise, sector, false);
    return guise.sector.lightlevel;
}

// Draws those of these columns of a masked wall that are not drawn yet.
static APART void draw_masked_seg(const struct drawseg *ds, int first, int last)
{
    const seg_t *seg = ds->seg;
    const sector_t *front = seg->frontsector, *back = seg->backsector;
    int number = texturetranslation[seg->sidedef->midtexture];
    const texture_t *texture = &ed_art.textures[number];
    const byte *colormaps = scalelight_at(scene.control ? wall_light_of(front) : front->lightlevel, contrast_of(seg));
    fixed_t top = seg->linedef->flags & ML_DONTPEGBOTTOM
        ? max(front->floorheight, back->floorheight) + textureheight[number]
        : min(front->ceilingheight, back->ceilingheight);
    drawvars_t columns[BATCH];
    masked_t masked = { .middle = top - scene.z + seg->sidedef->rowoffset, .label = LABEL_WALL, .columns = columns };

    if (scene.is_later && ed_line_blends)
        masked.is_altered = (masked.blend = ed_line_blends[seg->linedef - lines]) != NULL;
    for (masked.x = first; masked.x <= last; masked.x++)
    {
        int texel = ds->maskedtexturecol[masked.x];

        ds->maskedtexturecol[masked.x] = SHRT_MAX;
        masked.ceilingclip = ds->ceilingclip[masked.x];
        masked.floorclip = ds->floorclip[masked.x];
        if (texel == SHRT_MAX || masked.ceilingclip + 1 >= masked.floorclip)
            continue;
        texel &= texture->width_mask;
        masked.scale = scale_along(ds->scale, ds->scale_step, masked.x - ds->first);
        masked.step = step_for(masked.scale);
        masked.colormap = colormap_at(colormaps, masked.scale);
        if (texture->rooms[texel])
            draw_masked_column(&masked, texture->columns[texel] - POST_HEADER, texture->rooms[texel]);
        else if (texture->gapped && texture->gapped[texel])
            draw_masked_column(&masked, texture->gapped[texel], INT_MAX);
        else
            draw_post(&masked, 0, textureheight[number] >> FRACBITS, texture->columns[texel], INT_MAX);
    }
    flush_columns(&masked);
}

static APART void draw_vissprite(const struct vissprite *sprite, const short *ceilingclip, const short *floorclip,
                                 int label)
{
    // The other players wear the first one's green as grey, brown and red.
    static const byte suits[4] = { 0x70, 0x60, 0x40, 0x20 };
    const picture_t *picture = sprite->picture;
    int suit = sprite->thing && sprite->colormap ? (sprite->thing->flags & MF_TRANSLATION) >> MF_TRANSSHIFT : 0;
    boolean is_translucent = scene.is_later && sprite->thing && sprite->thing->flags & MF_TRANSLUCENT;
    byte recoloured[256];
    drawvars_t columns[BATCH];
    masked_t masked = {
        suit ? recoloured : sprite->colormap, suit || is_translucent, sprite->middle, sprite->scale,
        row_step_of(sprite), label, is_translucent ? ed_art.blend : NULL, .columns = columns,
    };
    fixed_t position = sprite->position;

    // A picture that is shown at half its size or more is read nearly whole.
    if (2 * (sprite->last - sprite->first) >= picture->width)
        for (int at = 0; at < min(picture->end - (const byte *) picture->patch, MOST_FETCHED); at += CACHE_LINE)
            fetch((const byte *) picture->patch + at);
    if (suit)
    {
        memcpy(recoloured, sprite->colormap, sizeof recoloured);
        memcpy(recoloured + suits[0], sprite->colormap + suits[suit], 16);
    }
    for (masked.x = sprite->first; masked.x <= sprite->last; masked.x++, position += sprite->step)
    {
        unsigned column = position >> FRACBITS;

        masked.ceilingclip = ceilingclip[masked.x] == UNCLIPPED ? -1 : ceilingclip[masked.x];
        masked.floorclip = floorclip[masked.x] == UNCLIPPED ? scene.viewport->height : floorclip[masked.x];
        if (masked.ceilingclip + 1 >= masked.floorclip || column >= (unsigned) picture->width)
            continue;
        const byte *posts = posts_of(picture->patch, column);

        draw_masked_column(&masked, posts, picture->end - posts);
    }
    flush_columns(&masked);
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

static boolean stands_before(const struct vissprite *sprite, const struct drawseg *ds)
{
    if (ds->most_scale < sprite->scale || ds->least_scale >= sprite->scale)
        return ds->most_scale < sprite->scale;
    const vertex_t *from = ds->seg->v1, *to = ds->seg->v2;

    return !is_behind(sprite->thing->x, sprite->thing->y, from->x, from->y, to->x - from->x, to->y - from->y);
}

// Hides the sprite's rows that are past a height, going down or going up.
static void cut_at(const struct vissprite *sprite, fixed_t height, boolean hides_below, short *ceilingclip,
                   short *floorclip)
{
    int row = row_above(0, height - scene.z, sprite->scale);

    if (row < 0 || row >= scene.viewport->height - 1)
        return;
    for (int x = sprite->first; x <= sprite->last; x++)
    {
        if (hides_below)
            floorclip[x] = floorclip[x] == UNCLIPPED ? row : min(floorclip[x], row);
        else
            ceilingclip[x] = max(ceilingclip[x], row);
    }
}

// Hides what lies beyond a false floor or ceiling.
static APART void clip_to_space(const struct vissprite *sprite, short *ceilingclip, short *floorclip)
{
    const sector_t *control = transfers_to(sprite->thing->subsector->sector).control;
    int space = space_of_eye();

    if (!control)
        return;
    boolean is_seen_from_above = control->floorheight <= scene.z || space != BELOW_FLOOR;

    if (control->floorheight > sprite->thing->z && (control->floorheight <= scene.z || scene.control))
        cut_at(sprite, control->floorheight, is_seen_from_above, ceilingclip, floorclip);
    if (control->ceilingheight < sprite->middle + scene.z)
        cut_at(sprite, control->ceilingheight, space == ABOVE_CEILING, ceilingclip, floorclip);
}

// Farthest first. A place with no drawseg overlaps no columns.
static octet_t *list_drawsegs(int octet_count)
{
    octet_t *octets = take(octet_count * sizeof *octets);
    const struct drawseg *ds = scene.drawsegs;

    for (octet_t *octet = octets; octet < octets + octet_count; octet++)
    {
        octet->firsts = octet->lasts = SHORTS(-1);
        for (int i = 0; i < 8 && ds; i++, ds = ds->nearer)
            octet->firsts[i] = ds->first, octet->lasts[i] = ds->last, octet->drawsegs[i] = ds;
    }
    return octets;
}

// The farthest wall in front of a thing clips it, since its window already holds all the nearer ones.
static void draw_sprite(const struct vissprite *sprite, octet_t *octets, int octet_count, int label)
{
    const shorts_t firsts = SHORTS(sprite->first), lasts = SHORTS(sprite->last);
    short ceilingclip[COLUMNS], floorclip[COLUMNS];

    for (int x = sprite->first; x <= sprite->last + 7; x += 8)
        *(shorts_t *) (ceilingclip + x) = *(shorts_t *) (floorclip + x) = SHORTS(UNCLIPPED);
    for (octet_t *octet = octets; octet < octets + octet_count; octet++)
    {
        for (unsigned left = bits_of((octet->firsts <= lasts) & (octet->lasts >= firsts)); left; left &= left - 1)
        {
            const struct drawseg *ds = octet->drawsegs[__builtin_ctz(left)];
            int first = max(ds->first, sprite->first), last = min(ds->last, sprite->last);

            // Things come farthest first, so a plain wall that is behind this one is behind all that are left.
            if (ds->most_scale < sprite->scale && !ds->maskedtexturecol)
                ((short *) &octet->lasts)[__builtin_ctz(left)] = -1;
            else if (stands_before(sprite, ds))
            {
                if (ds->maskedtexturecol)
                    draw_masked_seg(ds, first, last);
            }
            else
            {
                if (ds->floorclip && sprite->thing->z < ds->bsilheight)
                    clip(floorclip, ds->floorclip, first, last);
                if (ds->ceilingclip && sprite->middle + scene.z > ds->tsilheight)
                    clip(ceilingclip, ds->ceilingclip, first, last);
            }
        }
    }
    if (scene.is_later)
        clip_to_space(sprite, ceilingclip, floorclip);
    draw_vissprite(sprite, ceilingclip, floorclip, label);
}

static int area_of(const struct vissprite *sprite)
{
    return (sprite->last - sprite->first + 1) * scene.viewport->height;
}

// In units of fuel. Fuzz reads each pixel that it has just written, which is slower.
static int work_of(const struct vissprite *sprite)
{
    int top = max(row_of(0, sprite->middle, sprite->scale), 0);
    int bottom = min(row_of(sprite->picture->height, sprite->middle, sprite->scale), scene.viewport->height);

    return SPRITE_COST + (sprite->last - sprite->first + 1) * max(bottom - top, 1) / (sprite->colormap ? 10 : 4);
}

static APART void draw_masked(void)
{
    const struct vissprite *sprite = scene.sprites ? sort(&scene.sprites, scene.sprite_count) : NULL;
    const int octet_count = sprite ? (scene.drawseg_count + 7) / 8 : 0;
    octet_t *octets = list_drawsegs(octet_count);
    int64_t overdraw = 0;

    for (const struct vissprite *each = sprite; each; each = each->next)
        overdraw += area_of(each);
    for (; overdraw > MOST_OVERDRAW; sprite = sprite->next)
        overdraw -= area_of(sprite);
    for (int i = 0; sprite && ed_spend(work_of(sprite)); i++, sprite = sprite->next)
    {
        if (scene.sight)
            scene.sight->things[i] = sprite->thing;
        draw_sprite(sprite, octets, octet_count, LABEL_THINGS + i);
    }
    for (const struct drawseg *ds = scene.drawsegs; ds; ds = ds->nearer)
        if (ds->maskedtexturecol)
            draw_masked_seg(ds, ds->first, ds->last);
}

static int weapon_light_in(const sector_t *sector)
{
    guise_t guise;

    if (!scene.is_later)
        return sector->lightlevel;
    disguise(&guise, sector, false);
    return mean_light_of(&guise);
}

// For a layered frame. False if the sprite must be drawn, as fuzz is where the pixels that it blurs are there.
static APART boolean is_weapon_listed(const struct vissprite *sprite, boolean has_own_colormaps)
{
    drawvars_t top = column(0, 0, 0, NULL, NULL, sprite->middle, row_step_of(sprite));
    int low = scene.viewport->low;
    int usual = sprite->colormap && !has_own_colormaps ? (sprite->colormap - ed_art.colormaps[0]) / 256 : -1;
    int sampling[] = { sprite->first << low, sprite->position, top.position, sprite->step >> low, top.step };

    if (!sprite->colormap && ed_canvas.pass == WEAPON_APART)
        return false;
    return ed_list_weapon(sprite->picture->patch, sprite->colormap, usual, sampling);
}

static void draw_psprites(const player_t *player, boolean has_own_colormaps)
{
    int invisible = player->powers[pw_invisibility];
    const byte *colormaps = scalelight_at(weapon_light_in(player->mo->subsector->sector), 0);

    for (const pspdef_t *part = player->psprites; part < player->psprites + NUMPSPRITES; part++)
    {
        const spriteframe_t *frame = part->state ? frame_of(part->state->sprite, part->state->frame) : NULL;
        struct vissprite sprite = { 0 };

        if (!frame || !place(&sprite, frame, 0, locate_weapon(part->sx - SCREENWIDTH / 2 * FRACUNIT)))
            continue;
        sprite.middle = weapon_middle() + sprite.picture->top * FRACUNIT - part->sy;
        // It flickers back into sight as the power runs out.
        if (invisible <= 4 * 32 && !(invisible & 8))
            sprite.colormap = colormap_for(part->state->frame, colormaps, INT_MAX / 2);
        if (ed_canvas.pass != WHOLE_VIEW && is_weapon_listed(&sprite, has_own_colormaps))
            continue;
        // Swapped, the rows of a wall that hides everything hide nothing.
        draw_vissprite(&sprite, scene.negonearray, scene.screenheightarray, LABEL_WEAPON);
    }
}
