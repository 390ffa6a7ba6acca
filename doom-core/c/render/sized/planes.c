// Floors, ceilings and the sky, in a view of any size. They are drawn by columns, as soon as a wall has marked them.

// A flat's coordinates have six bits for the texel and 26 of fraction. Each is a product, whose factors share the 26.
#define SLOPE_BITS 14
#define RAY_BITS 12
#include "../scene/sky.h"

// The sky's row that is at the height of the eye.
#define SKY_MIDDLE 100

struct visplane
{
    fixed_t height;
    short flat, light;
    // The flat's x and y, or NULL.
    const fixed_t *offset;
    tier_t *rows;
};

static struct
{
    // What the present wall has marked, of the ceiling and of the floor.
    tier_t marks[2];
    // For each row, the distance of a plane that is one unit from the eye's height; and that with SLOPE_BITS.
    float slopes[LONGEST_SIDE];
    int32_t fixed_slopes[LONGEST_SIDE + 4];
    // For each row of the plane that is being drawn, its colormap.
    const byte *colormaps[LONGEST_SIDE];
} planes;

static void clear_planes(void)
{
    const viewport_t *viewport = scene.viewport;

    for (int y = 0; y < viewport->height; y++)
    {
        planes.slopes[y] = viewport->focal_y / at_least(__builtin_fabs(y + 0.5 - viewport->height * 0.5), 0.25);
        planes.fixed_slopes[y] = wrapped(planes.slopes[y] * (double) (1 << SLOPE_BITS) + 0.5);
    }
}

static inline struct visplane *find_plane(fixed_t height, int flat, int light, const fixed_t *offset)
{
    struct visplane *plane = take(sizeof *plane);

    *plane = (struct visplane) { height, flat, light, offset };
    return plane;
}

static inline struct visplane *check_plane(struct visplane *plane, int first, int last)
{
    plane->rows = &planes.marks[plane == scene.floor];
    return plane;
}

static inline void mark(struct visplane *plane, int x, shorts_t inside, shorts_t tops, shorts_t bottoms)
{
    inside &= tops <= bottoms;
    *(shorts_t *) (plane->rows->tops + x) = CHOOSE(inside, tops, SHORTS(SHRT_MAX));
    *(shorts_t *) (plane->rows->bottoms + x) = CHOOSE(inside, bottoms, SHORTS(-1));
}

static void draw_sky(const sky_t sky, const tier_t *rows, int first, int last)
{
    // A tall view stretches it, so that it does not start again at the top.
    float step = at_most(SCREENWIDTH / 2 / scene.viewport->focal_y, SKY_MIDDLE * 2.0 / scene.viewport->sky_rows);
    const byte *colormap = sky_colormap();
    drawvars_t columns[BATCH];

    for (int x = first; x <= last;)
    {
        int count = 0;

        for (; x <= last && count < BATCH; x++)
        {
            if (rows->tops[x] > rows->bottoms[x])
                continue;
            angle_t ray = scene.angle + bearing_of(64 * FRACUNIT, wrapped(slope_of(x) * (-64 * FRACUNIT)));
            const byte *source = sky_column(&sky, ray);

            columns[count++] = column(x, rows->tops[x], rows->bottoms[x], source, colormap,
                                      SKY_MIDDLE * FRACUNIT + sky.rise, step);
        }
        draw_texture_columns(&sky.texture, columns, count, LABEL_SKY);
    }
}

// A column's line across a flat: where it starts, and where it goes in a unit of slope.
typedef struct
{
    ints_t u, v, along_u, along_v;
    const byte *flat;
    byte *pixels;
} ray_t;

static INLINE ints_t texels_at(const ray_t *ray, int y)
{
    ints_t slopes = *(const ints_t *) (planes.fixed_slopes + y);
    ints_t u = ray->u + ray->along_u * slopes, v = ray->v + ray->along_v * slopes;

    return (u >> 26 & 63) | (v >> 20 & 63 << 6);
}

