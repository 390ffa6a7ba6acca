// Rewritten from id Software's renderer (r_segs.c), Copyright (C) 1993-1996 id Software, Inc.,
// and under its licence: GPL-2.0-or-later.
//
// One stretch of one wall: where its edges fall, what it leaves to the floor and ceiling, and its textures.

// What a two-sided wall shows. Heights are from the eye.
typedef struct
{
    fixed_t ceiling, floor, lintel, sill;
    int upper, lower;
    struct visplane *marked_ceiling, *marked_floor;
} profile_t;

// Narrows the columns' windows, eight at a time. The tiers count from the stretch's first column. A `whole` texture
// goes in `upper` and closes the windows.
static void narrow(const wall_range_t *wall, const profile_t *shape, boolean whole, tier_t *upper, tier_t *lower)
{
    edge_t ceiling = edge(wall, shape->ceiling, true), floor = edge(wall, shape->floor, false);
    edge_t lintel = edge(wall, shape->lintel, false), sill = edge(wall, shape->sill, true);

    for (int x = wall->first, i = 0; x <= wall->last; x += 8, i += 8)
    {
        shorts_t inside = SHORT_LANES <= SHORTS(wall->last - x);
        shorts_t *kept_ceilingclip = (shorts_t *) (scene.ceilingclip + x);
        shorts_t *kept_floorclip = (shorts_t *) (scene.floorclip + x);
        shorts_t ceilingclip = *kept_ceilingclip, floorclip = *kept_floorclip;
        shorts_t top = most_of(next_rows(&ceiling), ceilingclip + 1), bottom = least_of(next_rows(&floor), floorclip - 1);

        if (shape->marked_ceiling)
            mark(shape->marked_ceiling, x, inside, ceilingclip + 1, least_of(top, floorclip) - 1);
        if (shape->marked_floor)
            mark(shape->marked_floor, x, inside, most_of(bottom, ceilingclip) + 1, floorclip - 1);

        *(shorts_t *) (upper->tops + i) = top;
        if (whole)
        {
            *(shorts_t *) (upper->bottoms + i) = bottom;
            ceilingclip = SHORTS(scene.viewport->height);
            floorclip = SHORTS(-1);
        }
        else
        {
            if (shape->upper)
            {
                shorts_t end = least_of(next_rows(&lintel), floorclip - 1);

                *(shorts_t *) (upper->bottoms + i) = end;
                ceilingclip = most_of(end, top - 1);
            }
            else if (shape->marked_ceiling)
                ceilingclip = top - 1;

            if (shape->lower)
            {
                shorts_t start = most_of(next_rows(&sill), ceilingclip + 1);

                *(shorts_t *) (lower->tops + i) = start;
                *(shorts_t *) (lower->bottoms + i) = bottom;
                floorclip = least_of(start, bottom + 1);
            }
            else if (shape->marked_floor)
                floorclip = bottom + 1;
        }
        *kept_ceilingclip = CHOOSE(inside, ceilingclip, *kept_ceilingclip);
        *kept_floorclip = CHOOSE(inside, floorclip, *kept_floorclip);
    }
}

static void draw_tier(const wall_range_t *range, const byte *colormaps, const tier_t *tier, int number, fixed_t middle)
{
    const wall_range_t wall = *range;
    const texture_t texture = texture_at(number);
    drawvars_t columns[BATCH];

    for (int x = wall.first; x <= wall.last;)
    {
        int count = 0;

        for (int last = min(wall.last, x + BATCH - 1); x <= last; x++)
        {
            int top = tier->tops[x - wall.first], bottom = tier->bottoms[x - wall.first];

            if (top > bottom)
                continue;
            scale_t scale = scale_along(wall.scale, wall.scale_step, x - wall.first);
            const byte *source = texture.columns[texel_at(&wall, x) & texture.width_mask];

            columns[count++] = column(x, top, bottom, source, colormap_at(colormaps, scale), middle, step_for(scale));
        }
        draw_texture_columns(&texture, columns, count, LABEL_WALL);
    }
}

// A copy of part of an array with an entry for each column, indexed as the original is.
static short *keep(const wall_range_t *wall, const short *rows)
{
    short *copy = (short *) take((wall->last - wall->first + 8) * sizeof *rows) - wall->first;

    for (int x = wall->first; x <= wall->last; x += 8)
        *(shorts_t *) (copy + x) = *(const shorts_t *) (rows + x);
    return copy;
}

