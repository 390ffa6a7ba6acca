// Columns that repeat after another number of rows than COLUMN_TEXELS, as vanilla's all do.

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

// Most columns of a short texture end before it does, and those take the quicker loop.
static APART void draw_repeating_columns(const drawvars_t *columns, int count, int rows, int label)
{
    const int period = rows << FRACBITS;

    for (int i = 0; i < count; i++)
    {
        drawvars_t column = columns[i];

        column.position = (column.position % period + period) % period;
        if ((column.position + (int64_t) (uint32_t) column.step * column.count) >> FRACBITS < min(rows, COLUMN_TEXELS))
            draw_columns(&column, 1, label);
        else
            draw_tall_column(&column, rows, label);
    }
}

// Under the later rules a short texture too repeats after its own height.
static inline texture_t texture_at(int number)
{
    texture_t texture = ed_art.textures[number];

    if (scene.is_later && textureheight[number] > 0 && textureheight[number] < COLUMN_TEXELS * FRACUNIT)
        texture.period = textureheight[number] >> FRACBITS;
    return texture;
}

// For a wall or a sky.
static INLINE void draw_texture_columns(const texture_t *texture, const drawvars_t *columns, int count, int label)
{
    if (!texture->period)
        draw_columns(columns, count, label);
    else
        draw_repeating_columns(columns, count, texture->period, label);
}
