/* The arithmetic of the texture unit: which texels a sample takes, and how it blends them. It works
 * on all the lanes of a warp, whatever the idle ones hold. */
#ifndef WARPSCHOOL_SIM_ISA_SAMPLER_H
#define WARPSCHOOL_SIM_ISA_SAMPLER_H

#include "sim/lanes.h"
#include "sim/texture.h"

enum { SAMPLER_MAX_TAPS = 16, SAMPLER_ONE = 256 };

/* One texel for each lane. */
typedef struct {
    _Alignas(64) int32_t at[TEXTURE_AXES][LANES]; /* outside the texture for one of the border */
    uint32_t weight[LANES];                       /* out of SAMPLER_ONE */
    uint32_t level[LANES];
} Tap;

typedef struct {
    _Alignas(64) float along[TEXTURE_AXES][LANES];
} Coordinates;

/* One channel of a tap, as numbers. */
typedef struct {
    _Alignas(64) double of[LANES];
} Texels;

static inline void tap_reset(Tap *tap)
{
    FOR_LANES (lane) {
        tap->at[0][lane] = tap->at[1][lane] = tap->at[2][lane] = 0;
        tap->weight[lane] = SAMPLER_ONE;
        tap->level[lane] = 0;
    }
}

bool sampler_is_valid(const Texture *texture);

typedef struct {
    /* Each starts from a tap that has the level and the weight to share out, fills in the first
     * axes, and returns how many taps there are. */
    uint32_t (*taps)(const Texture *texture, const Coordinates *coordinates, uint32_t axes,
                     Tap *taps);
    uint32_t (*gather_taps)(const Texture *texture, const Coordinates *coordinates, Tap *taps);

    /* From the lanes' stored texels, which lie side by side, or from the border. */
    void (*decode)(const Texture *texture, uint32_t channel, const uint8_t *stored,
                   LaneMask in_border, Texels *values);

    /* What a register receives, from the values of each tap or from a gathered one. */
    void (*results)(const Texture *texture, const Tap *taps, const Texels *values, uint32_t count,
                    uint32_t *results);
    void (*gathered_results)(const Texture *texture, const Texels *values, uint32_t *results);
} Sampler;

Sampler sampler_for(VectorLevel level);

#endif
