// Draws a batch of columns, with a quicker way for those that magnify their texture, as most do in a large frame.
//
// Each texel is shaded once, for all the neighbouring columns that show it. One shuffle then picks sixteen pixels.

#define MOST_SHADED 256
// Beyond this step, shading every texel costs as much as shading every pixel.
#define MAGNIFIES (FRACUNIT * 3 / 4)

typedef struct
{
    const byte *source, *colormap;
    int first, count;
    byte colours[MOST_SHADED + sizeof(bytes_t)];
} shaded_t;

static INLINE void shade(shaded_t *shaded, const drawvars_t *column, int first, int count)
{
    const byte *source = column->source, *colormap = column->colormap;

    shaded->source = source, shaded->colormap = colormap;
    shaded->first = first, shaded->count = count;
    SCALAR_LOOP
    for (int at = 0; at < count; at += 4)
        for (int i = at; i < at + 4; i++)
            shaded->colours[i] = colormap[source[(first + min(i, count - 1)) & (COLUMN_TEXELS - 1)]];
}

// The lanes hold positions from the sixteen's first texel, with twelve bits of fraction.
static INLINE void pick(const drawvars_t *column, const byte *colours, uint32_t start, int row, shorts_t low,
                        shorts_t high)
{
    uint32_t position = start + row * column->step;
    shorts_t fraction = SHORTS((position & (FRACUNIT - 1)) >> 4);
    bytes_t texels = narrow_bytes((low + fraction) >> 12 & 15, (high + fraction) >> 12 & 15);

    *(bytes_t *) (column->pixel + row) = swizzle(*(const bytes_t *) (colours + (position >> FRACBITS)), texels);
}

static INLINE boolean draw_magnified(const drawvars_t *next, shaded_t *shaded)
{
    const drawvars_t column = *next;
    uint32_t start = column.position & (FRACUNIT - 1);

    if (column.count < 16 || (uint32_t) column.step > MAGNIFIES)
        return false;
    int first = column.position >> FRACBITS, count = ((start + (column.count - 1) * column.step) >> FRACBITS) + 1;

    if (count > MOST_SHADED)
        return false;
    if (shaded->source != column.source || shaded->colormap != column.colormap || first < shaded->first
        || first + count > shaded->first + shaded->count)
        shade(shaded, &column, first, count);

    const byte *colours = shaded->colours + (first - shaded->first);
    shorts_t low = SHORT_LANES * SHORTS(column.step >> 4), high = low + SHORTS(column.step >> 4 << 3);

    SCALAR_LOOP
    for (int row = 0; row < column.count - 16; row += 16)
        pick(&column, colours, start, row, low, high);
    pick(&column, colours, start, column.count - 16, low, high);
    return true;
}

static APART void draw_batch(const drawvars_t *next, const drawvars_t *end)
{
    const int shift = texel_shift;
    shaded_t shaded;

    shaded.source = NULL;
    SCALAR_LOOP
    for (; next < end; next++)
        if (!draw_magnified(next, &shaded))
            draw_column(*next, shift);
}
