/* The expressions of the operations that the decoder puts between instructions. */
#ifndef WARPSCHOOL_SIM_ISA_PLUMBING_H
#define WARPSCHOOL_SIM_ISA_PLUMBING_H

#include "sim/lanes.h"

typedef struct {
    uint32_t position;
    uint64_t mask, sign;
} Field;

/* See field_mode. */
ALWAYS_INLINE Field field_in(uint64_t mode)
{
    uint32_t width = mode >> 8 & UINT8_MAX;
    return (Field){mode & UINT8_MAX, low_bits(width), (mode >> 16) << (width - 1)};
}

ALWAYS_INLINE uint64_t same_bits_of(uint64_t a, uint64_t mode)
{
    (void)mode;
    return a;
}

ALWAYS_INLINE uint64_t plus_mode_of(uint64_t a, uint64_t mode)
{
    return a + mode;
}

ALWAYS_INLINE uint64_t field_bits_of(uint64_t a, uint64_t mode)
{
    Field field = field_in(mode);
    return ((a >> field.position & field.mask) ^ field.sign) - field.sign;
}

#endif
