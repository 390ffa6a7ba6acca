// Included before every C file: what the edits in edits/ call, and how variables join the state.

#ifndef EDGEDOOM_H
#define EDGEDOOM_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "level_info.h"

// There is no console.
#define printf(...) ((void) 0)
#define fprintf(...) ((void) 0)

struct line_s;
struct mobj_s;
struct player_s;

static inline int FixedMul(int a, int b)
{
    return (int64_t) a * b >> 16;
}

// Saturates where vanilla does, and also on the one division by zero that its test lets through.
static inline int FixedDiv(int a, int b)
{
    if ((a < 0 ? -a : a) >> 14 >= (b < 0 ? -b : b) || b == 0)
        return (a ^ b) < 0 ? INT_MIN : INT_MAX;
    return (int64_t) a * 65536 / b;
}

// Division that never traps.
static inline int ed_divide(int a, int b)
{
    return b ? (int64_t) a / b : 0;
}

// 9, 11 or 21 in a game of the later rules, and 0 in vanilla's.
extern int ed_complevel;

// The work that this tic may still do. Below zero every open-ended loop stops, and the step fails.
extern int ed_fuel;

static inline int ed_spend(int work)
{
    return ed_fuel >= 0 && (ed_fuel -= work) >= 0;
}

#define ED_ACTION_COST 10
#define ED_INSTANT_FRAME_COST 500
#define ED_BRAIN_TARGETS 256
// The most animations, and the most switches.
#define ED_TABLE_ENTRIES 1024
#define ED_EPISODES 8
// Stands for a pointer in an emulated overrun: an address in the zone of a DOS machine.
#define ED_DOS_ADDRESS 0x01C09C98

// Where the `index`th short of DOS's player starts lies in ours: a mapthing_t had five, and has six.
static inline int ed_short_of_starts(int index)
{
    return index / 5 * 6 + index % 5;
}

// For each line, the value of `validcount` when it was last visited.
extern int *ed_line_marks;
// Blocks in the blockmap as it was loaded.
extern int ed_block_count;
// How much of REJECT the map keeps. The rest is zeros.
extern int ed_reject_bytes;

void ed_reserve_noise(int most_sectors);
int ed_random_spread(void);
int ed_thing_action(void *state, struct mobj_s *thing);
void ed_weapon_action(void *state, struct player_s *player, void *weapon);

// What is left to do for a thing that was hurt, once its new frame's action is over. See blasts.c.
typedef void ed_sequel_t(struct mobj_s *victim, struct mobj_s *source);
ed_sequel_t ed_after_death, ed_after_pain;
void ed_then(ed_sequel_t *sequel, struct mobj_s *victim, struct mobj_s *source);
// False unless a blast has just put a thing in this frame.
int ed_postpone_blast(const void *frame);

// Written in Rust.
int *ed_door_direction(void *mover);
void ed_line_changes(struct line_s *line);
void ed_side_changes(int side);
void ed_player_spawned(struct player_s *player);
void ed_sound_for(struct player_s *player, int sound);
void ed_damaged(struct mobj_s *target, struct mobj_s *source, int damage);
void ed_jumped(struct mobj_s *thing);
void ed_touch(struct mobj_s *item, struct mobj_s *toucher);

// A variable of the engine that is part of the state. A table of these, ended by ED_END, is all that the
// codec needs to reset, write, read and check them. Its order is part of the state's format.
typedef struct
{
    const char *name;
    void *address;
    // Of one element: 1 is unsigned, 2 and 4 are signed.
    unsigned short size;
    unsigned short count;
    unsigned short stride;
    int initial;
    int min;
    int max;
} ed_variable_t;

#define ED_ANY INT_MIN, INT_MAX
#define ED_BOOLEAN 0, 1

// `count` values `stride` bytes apart. What follows is the initial value, the least and the greatest.
#define ED_STRIDED(first, count, stride, ...) \
    { #first, &(first), sizeof(first) < 4 ? sizeof(first) : 4, count, stride, __VA_ARGS__ }
#define ED_ONE(variable, ...) ED_STRIDED(variable, 1, 0, __VA_ARGS__)
// Every value in an array or struct, given its first.
#define ED_ALL(whole, first, ...) \
    ED_STRIDED(whole first, sizeof(whole) / sizeof(whole first), sizeof(whole first), __VA_ARGS__)
// One field of every element of an array.
#define ED_EACH(array, field, ...) \
    ED_STRIDED(array[0].field, sizeof(array) / sizeof(array[0]), sizeof(array[0]), __VA_ARGS__)
#define ED_END { 0 }

#endif
