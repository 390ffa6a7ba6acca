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
        return (sky_t) { ed_art.textures[skytexture] };
    const line_t *line = &lines[transfer - 1];
    const side_t *side = &sides[line->sidenum[0]];
    angle_t flip = line->special == UNFLIPPED_SKY_TRANSFER ? 0 : -1;

    return (sky_t) { ed_art.textures[texturetranslation[side->toptexture]], side->textureoffset, flip, side->rowoffset };
}

static inline const byte *sky_column(const sky_t *sky, angle_t ray)
{
    return sky->texture.columns[((ray + sky->turn) ^ sky->flip) >> ANGLETOSKYSHIFT & sky->texture.width_mask];
}
