// The menus, for the seat of `consoleplayer`.
//
// The engine holds the open menu and its question as pointers. Between calls they are kept as numbers.

static int farewell;
static void start_episode(int skill);

#include "m_menu.c"

void ed_load_chosen(int slot);

static menu_t *const menus[] = {
    &MainDef, &EpiDef, &NewDef, &OptionsDef, &ReadDef1, &ReadDef2, &SoundDef, &LoadDef, &SaveDef,
};

enum { NO_PROMPT, MISSING_MAP, QUICK_SAVE, QUICK_LOAD, QUIT };

static const struct
{
    char *text;
    void (*answer)(int key);
} prompts[] = {
    [NO_PROMPT] = { "" },
    [MISSING_MAP] = { "that level is not part of\nthis copy of the game.\n\n" PRESSKEY },
    [QUICK_SAVE] = { QSPROMPT, M_QuickSaveResponse },
    [QUICK_LOAD] = { QLPROMPT, M_QuickLoadResponse },
    [QUIT] = { "", M_QuitResponse },
    { NIGHTMARE, M_VerifyNightmare },
    { ENDGAME, M_EndGameResponse },
    { LOADNET },
    { QLOADNET },
    { SAVEDEAD },
    { QSAVESPOT },
    { NEWGAME },
    { NETEND },
    { SWSTRING },
};

static int open_menu, prompt;
static short last_item[arrlen(menus)];

const ed_variable_t ed_option_variables[] = {
    ED_ONE(mouseSensitivity, 5, 0, 9),
    ED_ONE(showMessages, 1, ED_BOOLEAN),
    ED_ONE(detailLevel, 0, ED_BOOLEAN),
    ED_ONE(screenblocks, 10, 3, 11),
    ED_ONE(sfxVolume, 8, 0, 15),
    ED_ONE(musicVolume, 8, 0, 15),
    ED_ONE(usegamma, 0, 0, 4),
    ED_END,
};

const ed_variable_t ed_menu_variables[] = {
    ED_ONE(menuactive, 0, ED_BOOLEAN),
    ED_ONE(open_menu, 0, 0, arrlen(menus) - 1),
    ED_ONE(itemOn, 0, 0, opt_end - 1),
    ED_STRIDED(last_item[0], 2, sizeof(short), 0, 0, opt_end - 1),
    ED_ONE(last_item[2], hurtme, 0, opt_end - 1),
    ED_STRIDED(last_item[3], arrlen(menus) - 3, sizeof(short), 0, 0, opt_end - 1),
    ED_ONE(prompt, NO_PROMPT, 0, arrlen(prompts) - 1),
    ED_ONE(farewell, 0, 0, NUM_QUITMESSAGES - 1),
    ED_ONE(whichSkull, 0, ED_BOOLEAN),
    ED_ONE(skullAnimCounter, 10, 1, 10),
    ED_ONE(epi, 0, 0, ED_EPISODES - 1),
    ED_ONE(quickSaveSlot, -1, -2, load_end - 1),
    ED_ONE(saveStringEnter, 0, ED_BOOLEAN),
    ED_ONE(saveSlot, 0, 0, load_end - 1),
    ED_END,
};

// All but the byte that ends it.
#define NAME(string) ED_STRIDED(string[0], SAVESTRINGSIZE - 1, 1, 0, 0, 127)

const ed_variable_t ed_slot_variables[] = {
    NAME(savegamestrings[0]), NAME(savegamestrings[1]), NAME(savegamestrings[2]), NAME(savegamestrings[3]),
    NAME(savegamestrings[4]), NAME(savegamestrings[5]), NAME(saveOldString), ED_END,
};

// A game's own episodes, if it has any.
static menuitem_t own_episodes[ED_EPISODES];
static int own_episode_count;
// The episode and map that each of the menu's episodes starts on, and the one that the menu opens on.
static int episode_starts[ED_EPISODES][2], first_episode;

static void choose_own_episode(int choice)
{
    epi = choice;
    M_SetupNextMenu(&NewDef);
}

void ed_add_episode(const char *picture, int key)
{
    int at = own_episode_count++;

    own_episodes[at] = (menuitem_t) { 1, "", choose_own_episode, key };
    M_StringCopy(own_episodes[at].name, picture, sizeof own_episodes[at].name);
    EpiDef.menuitems = own_episodes;
    EpiDef.numitems = own_episode_count;
    NewDef.prevMenu = own_episode_count > 1 ? &EpiDef : &MainDef;
}

void ed_set_episode_start(int at, int episode, int map, boolean is_first)
{
    episode_starts[at][0] = episode;
    episode_starts[at][1] = map;
    if (is_first)
        first_episode = at;
}

static void start_episode(int skill)
{
    const int *start = episode_starts[own_episode_count ? epi % own_episode_count : epi];

    if (start[1])
        G_DeferedInitNew(skill, start[0], start[1]);
    else
        G_DeferedInitNew(skill, epi + 1, 1);
}

static void unpack(void)
{
    for (int i = 0; i < arrlen(menus); i++)
        menus[i]->lastOn = last_item[i] % menus[i]->numitems;
    currentMenu = menus[open_menu];
    itemOn %= currentMenu->numitems;
    screenSize = screenblocks - 3;
    saveCharIndex = strlen(savegamestrings[saveSlot]);
    M_ReadSaveStrings();

    messageToPrint = false;
    if (prompt == QUIT)
        M_QuitDOOM(0);
    else if (prompt > QUIT || prompt == MISSING_MAP)
        M_StartMessage(DEH_String(prompts[prompt].text), prompts[prompt].answer, prompts[prompt].answer != NULL);
    else if (prompt != NO_PROMPT && quickSaveSlot >= 0)
    {
        DEH_snprintf(tempstring, sizeof tempstring, prompts[prompt].text, savegamestrings[quickSaveSlot]);
        M_StartMessage(tempstring, prompts[prompt].answer, true);
    }
}

