// Preloaded into dsda-doom 0.25 on 64-bit Linux. Once TIC tics have run, it writes the frame's palette indexes
// to frame.bin and ends the program. Under -timedemo every tic is drawn and presented.

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

extern int gametic;
// The first of them is the frame.
extern struct {
    unsigned char *pixels;
    int unread, width, height, pitch;
} screens;

void SDL_RenderPresent(void *renderer)
{
    if (gametic < atoi(getenv("TIC")))
        return;
    FILE *out = fopen("frame.bin", "wb");

    for (int row = 0; row < screens.height; row++)
        fwrite(screens.pixels + row * screens.pitch, 1, screens.width, out);
    _exit(fclose(out));
}
