// The automap, for the seat of `consoleplayer`.

static int lastlevel, lastepisode, bigstate;
static const unsigned char *seen_lines;
static int later_colour_of(const struct line_s *line);

#include "am_map.c"
#include "numbers.h"
#include "render/canvas.h"

const ed_variable_t ed_automap_variables[] = {
    ED_ONE(automapactive, 0, ED_BOOLEAN),
    ED_ONE(followplayer, 1, ED_BOOLEAN),
    ED_ONE(grid, 0, ED_BOOLEAN),
    ED_ONE(bigstate, 0, ED_BOOLEAN),
    ED_ONE(cheating, 0, 0, 2),
    ED_ONE(cheat_amap.chars_read, 0, 0, MAX_CHEAT_LEN),
    ED_ONE(lastlevel, -1, ED_ANY),
    ED_ONE(lastepisode, -1, ED_ANY),
    ED_ONE(scale_mtof, 0, ED_ANY),
    ED_ONE(mtof_zoommul, FRACUNIT, ED_ANY),
    ED_ONE(ftom_zoommul, FRACUNIT, ED_ANY),
    ED_ALL(m_paninc, .x, 0, ED_ANY),
    ED_ALL(f_oldloc, .x, 0, ED_ANY),
    ED_ONE(m_x, 0, ED_ANY),
    ED_ONE(m_y, 0, ED_ANY),
    ED_ONE(m_w, 0, ED_ANY),
    ED_ONE(m_h, 0, ED_ANY),
    ED_ONE(old_m_x, 0, ED_ANY),
    ED_ONE(old_m_y, 0, ED_ANY),
    ED_ONE(old_m_w, 0, ED_ANY),
    ED_ONE(old_m_h, 0, ED_ANY),
    ED_EACH(markpoints, x, -1, ED_ANY),
    ED_EACH(markpoints, y, 0, ED_ANY),
    ED_ONE(markpointnum, 0, 0, AM_NUMMARKPOINTS - 1),
    ED_END,
};

void ed_automap_init(void)
{
    AM_loadPics();
    f_w = finit_width;
    f_h = finit_height;
    fb = I_VideoBuffer;
}

// Works out what follows from the saved variables.
static void derive(void)
{
    plr = &players[consoleplayer];
    stopped = !automapactive;
    scale_ftom = FixedDiv(FRACUNIT, scale_mtof);
    m_x2 = m_x + m_w;
    m_y2 = m_y + m_h;
}

// Whether the automap took the key.
boolean ed_automap_key(boolean down, int key, int letter)
{
    if (!automapactive && key != key_map_toggle)
        return false;
    derive();
    AM_findMinMaxBoundaries();
    return AM_Responder(&(event_t) { down ? ev_keydown : ev_keyup, key, letter });
}

void ed_automap_tic(void)
{
    derive();
    if (ftom_zoommul != FRACUNIT || m_paninc.x || m_paninc.y)
        AM_findMinMaxBoundaries();
    AM_Ticker();
}

// Boom's colours. Vanilla's walls are as red as a red door would be, and all its doors are yellow.
enum
{
    UNSHOWN = -1, WALL = 23, FLOOR_STEP = 55, LEVEL_GROUND = 88, TELEPORTER = 119, RED_DOOR = 175, BLUE_DOOR = 204,
    SHUT_DOOR = 208, CEILING_STEP = 215, YELLOW_DOOR = 231,
};
#define LOCKED_DOORS 0x3800
#define LOCKED_DOOR_COUNT 0x400

static int colour_of_lock(int special)
{
    // By the key that a generalised door asks for: any, the three cards, the three skulls, or all.
    static const byte colours[] = { SHUT_DOOR, RED_DOOR, BLUE_DOOR, YELLOW_DOOR, RED_DOOR, BLUE_DOOR, YELLOW_DOOR, SHUT_DOOR };

    switch (special)
    {
    case 26: case 32: case 99: case 133: return BLUE_DOOR;
    case 27: case 34: case 136: case 137: return YELLOW_DOOR;
    case 28: case 33: case 134: case 135: return RED_DOOR;
    default: return (unsigned) (special - LOCKED_DOORS) < LOCKED_DOOR_COUNT ? colours[special >> 6 & 7] : UNSHOWN;
    }
}

// For a line that has been seen, under the later rules.
static int later_colour_of(const line_t *line)
{
    const sector_t *front = line->frontsector, *back = line->backsector;
    int special = line->special;

    if (line->flags & ML_SECRET)
        return WALL;
    if (colour_of_lock(special) != UNSHOWN)
        return colour_of_lock(special);
    if (!back)
        return WALL;
    if (special == 39 || special == 97 || special == 125 || special == 126)
        return TELEPORTER;
    if (front->floorheight == front->ceilingheight || back->floorheight == back->ceilingheight)
        return SHUT_DOOR;
    if (front->floorheight != back->floorheight)
        return FLOOR_STEP;
    return front->ceilingheight != back->ceilingheight ? CEILING_STEP : cheating ? LEVEL_GROUND : UNSHOWN;
}

// How the map lies on the canvas, unless it is drawn as vanilla draws it.
static struct
{
    // 0 for vanilla's.
    int rows;
    int thickness;
    // The point in the middle, and the pixels in a fixed-point unit.
    double x, y, scale_x, scale_y;
} chart;

static double column_of(fixed_t x) { return ed_canvas.width * 0.5 + (x - chart.x) * chart.scale_x; }
static double row_of(fixed_t y) { return chart.rows * 0.5 - (y - chart.y) * chart.scale_y; }

