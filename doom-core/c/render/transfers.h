// What Boom's lines 213, 242, 260 and 261 give to other sectors and lines. None of it changes in play.

#ifndef TRANSFERS_H
#define TRANSFERS_H

#include "r_defs.h"

// The three spaces that a line 242 makes of a sector, in the order of the textures that name their colormaps.
enum { ABOVE_CEILING, BELOW_FLOOR, BETWEEN, SPACES };
enum { FLOOR, CEILING };

// Each field is NULL if no line sets it.
typedef struct
{
    // The sector whose heights are a false floor and ceiling in this one.
    const sector_t *control;
    // The sectors that light its floor and its ceiling.
    const sector_t *lights[2];
    // Of a sector that controls others: what the view is seen through in each of their spaces.
    const byte *colormaps[SPACES];
} sector_transfers_t;

// They lie beside the map's own arrays. Each is NULL in a map with no such line.
extern sector_transfers_t *ed_sector_transfers;
// For each line, the table that blends its middle texture with what is behind it, or NULL.
extern const byte **ed_line_blends;

// For the map in use. `lumps` has for each line what its upper, lower and middle texture name, or NULL.
void ed_bake_transfers(const byte *const (*lumps)[SPACES]);

#endif
