// Where things fall in a view of any size. A pixel shows what lies at its centre.
//
// Vanilla's tables of angles are too coarse for more than 320 columns, so this works in floating point. It uses only
// the operations that IEEE 754 rounds exactly, and never makes a NaN, so every host gives the same pixels.

// In map units.
#define NEAREST_THING 4
#define NEAREST_WALL (1.0 / 16)
#define FARTHEST 131072
// A seg's ends move a little when they are put on their line, and may leave their node's box.
#define BOX_MARGIN FRACUNIT

// In map units from the eye: ahead, and to the right.
typedef struct
{
    double ahead, aside;
} place_t;

static inline double units(double fixed) { return fixed * (1.0 / FRACUNIT); }
static inline double at_least(double value, double least) { return value < least ? least : value; }
static inline double at_most(double value, double most) { return value > most ? most : value; }

// Wraps as a texture does.
static inline int32_t wrapped(double value) { return (int64_t) value; }

// The first of `count` pixels whose centre is past a position, or else `count`.
static inline int pixel_past(double position, int count)
{
    return at_most(at_least(position + 0.5, 0), count);
}

// The table has the sine at the middle of each fine angle. What is left of the angle is a small turn from there.
static inline void face(angle_t angle)
{
    const int fine = 1 << ANGLETOFINESHIFT;
    double cosine = units(cosine_of(angle)), sine = units(sine_of(angle));
    double rest = ((int) (angle % fine) - fine / 2) * (3.141592653589793 / ANG180);

    scene.cosine = cosine - sine * rest;
    scene.sine = sine + cosine * rest;
}

static inline place_t turned(double x, double y)
{
    return (place_t) { x * scene.cosine + y * scene.sine, x * scene.sine - y * scene.cosine };
}

static inline place_t place_of(double x, double y)
{
    return turned(units(x - scene.x), units(y - scene.y));
}

// How far to the right a column looks for each unit ahead.
static inline double slope_of(int x)
{
    return (x + 0.5 - scene.viewport->width * 0.5) / scene.viewport->focal_x;
}

static inline int column_past(place_t place)
{
    const viewport_t *viewport = scene.viewport;

    return pixel_past(viewport->width * 0.5 + viewport->focal_x * place.aside / place.ahead, viewport->width);
}

static inline boolean columns_across(place_t left, place_t right, columns_t *columns)
{
    *columns = (columns_t) { 0, 0 };
    if (left.ahead * right.aside <= left.aside * right.ahead)
        return false;
    if (left.ahead > 0)
        *columns = (columns_t) { column_past(left), scene.viewport->width };
    if (right.ahead > 0)
        columns->limit = column_past(right);
    return true;
}

// The columns between two points. False if from the eye they do not run left to right.
static inline boolean columns_between(vertex_t from, vertex_t to, columns_t *columns)
{
    return columns_across(place_of(from.x, from.y), place_of(to.x, to.y), columns);
}

// A node builder rounds the vertexes that it adds to whole units. Left off their line, they would show as the thin
// streaks of floor that are called slime trails.
static inline place_t place_on(const line_t *line, const vertex_t *vertex)
{
    if (vertex == line->v1 || vertex == line->v2 || !line->dx || !line->dy)
        return place_of(vertex->x, vertex->y);
    double x = line->v1->x, y = line->v1->y, dx = line->v2->x - x, dy = line->v2->y - y;
    double share = ((vertex->x - x) * dx + (vertex->y - y) * dy) / (dx * dx + dy * dy);

    return place_of(x + share * dx, y + share * dy);
}

static inline columns_t columns_of_seg(const seg_t *seg)
{
    columns_t columns;

    columns_across(place_on(seg->linedef, seg->v1), place_on(seg->linedef, seg->v2), &columns);
    return columns;
}

// Across the screen a wall's scale changes evenly, and so does its texture's column times that scale.
typedef struct
{
    int first, last;
    float scale, scale_step, last_scale;
    // The texel nearest to the eye, and at `first` how far the texel is from it, times the scale.
    float foot, along, along_step;
} wall_range_t;

static inline wall_range_t measure_wall(const seg_t *seg, int first, int last)
{
    const viewport_t *viewport = scene.viewport;
    const vertex_t *from = seg->linedef->v1, *to = seg->linedef->v2;
    double dx = (double) to->x - from->x, dy = (double) to->y - from->y;
    boolean is_back = ((double) seg->v2->x - seg->v1->x) * dx + ((double) seg->v2->y - seg->v1->y) * dy < 0;
    double unit = (is_back ? -1 : 1) / __builtin_sqrt(at_least(dx * dx + dy * dy, 1));
    place_t start = is_back ? place_of(to->x, to->y) : place_of(from->x, from->y), way = turned(dx * unit, dy * unit);
    double nearness = viewport->focal_y / at_least(start.ahead * way.aside - start.aside * way.ahead, NEAREST_WALL);
    double least = viewport->focal_y / FARTHEST, slope = slope_of(first);
    wall_range_t wall = { first, last };

    wall.scale = at_least(nearness * (way.aside - slope * way.ahead), least);
    wall.last_scale = at_least(nearness * (way.aside - slope_of(last) * way.ahead), least);
    wall.scale_step = (wall.last_scale - wall.scale) / max(last - first, 1);
    wall.foot = units(seg->sidedef->textureoffset) - start.ahead * way.ahead - start.aside * way.aside;
    wall.along = viewport->focal_y * (way.ahead + slope * way.aside);
    wall.along_step = viewport->focal_y * way.aside / viewport->focal_x;
    return wall;
}