static boolean is_showing(int i)
{
    if (messageRoutine)
        return messageRoutine == prompts[i].answer;
    return !prompts[i].answer && !strcmp(messageString, DEH_String(prompts[i].text));
}

// Pads with zeros, so that equal names make equal states.
static void set_name(char *name, const char *text)
{
    M_StringCopy(name, text, SAVESTRINGSIZE);
    memset(name + strlen(name), 0, SAVESTRINGSIZE - strlen(name));
}

static void pack(void)
{
    prompt = NO_PROMPT;
    for (int i = 1; messageToPrint && i < arrlen(prompts); i++)
        if (is_showing(i))
            prompt = i;
    for (int i = 0; i < arrlen(menus); i++)
    {
        last_item[i] = menus[i]->lastOn;
        if (currentMenu == menus[i])
            open_menu = i;
    }
    // The names of a player's saves should not travel in every state and link.
    for (int slot = 0; slot < load_end; slot++)
        set_name(savegamestrings[slot], menuactive || slot == quickSaveSlot ? savegamestrings[slot] : "");
    set_name(saveOldString, saveStringEnter ? saveOldString : "");
}

void M_ReadSaveStrings(void)
{
    for (int slot = 0; slot < load_end; slot++)
        LoadMenu[slot].status = savegamestrings[slot][0] != '\0';
}

void M_LoadSelect(int slot)
{
    ed_load_chosen(slot);
    M_ClearMenus();
}

// Whether the menu took the key. `clock` picks a farewell, and a save left unnamed is called `level`.
boolean ed_menu_key(int key, int letter, unsigned int clock, const char *level)
{
    // A multiplayer demo behind the menu is no reason to refuse a new game.
    boolean was_netgame = netgame;

    netgame = netgame && !demoplayback;
    usergame = !netgame && !demoplayback && gamestate != GS_DEMOSCREEN;
    if (prompt == NO_PROMPT && (menuactive || key == key_menu_quit))
        farewell = clock % NUM_QUITMESSAGES;
    unpack();
    if (key == KEY_ENTER && messageToPrint)
        key = key_menu_confirm;
    if (key == KEY_ENTER && saveStringEnter && !saveCharIndex)
        set_name(savegamestrings[saveSlot], level);
    boolean was_at_main = currentMenu == &MainDef;
    boolean taken = M_Responder(&(event_t) { ev_keydown, key, letter });
    if (first_episode && was_at_main && currentMenu == &EpiDef)
        itemOn = first_episode % EpiDef.numitems;
    pack();
    netgame = was_netgame;
    return taken;
}

// Whether the menu waits for a yes or a no.
boolean ed_menu_asks(void)
{
    return prompts[prompt].answer != NULL;
}

// The knob of the slider under an item.
static int knob_of(int item)
{
    int value = currentMenu == &SoundDef ? (item == sfx_vol ? sfxVolume : musicVolume)
              : item == mousesens ? mouseSensitivity : screenSize;

    return currentMenu->x + 12 + 8 * value;
}

// Moves the cursor to the item at a point, and returns the key that a click there stands for. 0 for none.
int ed_menu_point(int x, int y)
{
    const int reach = 200;

    unpack();
    if (messageToPrint)
        return KEY_ESCAPE;
    if (saveStringEnter)
        return 0;
    // A page of help is one item, anywhere on it.
    if (currentMenu == &ReadDef1 || currentMenu == &ReadDef2)
        return KEY_ENTER;
    int item = (y - currentMenu->y + 1 + LINEHEIGHT) / LINEHEIGHT - 1;

    if (item < 0 || item >= currentMenu->numitems || x < currentMenu->x + SKULLXOFF || x > currentMenu->x + reach)
        return KEY_ESCAPE;
    // A slider has a row of its own, which the cursor passes over.
    boolean is_slider = currentMenu->menuitems[item].status == -1;

    itemOn = item - is_slider;
    if (currentMenu->menuitems[itemOn].status != 2)
        return KEY_ENTER;
    return !is_slider ? 0 : x < knob_of(itemOn) ? KEY_LEFTARROW : KEY_RIGHTARROW;
}

void ed_menu_open(void)
{
    unpack();
    M_StartControlPanel();
    pack();
}

void ed_menu_name_slot(int slot, const char *name)
{
    if (menuactive)
        set_name(saveStringEnter && slot == saveSlot ? saveOldString : savegamestrings[slot], name);
}

void ed_menu_tell_map_is_missing(void)
{
    prompt = MISSING_MAP;
    menuactive = true;
}

void ed_menu_draw(void)
{
    unpack();
    for (int slot = 0; slot < load_end; slot++)
        if (!savegamestrings[slot][0] && !(saveStringEnter && slot == saveSlot))
            set_name(savegamestrings[slot], DEH_String(EMPTYSTRING));
    M_Drawer();
}

// Puts the cursors of the Load and Save menus, which are shut, on this slot.
void ed_menu_start_on_slot(unsigned int slot)
{
    for (int i = 0; i < arrlen(menus); i++)
        if (menus[i] == &LoadDef || menus[i] == &SaveDef)
            last_item[i] = slot % load_end;
}
