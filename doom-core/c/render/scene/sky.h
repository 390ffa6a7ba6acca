// Which sky a visplane shows: the level's, or one that a line transfers as in MBF.

#define UNFLIPPED_SKY_TRANSFER 272

typedef struct
{
    texture_t texture;
    // Added to a ray's angle, which is then inverted where `flip` has ones.
    angle_t turn, flip;
    // Added to the row that is at the height of the eye.
    fixed_t rise;
} sky_t;

// `transfer` is a sector's `sky`.
static inline sky_t sky_of(unsigned short transfer)
{
    if (!transfer)
        return (sky_t) { texture_at(skytexture) };
    const line_t *line = &lines[transfer - 1];
    const side_t *side = &sides[line->sidenum[0]];
    angle_t flip = line->special == UNFLIPPED_SKY_TRANSFER ? 0 : -1;
    // MBF starts a transferred sky 128 rows higher, which shows only in a texture of another height.
    fixed_t rise = side->rowoffset - (scene.is_later ? COLUMN_TEXELS * FRACUNIT : 0);

    return (sky_t) { texture_at(texturetranslation[side->toptexture]), side->textureoffset, flip, rise };
}

static inline const byte *sky_colormap(void)
{
    return ed_art.colormaps[scene.is_later && ed_tints_sky ? scene.fixedcolormap : 0];
}

static inline const byte *sky_column(const sky_t *sky, angle_t ray)
{
    return sky->texture.columns[((ray + sky->turn) ^ sky->flip) >> ANGLETOSKYSHIFT & sky->texture.width_mask];
}
