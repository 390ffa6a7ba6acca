#include "platform.h"

#include <stdlib.h>
#include <unistd.h>

#include "d_loop.h"
#include "doomgeneric.h"
#include "doomstat.h"
#include "g_game.h"
#include "m_argv.h"
#include "s_sound.h"

void D_Display(void);
void __real_TryRunTics(void);

void DG_Init(void) {}
void DG_DrawFrame(void) {}
void DG_SleepMs(uint32_t ms) {}
uint32_t DG_GetTicksMs(void) { return 0; }
int DG_GetKey(int *pressed, unsigned char *key) { return 0; }
void DG_SetWindowTitle(const char *title) {}

// Start-up would run the first two tics unseen.
void __wrap_TryRunTics(void) {}

// Scaling and colour conversion are no part of the yardstick.
void __wrap_I_FinishUpdate(void) {}

FILE *stock_start(int argc, char **argv) {
    FILE *out = fdopen(dup(STDOUT_FILENO), "wb");
    if (!out || !freopen("/dev/null", "w", stdout)) {
        perror("standard output");
        exit(1);
    }
    singletics = nodrawers = true;
    doomgeneric_Create(argc, argv);
    nodrawers = false;
    // Start-up left the demo's name on its own stack.
    int demo = M_CheckParmWithArgs("-playdemo", 1);
    if (demo) G_DeferedPlayDemo(argv[demo + 1]);
    return out;
}

void stock_tic(void) {
    __real_TryRunTics();
    S_UpdateSounds(players[consoleplayer].mo);
    wipegamestate = gamestate;  // no melt
    D_Display();
}
