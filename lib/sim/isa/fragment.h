/* How a warp holds a matrix for the tensor cores. The matrix is cut into tiles of eight rows. In
 * each tile, four neighbouring lanes share a row, and each holds a run of neighbouring columns.
 * Tiles are numbered down a band of one or two, then along it, then band after band. */
#ifndef WARPSCHOOL_SIM_ISA_FRAGMENT_H
#define WARPSCHOOL_SIM_ISA_FRAGMENT_H

#include "sim/isa/isa.h"

typedef struct {
    uint16_t m, n, k;
} MatrixShape;

typedef enum { FRAGMENT_A, FRAGMENT_B, FRAGMENT_C } FragmentRole;

typedef struct {
    FragmentRole role;
    PtxType type;
    bool transposed; /* rows and columns here are those of the transpose, as for any B */
    uint32_t rows, columns;
    uint32_t band; /* in tiles */
    uint32_t element_bits, per_register;
    uint32_t run;            /* a lane's columns in one tile */
    uint32_t elements;       /* distinct ones, in each lane */
    uint32_t register_count; /* wmma's f16 factors take 8, repeating themselves as needed */
} Fragment;

typedef struct {
    uint32_t row, column;
} FragmentPlace;

/* Reads a modifier such as "m16n8k16". */
bool fragment_read_shape(const char *modifier, MatrixShape *shape);

/* False if no such fragment exists. */
bool fragment_describe(FragmentRole role, MatrixShape shape, PtxType type, bool is_wmma,
                       Fragment *fragment);

ALWAYS_INLINE FragmentPlace fragment_place(const Fragment *fragment, uint32_t element,
                                           uint32_t lane)
{
    /* Every size is a power of two. */
    int run_log = __builtin_ctz(fragment->run);
    uint32_t tile = (element & (fragment->elements - 1)) >> run_log;
    uint32_t stack = tile >> (fragment->band - 1);
    int across_log = __builtin_ctz(fragment->columns / 4) - run_log;
    uint32_t down = (stack >> across_log) * fragment->band + (tile & (fragment->band - 1));
    uint32_t across = stack & ((1U << across_log) - 1);
    return (FragmentPlace){
        down * 8 + lane / 4,
        ((across * 4 + lane % 4) << run_log) + (element & (fragment->run - 1)),
    };
}

/* Eight rows of eight 16-bit elements, which is also one register's 32 lanes. */
ALWAYS_INLINE void copy_tile(void *restrict to, const void *restrict from, bool transposes)
{
    if (!transposes)
        __builtin_memcpy(to, from, LANES * sizeof(uint32_t));
    for (int row = 0; transposes && row < 8; row++)
        for (int column = 0; column < 8; column++)
            ((uint16_t *)to)[row * 8 + column] = ((const uint16_t *)from)[column * 8 + row];
}

#endif
