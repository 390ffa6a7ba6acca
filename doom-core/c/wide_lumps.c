// Loads the five lumps of a map that wad/src/map/wide.rs has checked and made 32 bits wide. That file has
// their layout.

#include "geometry.h"
#include "p_local.h"
#include "w_wad.h"
#include "z_zone.h"

#define NO_SIDE 0xffff

sector_t *GetSectorAtNullAddress(void);

// A lump whose records are just as the engine keeps them.
static void *copy_of(int lump)
{
    void *copy = Z_Malloc(W_LumpLength(lump), PU_LEVEL, NULL);

    W_ReadLump(lump, copy);
    return copy;
}

// A lump may lie at any address.
static void read_record(void *record, size_t size, int lump, int number)
{
    memcpy(record, (const byte *) W_CacheLumpNum(lump, PU_STATIC) + number * size, size);
}

void P_LoadVertexes(int lump)
{
    _Static_assert(sizeof *vertexes == 2 * 4, "a vertex is its two coordinates");
    numvertexes = W_LumpLength(lump) / sizeof *vertexes;
    vertexes = copy_of(lump);
}

void P_LoadNodes(int lump)
{
    _Static_assert(sizeof *nodes == 14 * 4, "a node is its line, two boxes and two children");
    numnodes = W_LumpLength(lump) / sizeof *nodes;
    nodes = copy_of(lump);
}

void P_LoadBlockMap(int lump)
{
    int *header = copy_of(lump);

    bmaporgx = header[0] * FRACUNIT;
    bmaporgy = header[1] * FRACUNIT;
    bmapwidth = header[2];
    bmapheight = header[3];
    blockmap = header + 4;
    blockmaplump = (unsigned short *) (blockmap + bmapwidth * bmapheight);
}

void P_LoadSubsectors(int lump)
{
    struct { int count, first; } record;

    numsubsectors = W_LumpLength(lump) / sizeof record;
    subsectors = Z_Malloc(numsubsectors * sizeof *subsectors, PU_LEVEL, NULL);
    for (int i = 0; i < numsubsectors; i++)
    {
        read_record(&record, sizeof record, lump, i);
        subsectors[i] = (subsector_t) { .numlines = record.count, .firstline = record.first };
    }
}

// The direction of one side of a line, scaled down so that a long line does not overflow.
static angle_t angle_of(const line_t *line, int side)
{
    fixed_t dx = (line->v2->x >> 4) - (line->v1->x >> 4), dy = (line->v2->y >> 4) - (line->v1->y >> 4);

    return side ? bearing_of(-dx, -dy) : bearing_of(dx, dy);
}

void P_LoadSegs(int lump)
{
    struct { int v1, v2, line, side, angle, offset; } record;

    numsegs = W_LumpLength(lump) / sizeof record;
    segs = Z_Malloc(numsegs * sizeof *segs, PU_LEVEL, NULL);
    for (int i = 0; i < numsegs; i++)
    {
        read_record(&record, sizeof record, lump, i);
        line_t *line = &lines[record.line];
        side_t *front = &sides[line->sidenum[record.side]];
        int back = line->sidenum[!record.side];

        segs[i] = (seg_t) {
            .v1 = &vertexes[record.v1],
            .v2 = &vertexes[record.v2],
            .angle = record.angle < 0 ? angle_of(line, record.side) : (angle_t) record.angle << 16,
            .offset = record.offset,
            .linedef = line,
            .sidedef = front,
            .frontsector = front->sector,
        };
        // Where a two-sided line has no back, vanilla reads a sector from address 0.
        if (line->flags & ML_TWOSIDED)
            segs[i].backsector = back == NO_SIDE ? GetSectorAtNullAddress() : sides[back].sector;
    }
}
