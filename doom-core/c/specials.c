// The animated textures and flats, as a function of time.

#include "p_spec.c"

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
