/* The arithmetic of the texture unit: which texels a sample takes, and how it blends them. */
#ifndef WARPSCHOOL_SIM_ISA_SAMPLER_H
#define WARPSCHOOL_SIM_ISA_SAMPLER_H

#include "sim/texture.h"

#include <stdbool.h>

enum { SAMPLER_MAX_TAPS = 16, SAMPLER_ONE = 256 };

typedef struct {
    int64_t at[TEXTURE_AXES]; /* outside the texture for a texel of the border */
    uint32_t weight;          /* out of SAMPLER_ONE */
    uint32_t level;
} Tap;

bool sampler_is_valid(const Texture *texture);

/* Each fills in the taps' first axes, and returns how many taps there are. The first starts from a
 * tap that has the level, and the weight to share out. */
uint32_t sampler_taps(const Texture *texture, const float *coordinates, uint32_t axes, Tap *taps);
uint32_t sampler_gather_taps(const Texture *texture, const float *coordinates, Tap *taps);

/* A channel as a number, from its stored bits or from the border. */
double sampler_decode(const Texture *texture, uint32_t bits);
double sampler_border(const Texture *texture, uint32_t channel);

/* What a register receives, from one such number for each tap. */
uint32_t sampler_result(const Texture *texture, const Tap *taps, const double *values,
                        uint32_t count);
uint32_t sampler_gathered_result(const Texture *texture, double value);

#endif
