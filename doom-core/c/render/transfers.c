// Bakes what Boom's lines transfer, and the table of translucency.

#include "render.h"

enum { FLOOR_LIGHT = 213, FALSE_HEIGHTS = 242, TRANSLUCENCY = 260, CEILING_LIGHT = 261 };

// Of 4,096, the share of the colour in front: 66 percent.
#define OPACITY 2703
#define WHOLE 4096
#define TAGS (1 << 16)

sector_transfers_t *ed_sector_transfers;
const byte **ed_line_blends;

// For each tag, one more than the number of the last line that has it and this special. False if no line has that.
static boolean index_by_tag(int special, uint16_t last[TAGS])
{
    boolean is_used = false;

    for (int i = 0; i < numlines; i++)
    {
        if (lines[i].special != special)
            continue;
        if (!is_used)
            memset(last, 0, TAGS * sizeof *last);
        is_used = true;
        last[(uint16_t) lines[i].tag] = i + 1;
    }
    return is_used;
}

static void transfer_to_sectors(int special, const byte *const (*lumps)[SPACES])
{
    uint16_t last[TAGS];

    if (!index_by_tag(special, last))
        return;
    ed_sector_transfers = ed_sector_transfers ?: NEW(sector_transfers_t, numsectors);
    for (int i = 0; i < numsectors; i++)
    {
        int line = last[(uint16_t) sectors[i].tag] - 1;
        sector_transfers_t *to = &ed_sector_transfers[i];

        *(special == FALSE_HEIGHTS ? &to->control : &to->lights[special == CEILING_LIGHT])
            = line < 0 ? NULL : lines[line].frontsector;
    }
    for (int i = 0; special == FALSE_HEIGHTS && i < numlines; i++)
        if (lines[i].special == special)
            memcpy(ed_sector_transfers[lines[i].frontsector - sectors].colormaps, lumps[i], sizeof lumps[i]);
}

// A line with no tag acts on itself.
static void make_translucent(const byte *const (*lumps)[SPACES])
{
    uint16_t last[TAGS];

    if (!index_by_tag(TRANSLUCENCY, last))
        return;
    ed_line_blends = NEW(const byte *, numlines);
    for (int i = 0; i < numlines; i++)
    {
        int line = lines[i].tag ? last[(uint16_t) lines[i].tag] - 1 : lines[i].special == TRANSLUCENCY ? i : -1;

        ed_line_blends[i] = line < 0 ? NULL : lumps[line][BETWEEN] ?: ed_art.blend;
    }
}

void ed_bake_transfers(const byte *const (*lumps)[SPACES])
{
    ed_sector_transfers = NULL;
    ed_line_blends = NULL;
    transfer_to_sectors(FALSE_HEIGHTS, lumps);
    transfer_to_sectors(FLOOR_LIGHT, lumps);
    transfer_to_sectors(CEILING_LIGHT, lumps);
    make_translucent(lumps);
}

// For each colour behind and each in front, the palette's nearest to their mixture. Of equals it takes the last.
static const byte *mix_colours(const byte (*palette)[3])
{
    byte *blend = NEW(byte, 256 * 256);
    int channels[3][256], sizes[256] = { 0 };

    for (int i = 0; i < 256 * 3; i++)
    {
        int level = channels[i % 3][i / 3] = palette[i / 3][i % 3];

        sizes[i / 3] += WHOLE / 2 * level * level;
    }
    for (int pair = 0; pair < 256 * 256; pair++)
    {
        int mixed[3], distances[256], least = INT_MAX, nearest = 255;

        for (int i = 0; i < 3; i++)
            mixed[i] = (WHOLE - OPACITY) * palette[pair >> 8][i] + OPACITY * palette[pair & 255][i];
        // Half of each square, without the term that is the same for all.
        for (int i = 0; i < 256; i++)
        {
            distances[i] = sizes[i] - mixed[0] * channels[0][i] - mixed[1] * channels[1][i] - mixed[2] * channels[2][i];
            least = min(least, distances[i]);
        }
        while (distances[nearest] != least)
            nearest--;
        blend[pair] = nearest;
    }
    return blend;
}

// `own` is the game data's TRANMAP, or NULL.
void ed_bake_blend(const byte *own)
{
    ed_art.blend = own ?: mix_colours(W_CacheLumpName("PLAYPAL", PU_STATIC));
}
