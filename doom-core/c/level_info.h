// What UMAPINFO says of a map, and what follows from it. src/extensions.rs fills the table while baking.

#ifndef LEVEL_INFO_H
#define LEVEL_INFO_H

#define ED_BOSS_ACTIONS 16

enum { ED_AS_VANILLA, ED_NEVER_ENDS, ED_ENDS_AS_USUAL, ED_ENDS_ON_PICTURE, ED_ENDS_ON_BUNNY, ED_ENDS_ON_CAST };

// Where a field is zero, vanilla decides. Pairs are for the normal exit and the secret one.
typedef struct
{
    int episode, map;
    char *title, *name_picture, *exit_picture, *enter_picture;
    int par_seconds;
    int next_episodes[2], next_maps[2];
    // Where the later rules go in place of a missing `next_maps`.
    int following_map;
    char *stories[2], *story_flat, *story_picture;
    int ending;
    char *end_picture;
    int skips_intermission;
    int has_boss_actions;
    // A kind of thing, a special and a tag. Those not in use are zeros.
    int boss_actions[ED_BOSS_ACTIONS][3];
} ed_level_t;

struct mobj_s;

// All zeros for a map that has no entry.
const ed_level_t *ed_level_at(int episode, int map);
const ed_level_t *ed_level(void);

// Whether UMAPINFO says where the exit that was taken leads.
int ed_leads_on(void);
// How the exit that was taken ends the game, if at all.
int ed_ending(void);
int ed_ends_without_intermission(void);
void ed_plan_intermission(void);
int ed_tell_story(void);
int ed_boss_died(struct mobj_s *boss);

#endif
