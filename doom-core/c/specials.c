// The lists of switches and of animated textures and flats, and the animations as a function of time.

#include "p_spec.c"

extern int switchlist[], numswitches;

void ed_set_switches(const uint16_t *textures, int count)
{
    numswitches = count;
    for (int i = 0; i < 2 * count; i++)
        switchlist[i] = textures[i];
}

void ed_clear_animations(void)
{
    lastanim = anims;
}

void ed_add_animation(int is_texture, int first, int frames, int tics)
{
    *lastanim++ = (anim_t) { .istexture = is_texture, .basepic = first, .numpics = frames, .speed = tics };
}

// Shows what the last tic that ran would have left, `time` being the level's time after it. Before any
// tic, that is what the first will leave.
void ed_animate(int time)
{
    for (anim_t *anim = anims; anim < lastanim; anim++)
    {
        int *translation = anim->istexture ? texturetranslation : flattranslation;
        unsigned int shift = (time ? time - 1u : 0) / anim->speed + anim->basepic;

        for (int i = 0; i < anim->numpics; i++)
            translation[anim->basepic + i] = anim->basepic + (shift + i) % anim->numpics;
    }
}
