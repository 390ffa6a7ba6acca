// What a DeHackEd patch can reach, by the slots and names of the `wad` crate.

#include <stdlib.h>

#include "d_items.h"
#include "deh_misc.h"
#include "dstrings.h"
#include "m_cheat.h"
#include "m_misc.h"
#include "p_local.h"

extern int pars[4][10], cpars[32];
extern cheatseq_t cheat_mus, cheat_choppers, cheat_god, cheat_ammo, cheat_ammonokey, cheat_noclip,
    cheat_commercial_noclip, cheat_powerup[7], cheat_clev, cheat_mypos, cheat_amap;

enum { THING, FRAME, WEAPON, AMMO, MISC, PAR };

#define WITHIN(array, index) ((index) < arrlen(array))
// These structs are nothing but ints, in the order of their slots.
#define SLOT(array, index, slot) \
    (WITHIN(array, index) && (slot) < sizeof array[0] / sizeof(int) ? (int *) &array[index] + (slot) : NULL)

// NULL for a number that the engine does not have. A frame's action is no number, and has none.
int *ed_patched_number(unsigned table, unsigned index, unsigned slot)
{
    static int *const misc[] = {
        &deh_initial_health, &deh_initial_bullets, &deh_max_health, &deh_max_armor,
        &deh_green_armor_class, &deh_blue_armor_class, &deh_max_soulsphere, &deh_soulsphere_health,
        &deh_megasphere_health, &deh_god_mode_health, &deh_idfa_armor, &deh_idfa_armor_class,
        &deh_idkfa_armor, &deh_idkfa_armor_class, &deh_bfg_cells_per_shot, &deh_species_infighting,
    };

    if (table == FRAME && WITHIN(states, index))
    {
        state_t *frame = &states[index];
        int *fields[] = {
            (int *) &frame->sprite, &frame->frame, &frame->tics, NULL,
            (int *) &frame->nextstate, &frame->misc1, &frame->misc2,
        };

        return WITHIN(fields, slot) ? fields[slot] : NULL;
    }
    if (table == THING)
        return SLOT(mobjinfo, index, slot);
    if (table == WEAPON)
        return SLOT(weaponinfo, index, slot);
    if (table == AMMO && index < NUMAMMO)
        return slot ? &clipammo[index] : &maxammo[index];
    if (table == MISC && WITHIN(misc, slot))
        return misc[slot];
    if (table == PAR && slot == 0)
        return SLOT(cpars, index - 1, 0);
    return table == PAR ? SLOT(pars, slot, index) : NULL;
}

void ed_patch_cheat(unsigned place, const char *letters)
{
    static cheatseq_t *const cheats[] = {
        &cheat_mus, &cheat_choppers, &cheat_god, &cheat_ammo, &cheat_ammonokey, &cheat_noclip,
        &cheat_commercial_noclip, &cheat_powerup[0], &cheat_powerup[1], &cheat_powerup[2], &cheat_powerup[3],
        &cheat_powerup[4], &cheat_powerup[5], &cheat_powerup[6], &cheat_clev, &cheat_mypos, &cheat_amap,
    };

    if (!WITHIN(cheats, place))
        return;
    // Every key would complete a cheat of no letters, so it gets one that no key types.
    M_StringCopy(cheats[place]->sequence, *letters ? letters : "\1", MAX_CHEAT_LEN);
    cheats[place]->sequence_len = strlen(cheats[place]->sequence);
}

