// Writes the stock engine's frame for each tic of a demo: 64,000 pixels, 768 bytes of palette, and
// for each pixel the reason, if there is one, why it is not a function of the game's state.
//
// The reasons come from watching the engine's own drawers, so they owe nothing to the renderer under
// test. -tics N says when to stop. With -tic-fuzz, the fuzz starts each frame where edgedoom's does, and
// so is no reason. -blocks N and -low set the view's size and detail.

#include <stdlib.h>
#include <string.h>

#include "doomstat.h"
#include "i_video.h"
#include "m_argv.h"
#include "platform.h"
#include "r_local.h"
#include "w_wad.h"

enum { EXACT, FUZZ, OUTSIDE, UNDRAWN, ERASED };
enum { ARMS_LEFT = 104, ARMS_RIGHT = 143 };

extern byte **texturecomposite;
extern int *texturecompositesize, fuzzpos, fuzzoffset[];
extern angle_t rw_centerangle;
extern int rw_x, rw_stopx;
void R_ExecuteSetViewSize(void);
void *__real_W_CacheLumpNum(int lump, int tag);
byte *__real_R_GetColumn(int texture, int column);
void __real_V_CopyRect(int from_x, int from_y, byte *source, int width, int height, int x, int y);

static byte reasons[SCREENHEIGHT][SCREENWIDTH];
static byte *source_start, *source_end, *palette;
static boolean tic_fuzz;
static void (*stock_column)(void), (*stock_fuzz)(void), (*stock_span)(void);

void *__wrap_W_CacheLumpNum(int lump, int tag) {
    source_start = __real_W_CacheLumpNum(lump, tag);
    source_end = source_start + W_LumpLength(lump);
    return source_start;
}

byte *__wrap_R_GetColumn(int texture, int column) {
    byte *source = __real_R_GetColumn(texture, column);
    if (source < source_start || source >= source_end) {
        source_start = texturecomposite[texture];
        source_end = source_start + texturecompositesize[texture];
    }
    return source;
}

// The stock status bar erases a weapon's old number with the bare bar, not with the panel that lies on it.
void __wrap_V_CopyRect(int from_x, int from_y, byte *source, int width, int height, int x, int y) {
    __real_V_CopyRect(from_x, from_y, source, width, height, x, y);
    if (x < ARMS_LEFT || x + width > ARMS_RIGHT) return;
    while (height--) memset(&reasons[y + height][x], ERASED, width);
}

void __wrap_I_SetPalette(byte *colours) { palette = colours; }

static byte *reason_at(int x, int y) { return &reasons[viewwindowy + y][viewwindowx + (x << detailshift)]; }

static void mark(int x, int y, int reason) { memset(reason_at(x, y), reason, 1 << detailshift); }

static void watch_column(void) {
    boolean on_wall = rw_x < rw_stopx;
    boolean past_tangents = on_wall && rw_centerangle + xtoviewangle[dc_x] >= ANG180;
    for (int y = dc_yl; y <= dc_yh; y++) {
        unsigned frac = dc_texturemid + (unsigned)(y - centery) * dc_iscale;
        mark(dc_x, y, past_tangents || dc_source + (frac >> FRACBITS & 127) >= source_end ? OUTSIDE : EXACT);
    }
    stock_column();
}

static void watch_fuzz(void) {
    int at = fuzzpos;
    stock_fuzz();  // which narrows dc_yl and dc_yh
    for (int y = dc_yl; y <= dc_yh; y++, at++) {
        mark(dc_x, y, tic_fuzz ? *reason_at(dc_x, y + fuzzoffset[at % 50] / SCREENWIDTH) : FUZZ);
    }
}

static void watch_span(void) {
    for (int x = ds_x1; x <= ds_x2; x++) mark(x, ds_y, EXACT);
    stock_span();
}

static int option(char *name, int otherwise) {
    int at = M_CheckParmWithArgs(name, 1);
    return at ? atoi(myargv[at + 1]) : otherwise;
}

int main(int argc, char **argv) {
    FILE *out = stock_start(argc, argv);
    tic_fuzz = M_CheckParm("-tic-fuzz");
    R_SetViewSize(option("-blocks", 10), M_CheckParm("-low") != 0);
    R_ExecuteSetViewSize();
    stock_column = basecolfunc, colfunc = basecolfunc = watch_column;
    stock_fuzz = fuzzcolfunc, fuzzcolfunc = watch_fuzz;
    stock_span = spanfunc, spanfunc = watch_span;

    for (int tics = option("-tics", 0); tics > 0; tics--) {
        for (int y = 0; y < viewheight; y++) memset(reason_at(0, y), UNDRAWN, scaledviewwidth);
        if (tic_fuzz) fuzzpos = (gametic + 1) * 17 % 50;
        stock_tic();
        if (gamestate != GS_LEVEL) memset(reasons, EXACT, sizeof reasons);
        fwrite(I_VideoBuffer, SCREENWIDTH, SCREENHEIGHT, out);
        fwrite(palette, 3, 256, out);
        fwrite(reasons, sizeof reasons, 1, out);
    }
    return fclose(out) != 0;
}
