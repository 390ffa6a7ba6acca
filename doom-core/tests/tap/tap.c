// Preloaded into dsda-doom 0.25 on 64-bit Linux, to send its world down its standard output after each tic.
// mod.rs defines the fields of things and sectors. Whoever defines PLAYER gets more, and must define the rest.
//
// The binary exports its variables. Under -timedemo it polls for input between any two tics, which is where this
// looks at them. All is 32-bit numbers: the tic, whether it is in a level, and then each table's length and rows.

#include <stdint.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

enum { IN_LEVEL = 0, LIST_OF_ALL = 4, SEATS = 4 };
enum { PLAYER_BYTES = 792, SECTOR_BYTES = 328, LINE_BYTES = 200, SIDE_BYTES = 40 };

typedef struct thinker {
    struct thinker *previous, *next;
    void (*function)(void);
    void *unread[3];
} thinker_t;

typedef struct {
    int offset, bytes;
} field_t;

extern int gametic, gamestate, numsectors, numlines, numsides, playeringame[];
extern int bmapwidth, bmapheight, *blockmaplump;
extern char *sectors, *lines, *sides, players[];
extern thinker_t thinkerclasscap[];
void P_MobjThinker(void);

#define FIELDS(list) (const field_t[]) {list {0}}

static FILE *out;

// The engine's own output goes with its errors.
__attribute__((constructor)) static void take_output(void)
{
    out = fdopen(dup(STDOUT_FILENO), "wb");
    setvbuf(out, NULL, _IOFBF, 1 << 16);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    // Actions that call each other without end then crash it before they have taken a gigabyte.
    setrlimit(RLIMIT_STACK, &(struct rlimit) {1 << 20, 1 << 20});
}

static void put(int32_t number)
{
    fwrite_unlocked(&number, sizeof number, 1, out);
}

static void put_row(const void *record, const field_t *fields)
{
    int32_t row[32], count = 0;
    for (const field_t *field = fields; field->bytes; field++) {
        const char *at = (const char *) record + field->offset;
        row[count++] = field->bytes == 2 ? *(const int16_t *) at : *(const int32_t *) at;
    }
    fwrite_unlocked(row, sizeof *row, count, out);
}

static void put_table(const char *records, int count, int bytes, const field_t *fields)
{
    put(count);
    for (int at = 0; at < count; at++)
        put_row(records + at * bytes, fields);
}

// For each block, how many lines it lists, and a sum of them that tells their order.
static void put_blocks(void)
{
    put(bmapwidth * bmapheight);
    for (int block = 0; block < bmapwidth * bmapheight; block++) {
        uint32_t count = 0, sum = 0;
        for (const int *line = blockmaplump + blockmaplump[4 + block]; *line != -1; line++, count++)
            sum = 31 * sum + *line;
        put(count);
        put(sum);
    }
}

static void put_level(void)
{
    const thinker_t *list = &thinkerclasscap[LIST_OF_ALL];
    const field_t *thing_fields = FIELDS(THING);
    int things = 0;
    for (const thinker_t *it = list->next; it != list; it = it->next)
        things += it->function == P_MobjThinker;
    put(things);
    for (const thinker_t *it = list->next; it != list; it = it->next)
        if (it->function == P_MobjThinker)
            put_row(it, thing_fields);
    put_table(sectors, numsectors, SECTOR_BYTES, FIELDS(SECTOR));
#ifdef PLAYER
    int seated = 0;
    for (int seat = 0; seat < SEATS; seat++)
        seated += !!playeringame[seat];
    put(seated);
    for (int seat = 0; seat < SEATS; seat++)
        if (playeringame[seat])
            put_row(players + seat * PLAYER_BYTES, FIELDS(PLAYER));
    put_table(sectors, numsectors, SECTOR_BYTES, FIELDS(SPECIAL));
    if (gametic % SCENERY_PERIOD == 1) {
        put_table(sectors, numsectors, SECTOR_BYTES, FIELDS(FLATS));
        put_table(lines, numlines, LINE_BYTES, FIELDS(LINE));
        put_table(sides, numsides, SIDE_BYTES, FIELDS(SIDE));
    }
    if (gametic == 1)
        put_blocks();
#endif
}

int SDL_PollEvent(void *event)
{
    static int written;
    if (gametic == written)
        return 0;
    // A patch can send it round a loop for ever. Seconds of processor time without a tic end it.
    if (gametic % 32 == 1)
        setitimer(ITIMER_PROF, &(struct itimerval) {.it_value.tv_sec = 2}, NULL);
    put(written = gametic);
    put(gamestate == IN_LEVEL);
    if (gamestate == IN_LEVEL)
        put_level();
    return 0;
}
