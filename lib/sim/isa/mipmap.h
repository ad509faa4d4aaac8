/* Which levels of a mipmap a sample takes, and which face of a cubemap. */
#ifndef WARPSCHOOL_SIM_ISA_MIPMAP_H
#define WARPSCHOOL_SIM_ISA_MIPMAP_H

#include "sim/isa/sampler.h"

/* How the level of detail is given. These are in the order of tex's modifiers. */
typedef enum { DETAIL_BASE, DETAIL_LEVEL, DETAIL_GRADIENTS } Detail;

/* What one thread asks for. */
typedef struct {
    uint32_t axes; /* of the coordinates: a cubemap's are a direction */
    bool is_layered, is_cube;
    Detail detail;
    uint32_t layer;
    float coordinates[TEXTURE_AXES];
    float level, gradients[2][TEXTURE_AXES];
} Lookup;

/* Returns how many taps there are: SAMPLER_MAX_TAPS at most. */
uint32_t mipmap_taps(const Texture *texture, const Lookup *lookup, Tap *taps);

#endif
