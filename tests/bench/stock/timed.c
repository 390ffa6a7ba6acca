// Times the stock engine. Each line of output is a number of nanoseconds.
//
// With -playdemo it takes orders on standard input, so that its caller can take turns with it:
//   run N     runs and draws N tics, with a line for each
//   save      writes a vanilla savegame to slot 0, with a line for its size in bytes
// With -loadgame 0 it is the naive stateless design: it starts, loads, runs and draws a tic, and saves.

#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "doomstat.h"
#include "g_game.h"
#include "m_argv.h"
#include "p_saveg.h"
#include "platform.h"

void G_DoSaveGame(void);

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static long long save(void) {
    // The larger demo maps pass vanilla's limit.
    vanilla_savegame_limit = 0;
    G_DoSaveGame();
    players[consoleplayer].message = NULL;
    struct stat file;
    return stat(P_SaveGameFile(0), &file) ? 0 : file.st_size;
}

int main(int argc, char **argv) {
    long long began = now();
    FILE *out = stock_start(argc, argv);
    if (M_CheckParm("-loadgame")) {
        stock_tic();
        if (!players[consoleplayer].mo || !save()) return 1;
        fprintf(out, "%lld\n", now() - began);
        return 0;
    }
    char order[32];
    while (fgets(order, sizeof order, stdin)) {
        int tics;
        if (sscanf(order, "run %d", &tics) == 1) {
            while (tics-- > 0) {
                began = now();
                stock_tic();
                fprintf(out, "%lld\n", now() - began);
            }
        } else if (!strcmp(order, "save\n")) {
            fprintf(out, "%lld\n", save());
        } else {
            fprintf(stderr, "unknown order: %s", order);
            return 1;
        }
        fflush(out);
    }
    return 0;
}
