/* A texture or surface object is the address of one of these in device memory, much as it is the
 * number of a descriptor on a GPU. The runtime's stand-in writes it, and kernels read it. */
#ifndef WARPSCHOOL_SIM_TEXTURE_H
#define WARPSCHOOL_SIM_TEXTURE_H

#include <stdint.h>

enum { TEXTURE_MAGIC = 0x74657874, TEXTURE_CHANNELS = 4, TEXTURE_AXES = 3 };
enum { TEXTURE_LEVELS = 18, CUBE_FACES = 6 };

/* These two are numbered as CUDA's are. */
typedef enum { TEXEL_SIGNED, TEXEL_UNSIGNED, TEXEL_FLOAT } TexelKind;
typedef enum { TEXTURE_WRAP, TEXTURE_CLAMP, TEXTURE_MIRROR, TEXTURE_BORDER } TextureAddressing;

typedef struct {
    uint32_t magic;
    uint32_t kind, channels, channel_bytes;
    uint64_t addresses[TEXTURE_LEVELS];
    uint64_t pitch;              /* of a row of level 0; a slice, layer or face is size[1] rows */
    uint32_t size[TEXTURE_AXES]; /* in texels, each at least 1; the last counts layers too */
    uint32_t level_count, has_layers, is_cube;
    uint32_t addressing[TEXTURE_AXES];
    uint32_t is_filtered, has_normalized_coordinates, reads_normalized;
    float border[TEXTURE_CHANNELS];
    uint32_t blends_levels, is_seamless, is_anisotropic;
    float bias, least_level, most_level;
} Texture;

static inline uint32_t texture_size(const Texture *texture, uint32_t level, uint32_t axis)
{
    uint32_t size = texture->size[axis] >> (axis == 2 && texture->has_layers ? 0 : level);
    return size ? size : 1;
}

#endif
