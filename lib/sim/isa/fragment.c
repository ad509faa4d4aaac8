#include "sim/isa/fragment.h"

static bool is_dimension(unsigned size, unsigned least, unsigned most)
{
    return size >= least && size <= most && (size & (size - 1)) == 0;
}

bool fragment_read_shape(const char *modifier, MatrixShape *shape)
{
    static const char letters[] = "mnk";
    unsigned sizes[3];

    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        char *end;
        if (*modifier != letters[i])
            return false;
        sizes[i] = (unsigned)MIN(g_ascii_strtoull(modifier + 1, &end, 10), UINT16_MAX);
        modifier = end;
    }
    if (*modifier || !is_dimension(sizes[0], 8, 32) || !is_dimension(sizes[1], 8, 32) ||
        !is_dimension(sizes[2], 4, 256) || sizes[0] * sizes[1] > 256 ||
        MAX(sizes[0], sizes[1]) * sizes[2] > 4096)
        return false;
    *shape = (MatrixShape){(uint16_t)sizes[0], (uint16_t)sizes[1], (uint16_t)sizes[2]};
    return true;
}

bool fragment_describe(FragmentRole role, MatrixShape shape, PtxType type, bool is_wmma,
                       Fragment *fragment)
{
    uint32_t bits = ptx_type_bits(type);

    if (bits == 0 || bits > 64)
        return false;
    /* A wide product is computed as the transpose of a tall one. */
    bool is_wide = shape.n > shape.m;
    bool transposed = role == FRAGMENT_B || (role == FRAGMENT_C && is_wide);
    uint32_t rows = transposed ? shape.n : shape.m;
    *fragment = (Fragment){
        .role = role,
        .type = type,
        .transposed = transposed,
        .rows = rows,
        .columns = role == FRAGMENT_C ? MIN(shape.m, shape.n) : shape.k,
        .band = rows == 8 || (role == FRAGMENT_B && !is_wide) ? 1 : 2,
        .element_bits = bits,
        .per_register = MAX(32 / bits, 1),
    };
    fragment->run = role == FRAGMENT_C ? 2 : fragment->per_register;
    fragment->elements = fragment->rows * fragment->columns / LANES;
    fragment->register_count = fragment->elements / fragment->per_register;
    if (is_wmma && type == PTX_F16 && role != FRAGMENT_C)
        fragment->register_count = 8;
    return fragment->columns >= 4 * fragment->run && fragment->per_register <= fragment->run &&
           fragment->register_count * fragment->per_register >= fragment->elements;
}