// Notes what the wall hides of the things behind it, once the windows are narrowed.
static void store_drawseg(const wall_range_t *wall, const seg_t *seg, const sector_t *back)
{
    boolean recedes = wall->last_scale < wall->scale;
    const sector_t *front = scene.sector;
    boolean is_masked = back && seg->sidedef->midtexture;
    struct drawseg ds = {
        scene.drawsegs, wall->first, wall->last, seg, wall->scale, wall->scale_step,
        recedes ? wall->last_scale : wall->scale, recedes ? wall->scale : wall->last_scale, INT_MAX, INT_MIN,
    };

    if (!back || back->ceilingheight <= front->floorheight)
        ds.floorclip = scene.negonearray;
    else if (front->floorheight > back->floorheight)
        ds.floorclip = keep(wall, scene.floorclip), ds.bsilheight = front->floorheight;
    else if (back->floorheight > scene.z || is_masked)
        ds.floorclip = keep(wall, scene.floorclip);

    if (!back || back->floorheight >= front->ceilingheight)
        ds.ceilingclip = scene.screenheightarray;
    else if (front->ceilingheight < back->ceilingheight)
        ds.ceilingclip = keep(wall, scene.ceilingclip), ds.tsilheight = front->ceilingheight;
    else if (back->ceilingheight < scene.z || is_masked)
        ds.ceilingclip = keep(wall, scene.ceilingclip);

    if (is_masked)
    {
        ds.maskedtexturecol = (short *) take((wall->last - wall->first + 1) * sizeof *ds.maskedtexturecol) - wall->first;
        for (int x = wall->first; x <= wall->last; x++)
            ds.maskedtexturecol[x] = texel_at(wall, x);
    }
    if (!ds.ceilingclip && !ds.floorclip)
        return;
    *(scene.drawsegs = take(sizeof ds)) = ds;
    // Kept for list_drawsegs.
    if (scene.drawseg_count++ % 8 == 0)
        scene.full -= sizeof(octet_t);
}

static profile_t profile_of(const wall_range_t *wall, const seg_t *seg, const sector_t *back, seams_t seams)
{
    const sector_t *front = scene.sector;
    profile_t shape = { front->ceilingheight - scene.z, front->floorheight - scene.z };
    boolean ends_ceiling = true, ends_floor = true;

    if (back)
    {
        shape.lintel = back->ceilingheight - scene.z;
        shape.sill = back->floorheight - scene.z;
        // Between two skies there is no upper wall.
        if (front->ceilingpic == skyflatnum && back->ceilingpic == skyflatnum)
            shape.ceiling = shape.lintel;
        if (back->ceilingheight > front->floorheight && back->floorheight < front->ceilingheight
            && back->lightlevel == front->lightlevel)
        {
            ends_ceiling = shape.lintel != shape.ceiling || back->ceilingpic != front->ceilingpic || seams >> CEILING & 1;
            ends_floor = shape.sill != shape.floor || back->floorpic != front->floorpic || seams >> FLOOR & 1;
        }
        if (shape.lintel < shape.ceiling)
            shape.upper = texturetranslation[seg->sidedef->toptexture];
        if (shape.sill > shape.floor)
            shape.lower = texturetranslation[seg->sidedef->bottomtexture];
    }
    if (ends_ceiling && scene.ceiling)
        shape.marked_ceiling = scene.ceiling = check_plane(scene.ceiling, wall->first, wall->last);
    if (ends_floor && scene.floor)
        shape.marked_floor = scene.floor = check_plane(scene.floor, wall->first, wall->last);
    return shape;
}

// `back` is the sector behind the wall as it looks, or NULL.
static APART void store_wall_range(const seg_t *seg, const sector_t *back, seams_t seams, int first, int last)
{
    if (!has_room())
        return;
    const side_t *side = seg->sidedef;
    const wall_range_t wall = measure_wall(seg, first, last);
    profile_t shape = profile_of(&wall, seg, back, seams);
    int whole = back ? 0 : texturetranslation[side->midtexture];
    tier_t upper, lower;

    narrow(&wall, &shape, whole, &upper, &lower);
    if (shape.marked_ceiling)
        end_marks(shape.marked_ceiling, first, last);
    if (shape.marked_floor)
        end_marks(shape.marked_floor, first, last);
    if (whole | shape.upper | shape.lower)
    {
        const byte *colormaps = scalelight_at(scene.sector->lightlevel, contrast_of(seg));
        boolean from_top = seg->linedef->flags & ML_DONTPEGTOP, from_floor = seg->linedef->flags & ML_DONTPEGBOTTOM;

        if (whole)
            draw_tier(&wall, colormaps, &upper, whole,
                      side->rowoffset + (from_floor ? shape.floor + textureheight[side->midtexture] : shape.ceiling));
        if (shape.upper)
            draw_tier(&wall, colormaps, &upper, shape.upper,
                      side->rowoffset + (from_top ? shape.ceiling : shape.lintel + textureheight[side->toptexture]));
        if (shape.lower)
            draw_tier(&wall, colormaps, &lower, shape.lower,
                      side->rowoffset + (from_floor ? shape.ceiling : shape.sill));
    }
    store_drawseg(&wall, seg, back);
}
