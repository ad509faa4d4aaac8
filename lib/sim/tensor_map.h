/* What this GPU keeps in a CUtensorMap's 128 bytes. The stand-in driver writes it, and so may a
 * kernel, a field at a time and starting from zeros. */
#ifndef WARPSCHOOL_SIM_TENSOR_MAP_H
#define WARPSCHOOL_SIM_TENSOR_MAP_H

#include <stdbool.h>
#include <stdint.h>

enum { TENSOR_MAP_BYTES = 128, TENSOR_MAX_RANK = 5, TENSOR_MAX_BOX = 256, TENSOR_MAX_STEP = 8 };
enum { TENSOR_MAX_PIXELS = 1024 };

/* As tensormap.replace numbers them. */
// clang-format off
typedef enum {
    TENSOR_U8, TENSOR_U16, TENSOR_U32, TENSOR_S32, TENSOR_U64, TENSOR_S64, TENSOR_F16, TENSOR_F32,
    TENSOR_F32_FTZ, TENSOR_F64, TENSOR_BF16, TENSOR_TF32, TENSOR_TF32_FTZ, TENSOR_TYPES,
} TensorType;
// clang-format on

/* How far an im2col map's pixels reach beyond the image's first and last, along one dimension. */
typedef struct {
    int16_t lower, upper;
} Margins;

typedef struct {
    uint64_t address;
    uint32_t unused; /* CUTLASS clears a bit here, for the sake of some real drivers */
    uint32_t is_im2col;
    uint64_t pitches[TENSOR_MAX_RANK - 1]; /* in bytes, of all dimensions but the first */
    uint32_t sizes[TENSOR_MAX_RANK];
    union {
        uint32_t box[TENSOR_MAX_RANK];
        struct {
            uint32_t channels, pixels;
            Margins margins[TENSOR_MAX_RANK - 2]; /* of all dimensions but the first and last */
        } column;
    };
    uint32_t steps[TENSOR_MAX_RANK];
    uint32_t last_dimension; /* one less than the rank */
    uint32_t type, interleave;
    uint32_t swizzle; /* over 16 << swizzle bytes */
    uint32_t fills_nan;
} TensorMap;

_Static_assert(sizeof(TensorMap) == TENSOR_MAP_BYTES, "a CUtensorMap's size");

static inline uint32_t tensor_element_bytes(uint32_t type)
{
    static const uint8_t bytes[TENSOR_TYPES] = {1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4};
    return bytes[type];
}

static inline bool tensor_box_is_valid(const TensorMap *map)
{
    bool fits = !map->is_im2col || map->column.pixels - 1 < TENSOR_MAX_PIXELS;
    for (uint32_t d = 0; d <= map->last_dimension; d++)
        fits &= map->steps[d] - 1 < TENSOR_MAX_STEP &&
                ((map->is_im2col && d) || map->box[d] - 1 < TENSOR_MAX_BOX);
    return fits;
}

/* Where a swizzle over this many bytes puts a 16-byte piece of shared memory. The pattern starts
 * again every eight lines of 128 bytes, counted from first_line. */
static inline uint32_t swizzled(uint32_t address, uint32_t span, uint32_t first_line)
{
    return address ^ (address / 128 - first_line) % (span / 16) * 16;
}

#endif