static void draw_dot(int x, int y, int colour)
{
    int left = x - chart.thickness / 2, top = y - chart.thickness / 2;

    for (int row = max(top, 0); row < min(top + chart.thickness, chart.rows); row++)
        for (int column = max(left, 0); column < min(left + chart.thickness, ed_canvas.width); column++)
            ed_canvas.pixels[row * ed_canvas.width + column] = colour;
}

// Narrows a line's shares from `*enters` to `*leaves` to those in which one coordinate is from 0 to `size`.
static void clip_axis(double start, double change, int size, double *enters, double *leaves)
{
    if (change == 0)
    {
        *leaves = start >= 0 && start <= size ? *leaves : -1;
        return;
    }
    double in = ((change > 0 ? 0 : size) - start) / change, out = ((change > 0 ? size : 0) - start) / change;

    *enters = in > *enters ? in : *enters;
    *leaves = out < *leaves ? out : *leaves;
}

void AM_drawMline(mline_t *line, int colour)
{
    fline_t clipped;

    if (colour == UNSHOWN)
        return;
    if (!chart.rows)
    {
        if (AM_clipMline(line, &clipped))
            AM_drawFline(&clipped, colour);
        return;
    }
    double x = column_of(line->a.x), y = row_of(line->a.y), dx = column_of(line->b.x) - x, dy = row_of(line->b.y) - y;
    double enters = 0, leaves = 1;

    clip_axis(x, dx, ed_canvas.width, &enters, &leaves);
    clip_axis(y, dy, chart.rows, &enters, &leaves);
    if (enters > leaves)
        return;
    x += dx * enters, y += dy * enters;
    dx *= leaves - enters, dy *= leaves - enters;
    int steps = max(magnitude(dx), magnitude(dy)) + 1;

    dx /= steps, dy /= steps;
    for (int step = 0; step <= steps; step++)
        draw_dot(x + dx * step, y + dy * step, colour);
}

static fixed_t within_world(double coordinate)
{
    return coordinate < INT_MIN ? INT_MIN : coordinate > INT_MAX ? INT_MAX : coordinate;
}

static void draw_chart_grid(void)
{
    const int64_t cell = MAPBLOCKUNITS << FRACBITS;
    double wide = ed_canvas.width * 0.5 / chart.scale_x, high = chart.rows * 0.5 / chart.scale_y;
    fixed_t left = within_world(chart.x - wide), right = within_world(chart.x + wide);
    fixed_t bottom = within_world(chart.y - high), top = within_world(chart.y + high);

    for (int64_t x = left + ((bmaporgx - left) & (cell - 1)); x < right; x += cell)
        AM_drawMline(&(mline_t) { { x, bottom }, { x, top } }, GRIDCOLORS);
    for (int64_t y = bottom + ((bmaporgy - bottom) & (cell - 1)); y < top; y += cell)
        AM_drawMline(&(mline_t) { { left, y }, { right, y } }, GRIDCOLORS);
}

// `zoom` is the layer's pixels in a fixed-point unit. A wider or taller canvas shows more.
static void begin_chart(double x, double y, double zoom)
{
    chart.x = x;
    chart.y = y;
    chart.scale_x = zoom * ed_canvas.layer_width / SCREENWIDTH;
    chart.scale_y = zoom * ed_canvas.layer_height / SCREENHEIGHT;
    chart.thickness = clamp(min(ed_canvas.layer_width / SCREENWIDTH, ed_canvas.layer_height / SCREENHEIGHT) / 2, 1, 4);
    memset(ed_canvas.pixels, BACKGROUND, ed_canvas.width * chart.rows);
}

// As AM_Drawer, at the same zoom.
static void draw_chart(void)
{
    begin_chart(followplayer ? plr->mo->x : (double) m_x + m_w / 2, followplayer ? plr->mo->y : (double) m_y + m_h / 2,
                (double) max(scale_mtof, 1) / FRACUNIT / FRACUNIT);
    if (grid)
        draw_chart_grid();
    AM_drawWalls();
    AM_drawPlayers();
    if (cheating == 2)
        AM_drawThings(THINGCOLORS, THINGRANGE);
    draw_dot(ed_canvas.width / 2, chart.rows / 2, XHAIRCOLORS);
    for (int i = 0; i < AM_NUMMARKPOINTS; i++)
    {
        double x = column_of(markpoints[i].x), y = row_of(markpoints[i].y);

        if (markpoints[i].x != -1 && x >= 0 && x < ed_canvas.width && y >= 0 && y < chart.rows)
            ed_draw_scaled(x, y, marknums[i]);
    }
}

// `seen` has a bit for each line. It fills this many `rows` of the canvas; with 0, it is drawn as vanilla draws it.
void ed_automap_draw(const unsigned char *seen, int rows)
{
    derive();
    seen_lines = seen;
    chart.rows = rows;
    if (rows)
        draw_chart();
    else
        AM_Drawer();
}

// The map units across a canvas of 4:3.
#define SURROUNDINGS 1280

// Fills the canvas with the lines and players around one, wherever the seat has left its own automap.
void ed_automap_draw_around(player_t *player, const unsigned char *seen)
{
    plr = player;
    seen_lines = seen;
    chart.rows = ed_canvas.height;
    begin_chart(player->mo->x, player->mo->y, (double) SCREENWIDTH / SURROUNDINGS / FRACUNIT);
    AM_drawWalls();
    AM_drawPlayers();
}
