/* Products whose tall factor keeps two of every four elements along k. It is stored without the
 * others, as a dense factor of half the depth, and a register of metadata says which it kept. */
#ifndef WARPSCHOOL_SIM_ISA_SPARSE_H
#define WARPSCHOOL_SIM_ISA_SPARSE_H

#include "sim/isa/tensor_core.h"

typedef struct {
    const TallFactor *kept;
    const uint32_t *metadata;
    uint32_t selector; /* of the lanes in each four whose metadata counts */
} SparseFactor;

/* As TensorCore's multiply. The narrow factor has twice the pieces that its form says. */
void sparse_multiply(const TensorCore *core, const SumForm *form, const SparseFactor *tall,
                     const FactorForm *narrow_form, const uint32_t *const *narrow,
                     const uint32_t *const *addends, uint32_t *const *results);

#endif
