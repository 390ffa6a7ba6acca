// Columns of more than COLUMN_TEXELS rows, which vanilla would start again too soon.

// It repeats after `rows` texels.
static void draw_tall_column(const drawvars_t *column, int rows, int label)
{
    const int period = rows << FRACBITS;
    // Both lie within one period, so their sum passes its end at most once.
    int position = (column->position % period + period) % period, step = (column->step % period + period) % period;
    const byte *source = column->source, *colormap = column->colormap;
    byte *pixel = column->pixel;

    if (scene.sight)
        note_column(column, label);
    SCALAR_LOOP
    for (int left = column->count; left > 0; left--, pixel += PITCH)
    {
        *pixel = colormap[source[position >> FRACBITS]];
        position += step;
        position -= position < period ? 0 : period;
    }
}

// For a wall or a sky.
static INLINE void draw_texture_columns(const texture_t *texture, const drawvars_t *columns, int count, int label)
{
    if (!texture->tall_rows)
        draw_columns(columns, count, label);
    else
        for (int i = 0; i < count; i++)
            draw_tall_column(&columns[i], texture->tall_rows, label);
}
