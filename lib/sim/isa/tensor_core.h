/* The arithmetic of Hopper's tensor cores, for one tile of 16 x 8 sums at a time. mma, wmma and
 * wgmma all come down to this. Factors are unpacked once, and then serve any number of tiles.
 *
 * A register holds a piece of 8 rows by 16 bytes: lane 4 * r + q has word q of row r. The tall
 * factor's registers alternate between its upper and its lower 8 rows. */
#ifndef WARPSCHOOL_SIM_ISA_TENSOR_CORE_H
#define WARPSCHOOL_SIM_ISA_TENSOR_CORE_H

#include "ptx/types.h"
#include "sim/lanes.h"

enum { TILE_ROWS = 16, TILE_COLUMNS = 8, PIECE_WORDS = 4, MOST_SLICES = 16 };

/* A slice is one element of each word of a piece, so four steps along k. */
typedef struct {
    _Alignas(64) float values[MOST_SLICES][PIECE_WORDS][TILE_ROWS];
    int32_t exponents[MOST_SLICES][PIECE_WORDS][TILE_ROWS];
    bool is_extreme; /* a float could not hold all its products */
} TallFactor;

typedef struct {
    _Alignas(64) float values[MOST_SLICES][LANES];
    int32_t exponents[MOST_SLICES][LANES];
    bool is_extreme;
} NarrowFactor;

typedef struct {
    PtxType type;
    uint32_t pieces; /* along k: 1 or 2 */
    bool negated;
    bool as_half; /* an 8-bit float is first made an f16 */
} FactorForm;

typedef struct {
    PtxType addend, result; /* f16, f32 or s32 */
    uint32_t slices;
    uint32_t slices_at_once; /* that are added with one rounding: 1, 2, 4 or 8 */
    bool is_coarse;          /* wgmma's 8-bit floats keep 13 bits where the others keep 25 */
    bool adds_last;          /* the products are summed from zero, and the addend added after */
    bool saturates;
} SumForm;

typedef struct {
    void (*unpack_tall)(TallFactor *factor, const FactorForm *form,
                        const uint32_t *const *registers);
    void (*unpack_narrow)(NarrowFactor *factor, const FactorForm *form,
                          const uint32_t *const *registers);
    /* Sums take four registers, or two if they are f16. Results may be the addends' own. */
    void (*multiply)(const SumForm *form, const TallFactor *tall, const NarrowFactor *narrow,
                     const uint32_t *const *addends, uint32_t *const *results);
} TensorCore;

TensorCore tensor_core(VectorLevel level);

static inline uint32_t factor_slices(const FactorForm *form)
{
    return form->pieces * (32 / ptx_type_bits(form->type));
}

static inline uint32_t sum_registers(PtxType type)
{
    return type == PTX_F16 ? 2 : 4;
}

#endif
