// The parts of the platform layer that are variadic, or too small to be worth a call into Rust.

#include <ctype.h>
#include <stdarg.h>

#include "deh_misc.h"
#include "deh_str.h"
#include "doomstat.h"
#include "i_system.h"
#include "i_timer.h"
#include "m_argv.h"
#include "m_misc.h"
#include "w_wad.h"

void ed_fault(const char *message);

// What the engine's main loop would own.
boolean nomonsters, respawnparm, fastparm, devparm;
gamestate_t wipegamestate;
int gametic;
int usegamma, sfxVolume, musicVolume;

int deh_initial_health = DEH_DEFAULT_INITIAL_HEALTH;
int deh_initial_bullets = DEH_DEFAULT_INITIAL_BULLETS;
int deh_max_health = DEH_DEFAULT_MAX_HEALTH;
int deh_max_armor = DEH_DEFAULT_MAX_ARMOR;
int deh_green_armor_class = DEH_DEFAULT_GREEN_ARMOR_CLASS;
int deh_blue_armor_class = DEH_DEFAULT_BLUE_ARMOR_CLASS;
int deh_max_soulsphere = DEH_DEFAULT_MAX_SOULSPHERE;
int deh_soulsphere_health = DEH_DEFAULT_SOULSPHERE_HEALTH;
int deh_megasphere_health = DEH_DEFAULT_MEGASPHERE_HEALTH;
int deh_god_mode_health = DEH_DEFAULT_GOD_MODE_HEALTH;
int deh_idfa_armor = DEH_DEFAULT_IDFA_ARMOR;
int deh_idfa_armor_class = DEH_DEFAULT_IDFA_ARMOR_CLASS;
int deh_idkfa_armor = DEH_DEFAULT_IDKFA_ARMOR;
int deh_idkfa_armor_class = DEH_DEFAULT_IDKFA_ARMOR_CLASS;
int deh_bfg_cells_per_shot = DEH_DEFAULT_BFG_CELLS_PER_SHOT;
int deh_species_infighting = DEH_DEFAULT_SPECIES_INFIGHTING;

// Unlike vanilla's, this returns once the game is baked: the tic runs to its end and the step fails.
void I_Error(char *format, ...)
{
    char message[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ed_fault(message);
}

// The first bytes of memory under MS-DOS 6.22, which some maps read through a null pointer.
boolean I_GetMemoryValue(unsigned int offset, void *value, int size)
{
    static const byte low_memory[] = { 0x57, 0x92, 0x19, 0x00, 0xF4, 0x06, 0x70, 0x00 };

    if (offset + size > sizeof low_memory)
        return false;
    memcpy(value, low_memory + offset, size);
    return true;
}

// There is no clock, no force feedback and no command line.
int I_GetTime(void) { return 0; }
void I_WaitVBL(int count) {}
void I_Tactile(int on, int off, int total) {}
char **myargv;
int M_CheckParm(char *flag) { return 0; }
int M_CheckParmWithArgs(char *flag, int count) { return 0; }
boolean M_StrToInt(const char *text, int *result) { return false; }

// The client plays sounds to their end, at the volume that each reply gives.
void S_StopSound(mobj_t *origin) {}
void S_SetSfxVolume(int volume) {}
void S_SetMusicVolume(int volume) {}

boolean M_StringCopy(char *to, const char *from, size_t size)
{
    size_t length = strnlen(from, size - 1);

    memmove(to, from, length);
    to[length] = '\0';
    return from[length] == '\0';
}

int M_snprintf(char *to, size_t size, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(to, size, format, arguments);
    va_end(arguments);
    return length;
}

// The letter that ends the next conversion, 0 if there is none. Advances `format` past it.
static char next_conversion(const char **format)
{
    const char *at = *format;

    while ((at = strchr(at, '%')) && at[1] == '%')
        at += 2;
    if (!at)
        return 0;
    at += 1 + strspn(at + 1, "0123456789.");
    *format = *at ? at + 1 : at;
    return *at == 'i' ? 'd' : *at ? *at : '%';
}

// A patched format is used only if it asks for no arguments but the original's.
void DEH_snprintf(char *to, size_t size, char *format, ...)
{
    const char *patched = DEH_String(format), *wanted = patched, *given = format;
    va_list arguments;

    for (char conversion; (conversion = next_conversion(&wanted));)
        if (conversion != next_conversion(&given))
            patched = format;
    va_start(arguments, format);
    vsnprintf(to, size, patched, arguments);
    va_end(arguments);
}

void DEH_fprintf(FILE *stream, char *format, ...) {}

// Every lump is in memory for good.
lumpinfo_t *lumpinfo;
unsigned int numlumps;

int W_LumpLength(unsigned int lump) { return lumpinfo[lump].size; }
void *W_CacheLumpNum(int lump, int tag) { return lumpinfo[lump].cache; }
void W_ReadLump(unsigned int lump, void *to) { memcpy(to, lumpinfo[lump].cache, lumpinfo[lump].size); }
void W_ReleaseLumpNum(int lump) {}
void W_ReleaseLumpName(char *name) {}

int W_GetNumForName(char *name)
{
    int lump = W_CheckNumForName(name);

    if (lump < 0)
        I_Error("the game data has no %.8s lump", name);
    return lump < 0 ? 0 : lump;
}

// A missing picture draws nothing: these zeros are both an empty patch and a black flat.
void *W_CacheLumpName(char *name, int tag)
{
    static const int blank[64 * 64 / sizeof(int)];
    int lump = W_CheckNumForName(name);

    return lump < 0 || !lumpinfo[lump].size ? (void *) blank : lumpinfo[lump].cache;
}

unsigned int W_LumpNameHash(const char *name)
{
    unsigned int hash = 0;

    for (int i = 0; i < 8 && name[i]; i++)
        hash = hash * 31 + toupper((byte) name[i]);
    return hash;
}
