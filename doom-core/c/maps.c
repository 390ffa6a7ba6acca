// Loads every map's geometry once, so that a request changes maps by setting a few pointers.

#include "doomdata.h"
#include "r_defs.h"
#include "render/transfers.h"
#include "shortcuts.h"

static sector_t *shared_sectors;

#include "p_setup.c"

#define GEOMETRY(X) \
    X(numvertexes) X(vertexes) X(numsegs) X(segs) X(numsectors) X(numsubsectors) X(subsectors) \
    X(numnodes) X(nodes) X(numlines) X(lines) X(numsides) X(sides) X(rejectmatrix) X(blockmap) \
    X(blockmaplump) X(bmapwidth) X(bmapheight) X(bmaporgx) X(bmaporgy) X(ed_block_count) X(ed_shortcuts) \
    X(ed_reject_bytes) X(ed_sector_transfers) X(ed_line_blends)

int *ed_line_marks;
int ed_block_count, ed_reject_bytes;

#define FIELD(name) __typeof__(name) name;
typedef struct
{
    GEOMETRY(FIELD)
} geometry_t;

// Makes the arrays that all maps share, for the largest of them.
void ed_reserve_geometry(int most_sectors, int most_lines, int most_blocks)
{
    sectors = shared_sectors = Z_Malloc(most_sectors * sizeof *sectors, PU_STATIC, NULL);
    ed_line_marks = Z_Malloc(most_lines * sizeof *ed_line_marks, PU_STATIC, NULL);
    ed_reserve_noise(most_sectors);
    blocklinks = Z_Malloc(most_blocks * sizeof *blocklinks, PU_STATIC, NULL);
}

// The loader keeps a REJECT whole for up to 10,000 sectors, and there a short one is padded as in vanilla.
static void load_reject(int lump)
{
    if (numsectors <= 10000)
    {
        P_LoadReject(lump);
        ed_reject_bytes = (numsectors * numsectors + 7) / 8;
        return;
    }
    ed_reject_bytes = W_LumpLength(lump);
    rejectmatrix = Z_Malloc(ed_reject_bytes, PU_LEVEL, NULL);
    W_ReadLump(lump, rejectmatrix);
}

// `things` is the number of the map's THINGS lump. `named_lumps` is as for ed_bake_transfers. The map is left in use.
const geometry_t *ed_load_geometry(int things, const byte *const (*named_lumps)[SPACES])
{
    int marker = things - ML_THINGS;

    P_LoadBlockMap(marker + ML_BLOCKMAP);
    P_LoadVertexes(marker + ML_VERTEXES);
    P_LoadSectors(marker + ML_SECTORS);
    P_LoadSideDefs(marker + ML_SIDEDEFS);
    P_LoadLineDefs(marker + ML_LINEDEFS);
    P_LoadSubsectors(marker + ML_SSECTORS);
    P_LoadNodes(marker + ML_NODES);
    P_LoadSegs(marker + ML_SEGS);
    ed_bake_shortcuts();
    P_GroupLines();
    load_reject(marker + ML_REJECT);
    ed_block_count = bmapwidth * bmapheight;
    for (int i = 0; i < numlines; i++)
        lines[i].number = i;
    ed_bake_transfers(named_lumps);

    geometry_t *geometry = Z_Malloc(sizeof *geometry, PU_STATIC, NULL);
#define KEEP(name) geometry->name = name;
    GEOMETRY(KEEP)
    return geometry;
}

void ed_use_geometry(const geometry_t *geometry)
{
#define USE(name) name = geometry->name;
    GEOMETRY(USE)
}