// A BEX name is the name of the engine's own macro for the string.
#define T(name) { #name, name },
#define T9(stem) \
    T(stem##1) T(stem##2) T(stem##3) T(stem##4) T(stem##5) T(stem##6) T(stem##7) T(stem##8) T(stem##9)
#define T32(stem) T9(stem) T(stem##10) T9(stem##1) T(stem##20) T9(stem##2) T(stem##30) T(stem##31) T(stem##32)
#define STORY(game) \
    T(game##1TEXT) T(game##2TEXT) T(game##3TEXT) T(game##4TEXT) T(game##5TEXT) T(game##6TEXT)

static const char *const strings[][2] = {
    T(PRESSKEY) T(PRESSYN) T(QUITMSG) T(LOADNET) T(QLOADNET) T(QSAVESPOT) T(SAVEDEAD) T(QSPROMPT) T(QLPROMPT)
    T(NEWGAME) T(NIGHTMARE) T(SWSTRING) T(MSGOFF) T(MSGON) T(NETEND) T(ENDGAME) T(DOSY) T(DETAILHI)
    T(DETAILLO) T(GAMMALVL0) T(GAMMALVL1) T(GAMMALVL2) T(GAMMALVL3) T(GAMMALVL4) T(EMPTYSTRING) T(GGSAVED)

    T(GOTARMOR) T(GOTMEGA) T(GOTHTHBONUS) T(GOTARMBONUS) T(GOTSTIM) T(GOTMEDINEED) T(GOTMEDIKIT) T(GOTSUPER)
    T(GOTBLUECARD) T(GOTYELWCARD) T(GOTREDCARD) T(GOTBLUESKUL) T(GOTYELWSKUL) T(GOTREDSKULL) T(GOTINVUL)
    T(GOTBERSERK) T(GOTINVIS) T(GOTSUIT) T(GOTMAP) T(GOTVISOR) T(GOTMSPHERE) T(GOTCLIP) T(GOTCLIPBOX)
    T(GOTROCKET) T(GOTROCKBOX) T(GOTCELL) T(GOTCELLBOX) T(GOTSHELLS) T(GOTSHELLBOX) T(GOTBACKPACK)
    T(GOTBFG9000) T(GOTCHAINGUN) T(GOTCHAINSAW) T(GOTLAUNCHER) T(GOTPLASMA) T(GOTSHOTGUN) T(GOTSHOTGUN2)
    T(PD_BLUEO) T(PD_REDO) T(PD_YELLOWO) T(PD_BLUEK) T(PD_REDK) T(PD_YELLOWK)

    T9(HUSTR_E1M) T9(HUSTR_E2M) T9(HUSTR_E3M) T9(HUSTR_E4M) T32(HUSTR_) T32(PHUSTR_) T32(THUSTR_)
    T(HUSTR_PLRGREEN) T(HUSTR_PLRINDIGO) T(HUSTR_PLRBROWN) T(HUSTR_PLRRED)
    T(AMSTR_FOLLOWON) T(AMSTR_FOLLOWOFF) T(AMSTR_GRIDON) T(AMSTR_GRIDOFF) T(AMSTR_MARKEDSPOT)
    T(AMSTR_MARKSCLEARED) T(STSTR_MUS) T(STSTR_NOMUS) T(STSTR_DQDON) T(STSTR_DQDOFF) T(STSTR_KFAADDED)
    T(STSTR_FAADDED) T(STSTR_NCON) T(STSTR_NCOFF) T(STSTR_BEHOLD) T(STSTR_BEHOLDX) T(STSTR_CHOPPERS)
    T(STSTR_CLEV)

    T(E1TEXT) T(E2TEXT) T(E3TEXT) T(E4TEXT) STORY(C) STORY(P) STORY(T)
    T(CC_ZOMBIE) T(CC_SHOTGUN) T(CC_HEAVY) T(CC_IMP) T(CC_DEMON) T(CC_LOST) T(CC_CACO) T(CC_HELL) T(CC_BARON)
    T(CC_ARACH) T(CC_PAIN) T(CC_REVEN) T(CC_MANCU) T(CC_ARCH) T(CC_SPIDER) T(CC_CYBER) T(CC_HERO)

    { "BGFLATE1", "FLOOR4_8" }, { "BGFLATE2", "SFLR6_1" }, { "BGFLATE3", "MFLR8_4" }, { "BGFLATE4", "MFLR8_3" },
    { "BGFLAT06", "SLIME16" }, { "BGFLAT11", "RROCK14" }, { "BGFLAT20", "RROCK07" }, { "BGFLAT30", "RROCK17" },
    { "BGFLAT15", "RROCK13" }, { "BGFLAT31", "RROCK19" },
};

// The unpatched string of a BEX name, or NULL if it names one that only other engines show.
const char *ed_named_string(const char *name)
{
    const int others = NUM_QUITMESSAGES - 1;
    int farewell = strncmp(name, "QUITMSG", 7) ? 0 : atoi(name + 7);

    if (farewell > 0 && farewell <= 2 * others)
        return farewell <= others ? doom1_endmsg[farewell] : doom2_endmsg[farewell - others];
    for (int i = 0; i < arrlen(strings); i++)
        if (!strcmp(name, strings[i][0]))
            return strings[i][1];
    return NULL;
}
