# The stock engine, unedited, for this machine: the yardstick for speed and for pictures.
# SRC is the folder of the engine's C source, OUT the folder to build in.

HERE := $(dir $(lastword $(MAKEFILE_LIST)))
OTHER_PLATFORMS := doomgeneric_%.c i_allegro%.c i_sdl%.c gusconf.c icon.c mus2mid.c
ENGINE := $(filter-out $(OTHER_PLATFORMS),$(notdir $(wildcard $(SRC)/*.c)))
FLAGS := -O2 -DNORMALUNIX -DLINUX -D_DEFAULT_SOURCE
OBJECTS := $(ENGINE:%.c=$(OUT)/%.o)
comma := ,
wrap = $(addprefix -Wl$(comma)--wrap=,TryRunTics I_FinishUpdate $(1))
link = $(CC) $(FLAGS) -Wall -isystem $(SRC) $(filter %.c %.o,$^) -lm -o $@

all: $(OUT)/timed $(OUT)/frames

$(OUT)/timed: $(HERE)timed.c $(HERE)platform.c $(HERE)platform.h $(OBJECTS)
	$(link) $(call wrap)

$(OUT)/frames: $(HERE)frames.c $(HERE)platform.c $(HERE)platform.h $(OBJECTS)
	$(link) $(call wrap,R_GetColumn W_CacheLumpNum V_CopyRect I_SetPalette)

$(OUT)/%.o: $(SRC)/%.c
	$(CC) $(FLAGS) -w -c $< -o $@
