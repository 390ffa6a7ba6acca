// How a sector looks under Boom's rules, where lines lend it other heights, flats, lights and colours.
//
// A line 242 cuts its sectors into three spaces. The space that the eye is in, within its own sector, decides
// which one is shown of all of them.

typedef struct
{
    // Of this only the heights, flats, light and sky are read.
    sector_t sector;
    const sector_t *control;
    // Of the floor and the ceiling. An offset is an x and a y, or NULL for none.
    short lights[2];
    const fixed_t *offsets[2];
} guise_t;

// A bit for each of the floor and the ceiling: it ends at a wall, although its height, flat and light go on.
typedef unsigned seams_t;

static inline sector_transfers_t transfers_to(const sector_t *sector)
{
    return ed_sector_transfers ? ed_sector_transfers[sector - sectors] : (sector_transfers_t) { 0 };
}

static int space_of_eye(void)
{
    const sector_t *control = scene.control;

    return !control ? BETWEEN : scene.z <= control->floorheight ? BELOW_FLOOR
         : scene.z >= control->ceilingheight ? ABOVE_CEILING : BETWEEN;
}

static void take_flat(guise_t *guise, int plane, const sector_t *from, int its_plane)
{
    const fixed_t *offset = &ed_flat_offsets[from - sectors][2 * its_plane];

    *(plane == FLOOR ? &guise->sector.floorpic : &guise->sector.ceilingpic)
        = its_plane == FLOOR ? from->floorpic : from->ceilingpic;
    guise->offsets[plane] = offset[0] | offset[1] ? offset : NULL;
}

// `is_beyond` a wall, a sector under water keeps its own flats and light.
static APART void disguise(guise_t *guise, const sector_t *real, boolean is_beyond)
{
    const sector_t *control = guise->control = transfers_to(real).control, *source = real;
    sector_t *shown = &guise->sector;
    int space = control ? space_of_eye() : BETWEEN, floor_flat = FLOOR, ceiling_flat = CEILING;

    shown->sky = real->sky;
    shown->floorheight = (control ?: real)->floorheight;
    shown->ceilingheight = (control ?: real)->ceilingheight;
    // A sky in the control sector leaves the space one flat, which wraps round the eye.
    if (space == BELOW_FLOOR)
    {
        boolean is_wrapped = !is_beyond && control->ceilingpic == skyflatnum;

        source = is_beyond ? real : control;
        shown->floorheight = is_wrapped ? control->floorheight : real->floorheight;
        shown->ceilingheight = control->floorheight - 1;
        ceiling_flat = is_wrapped ? FLOOR : CEILING;
    }
    else if (space == ABOVE_CEILING && real->ceilingheight > control->ceilingheight)
    {
        boolean is_wrapped = control->floorpic == skyflatnum;

        source = control;
        shown->floorheight = control->ceilingheight + 1;
        shown->ceilingheight = is_wrapped ? control->ceilingheight : real->ceilingheight;
        floor_flat = is_wrapped ? CEILING : FLOOR;
    }
    take_flat(guise, FLOOR, source, floor_flat);
    take_flat(guise, CEILING, source, ceiling_flat);
    shown->lightlevel = source->lightlevel;
    for (int plane = FLOOR; plane <= CEILING; plane++)
        guise->lights[plane] = (transfers_to(source).lights[plane] ?: source)->lightlevel;
}

static inline seams_t seams_between(const guise_t *front, const guise_t *back)
{
    seams_t seams = 0;

    for (int plane = FLOOR; plane <= CEILING; plane++)
        seams |= (front->lights[plane] != back->lights[plane] || front->offsets[plane] != back->offsets[plane]) << plane;
    return seams;
}

// What must end at every wall that is drawn, so that nothing shows through a false floor or ceiling.
static inline seams_t false_planes_of(const guise_t *guise)
{
    return guise->control ? 1 << FLOOR | (guise->sector.ceilingpic != skyflatnum) << CEILING : 0;
}

static inline int mean_light_of(const guise_t *guise)
{
    return (guise->lights[FLOOR] + guise->lights[CEILING]) / 2;
}

// Whether a thing, from its `feet` to its `head`, is all in another space than the eye.
static boolean is_in_other_space(const sector_t *control, fixed_t feet, fixed_t head)
{
    int space = space_of_eye();

    if (space == BELOW_FLOOR ? feet >= control->floorheight : head < control->floorheight)
        return true;
    if (space == ABOVE_CEILING)
        return head < control->ceilingheight && scene.z >= control->ceilingheight;
    return feet >= control->ceilingheight;
}

// The colormaps that the eye looks through in place of the usual ones, or NULL.
static const byte *own_colormaps(void)
{
    return scene.control ? transfers_to(scene.control).colormaps[space_of_eye()] : NULL;
}