static INLINE void draw_flat_rows(const ray_t *ray, int y, int count)
{
    const byte *const *colormaps = planes.colormaps + y;
    byte *pixels = ray->pixels + y;

    UNROLLED
    for (int row = 0; row < count; row += 4)
    {
        ints_t texels = texels_at(ray, y + row);

        for (int i = 0; i < 4; i++)
            *beside(pixels, row + i) = colormaps[row + i][ray->flat[texels[i]]];
    }
}

static INLINE void draw_flat_column(const ray_t *ray, int y, int limit)
{
    if (limit - y < 4)
    {
        ints_t texels = texels_at(ray, y);

        for (int i = 0; i < 3; i++)
        {
            byte colour = planes.colormaps[min(y + i, limit - 1)][ray->flat[texels[i]]];

            *(y + i < limit ? ray->pixels + y + i : &scene.spare) = colour;
        }
        return;
    }
    SCALAR_LOOP
    for (; y + 16 <= limit; y += 16)
        draw_flat_rows(ray, y, 16);
    // The last four may overlap those before.
    SCALAR_LOOP
    for (; y < limit; y += 4)
        draw_flat_rows(ray, min(y, limit - 4), 4);
}

static APART void draw_flat(const struct visplane *plane, int first, int last, double height)
{
    const double reach = height * (1 << RAY_BITS), slope = slope_of(first), turn = reach / scene.viewport->focal_x;
    const double along_u = reach * (scene.cosine + slope * scene.sine), turn_u = turn * scene.sine;
    const double along_v = reach * (slope * scene.cosine - scene.sine), turn_v = turn * scene.cosine;
    const tier_t *rows = plane->rows;
    ray_t ray = {
        .u = (ints_t) { 0 } + (int32_t) ((uint32_t) (scene.x + (plane->offset ? plane->offset[0] : 0)) << 10),
        .v = (ints_t) { 0 } - (int32_t) ((uint32_t) (scene.y - (plane->offset ? plane->offset[1] : 0)) << 10),
        .flat = ed_art.flats[flattranslation[plane->flat]],
    };

    for (int x = first; x <= last; x++)
    {
        if (rows->tops[x] > rows->bottoms[x])
            continue;
        ray.along_u = (ints_t) { 0 } + wrapped(along_u + turn_u * (x - first));
        ray.along_v = (ints_t) { 0 } + wrapped(along_v + turn_v * (x - first));
        ray.pixels = scene.corner + x * scene.viewport->stride;
        draw_flat_column(&ray, rows->tops[x], rows->bottoms[x] + 1);
    }
}

static void end_marks(const struct visplane *plane, int first, int last)
{
    const tier_t *rows = plane->rows;
    shorts_t tops = SHORTS(SHRT_MAX), bottoms = SHORTS(-1);
    int top = SHRT_MAX, bottom = -1;

    for (int x = first; x <= last; x += 8)
    {
        tops = least_of(tops, *(const shorts_t *) (rows->tops + x));
        bottoms = most_of(bottoms, *(const shorts_t *) (rows->bottoms + x));
    }
    for (int i = 0; i < 8; i++)
        top = min(top, tops[i]), bottom = max(bottom, bottoms[i]);
    if (top > bottom)
        return;
    if (plane->flat == skyflatnum)
    {
        draw_sky(sky_of(plane->light), rows, first, last);
        return;
    }

    const byte *colormaps = zlight_at(plane->light);
    float height = __builtin_fabs(units((double) plane->height - scene.z));

    for (int y = top; y <= bottom; y++)
    {
        float far = height * planes.slopes[y] * (1.0f / (1 << (LIGHTZSHIFT - FRACBITS)));

        planes.colormaps[y] = ed_art.colormaps[colormaps[far < MAXLIGHTZ ? (int) far : MAXLIGHTZ - 1]];
    }
    draw_flat(plane, first, last, height);
    for (int x = first; scene.sight && x <= last; x++)
        for (int y = rows->tops[x]; y <= rows->bottoms[x]; y++)
            note(place_in_frame(x, y), (double) height * planes.slopes[y] * FRACUNIT,
                 plane->height < scene.z ? LABEL_FLOOR : LABEL_CEILING);
}

static inline void draw_planes(void) {}