// Never 0, whatever the rounding.
static inline float scale_along(float scale, float step, int columns)
{
    float least = scene.viewport->focal_y * (1.0f / FARTHEST);

    scale += step * columns;
    return scale < least ? least : scale;
}

// The texels in a row of pixels.
static inline float step_for(float scale)
{
    return 1 / scale;
}

static inline int texel_at(const wall_range_t *wall, int x)
{
    float step = step_for(scale_along(wall->scale, wall->scale_step, x - wall->first));

    // No texture is this wide, and a masked one's columns are kept as shorts.
    return (int) __builtin_floorf(wall->foot + (wall->along + wall->along_step * (x - wall->first)) * step) & 0x3fff;
}

// The rows in which a horizontal edge crosses eight columns.
typedef struct
{
    floats_t columns;
    float start, step;
} edge_t;

// `round_up` is for an edge that has its surface below it.
static inline edge_t edge(const wall_range_t *wall, fixed_t height, boolean round_up)
{
    float rise = units(height);

    return (edge_t) {
        { 0, 1, 2, 3 }, scene.viewport->height * 0.5f - rise * wall->scale - !round_up, -rise * wall->scale_step,
    };
}

// Adding this leaves the nearest integer in a float's lowest bits.
#define ROUNDING ((floats_t) { 0 } + 0x1.8p23f)

static inline ints_t next_four_rows(edge_t *edge)
{
    floats_t rows = edge->start + edge->step * edge->columns;
    ints_t is_above = rows < -2;

    edge->columns += 4;
    return CHOOSE(is_above, -2, (ints_t) (rows + ROUNDING) - (ints_t) ROUNDING);
}

static inline shorts_t next_rows(edge_t *edge)
{
    ints_t low = next_four_rows(edge);

    return saturate(low, next_four_rows(edge));
}

static inline const byte *colormap_at(const byte *colormaps, float scale)
{
    float index = scale * scene.viewport->nearness;

    return ed_art.colormaps[colormaps[index < MAXLIGHTSCALE ? (int) index : MAXLIGHTSCALE - 1]];
}

// `middle` is the texel at the height of the eye.
static inline drawvars_t column(int x, int top, int bottom, const byte *source, const byte *colormap, fixed_t middle,
                                float step)
{
    double fixed_step = (double) step * FRACUNIT;
    // A little more, so that rounding never takes a surface's first pixel above its first texel.
    fixed_t position = middle + wrapped((top + 0.5 + 1.0 / 64 - scene.viewport->height * 0.5) * fixed_step);
    byte *pixel = scene.corner + x * scene.viewport->stride + top;

    return (drawvars_t) { source, colormap, pixel, position, wrapped(fixed_step), bottom - top + 1 };
}

// The first row of pixels that is not above a row of texels.
static inline int row_of(int texel, fixed_t middle, float scale)
{
    return pixel_past(scene.viewport->height * 0.5 + (texel - units(middle)) * scale, scene.viewport->height);
}

// The last row of pixels that is above it.
static inline int row_above(int texel, fixed_t middle, float scale)
{
    return row_of(texel, middle, scale) - 1;
}

// A pixel's place in the frame.
static inline size_t place_in_frame(int x, int y)
{
    return (scene.viewport->top + y) * ed_canvas.width + scene.viewport->left + x;
}

static APART void note_column(const drawvars_t *column, int label)
{
    int offset = column->pixel - scene.corner, stride = scene.viewport->stride;
    int64_t distance = (double) (uint32_t) column->step * scene.viewport->focal_y + FRACUNIT / 2;

    for (int row = 0; row < column->count; row++)
        note(place_in_frame(offset / stride, offset % stride + row), distance, label);
}

typedef place_t spot_t;

// False if it is behind the eye, or far to one side.
static inline boolean locate(const mobj_t *thing, spot_t *spot)
{
    *spot = place_of(thing->x, thing->y);
    return spot->ahead >= NEAREST_THING && __builtin_fabs(spot->aside) < spot->ahead * 2 + 512;
}

// It is as far away as makes a texel one pixel of the layer.
static inline spot_t locate_weapon(fixed_t aside)
{
    return (spot_t) { SCREENWIDTH / 2, units(aside) };
}

// The weapon's row that is at the height of the eye. In a tall view the weapon stays at the bottom.
static inline fixed_t weapon_middle(void)
{
    const viewport_t *viewport = scene.viewport;

    return (viewport->weapon_bottom - viewport->height * 0.5 * (SCREENWIDTH / 2) / viewport->focal_y) * FRACUNIT;
}

// Sets a sprite's columns and scale, and its picture's position and step as if it were not flipped. `origin` is
// how many of its columns lie to the left of the spot.
static inline void spread(struct vissprite *sprite, spot_t spot, int origin)
{
    const viewport_t *viewport = scene.viewport;
    double scale = viewport->focal_x / spot.ahead, step = spot.ahead * FRACUNIT / viewport->focal_x;
    double left = viewport->width * 0.5 + (spot.aside - origin) * scale;

    sprite->first = pixel_past(left, viewport->width);
    sprite->last = pixel_past(left + sprite->picture->width * scale, viewport->width) - 1;
    sprite->scale = viewport->focal_y / spot.ahead;
    sprite->step = wrapped(step);
    sprite->position = wrapped((sprite->first + 0.5 - left) * step);
}

static inline float row_step_of(const struct vissprite *sprite)
{
    return step_for(sprite->scale);
}
