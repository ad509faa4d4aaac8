/* Which levels of a mipmap a sample takes, and which face of a cubemap. */
#ifndef WARPSCHOOL_SIM_ISA_MIPMAP_H
#define WARPSCHOOL_SIM_ISA_MIPMAP_H

#include "sim/isa/sampler.h"

/* How the level of detail is given. These are in the order of tex's modifiers. */
typedef enum { DETAIL_BASE, DETAIL_LEVEL, DETAIL_GRADIENTS } Detail;

/* What a warp asks for. */
typedef struct {
    Coordinates coordinates, gradients[2];
    const uint32_t *layers; /* or NULL */
    const float *levels;    /* for DETAIL_LEVEL */
    uint32_t axes;          /* of the coordinates: a cubemap's are a direction */
    bool is_cube;
    Detail detail;
} Lookup;

/* Returns how many taps there are: SAMPLER_MAX_TAPS at most. */
uint32_t mipmap_taps(const Sampler *sampler, const Texture *texture, const Lookup *lookup,
                     Tap *taps);

#endif
