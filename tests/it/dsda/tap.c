// Preloaded into dsda-doom 0.25 on 64-bit Linux, to write its world to world.bin after each tic. world.rs reads it,
// and defines THING_FIELDS and SECTOR_FIELDS.
//
// The binary exports its variables. Under -timedemo it polls for input between any two tics, which is where this
// looks at them. All is written as 32-bit numbers: the tic, whether it is in a level, the count of things, their
// fields, the count of sectors, and theirs.

#include <stdint.h>
#include <stdio.h>

enum { IN_LEVEL = 0, SECTOR_BYTES = 328, LIST_OF_ALL = 4 };

typedef struct thinker {
    struct thinker *previous, *next;
    void (*function)(void);
    void *unread[3];
} thinker_t;

typedef struct {
    int offset, bytes;
} field_t;

extern int gametic, gamestate, numsectors;
extern char *sectors;
extern thinker_t thinkerclasscap[];
void P_MobjThinker(void);

static const field_t thing_fields[] = {THING_FIELDS {0}}, sector_fields[] = {SECTOR_FIELDS {0}};
static FILE *out;

static void put(int32_t number)
{
    fwrite_unlocked(&number, sizeof number, 1, out);
}

static void put_fields(const void *record, const field_t *field)
{
    for (; field->bytes; field++) {
        const char *at = (const char *) record + field->offset;
        put(field->bytes == 2 ? *(const int16_t *) at : *(const int32_t *) at);
    }
}

static void put_level(void)
{
    const thinker_t *list = &thinkerclasscap[LIST_OF_ALL];
    int things = 0;
    for (const thinker_t *it = list->next; it != list; it = it->next)
        things += it->function == P_MobjThinker;
    put(things);
    for (const thinker_t *it = list->next; it != list; it = it->next)
        if (it->function == P_MobjThinker)
            put_fields(it, thing_fields);
    put(numsectors);
    for (int sector = 0; sector < numsectors; sector++)
        put_fields(sectors + sector * SECTOR_BYTES, sector_fields);
}

int SDL_PollEvent(void *event)
{
    static int written;
    if (gametic == written)
        return 0;
    if (!out)
        out = fopen("world.bin", "wb");
    put(written = gametic);
    put(gamestate == IN_LEVEL);
    if (gamestate == IN_LEVEL)
        put_level();
    return 0;
}
