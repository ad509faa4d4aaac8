/* Each row of a sparse factor meets its own half of the narrow one. So each row is taken from a
 * dense product with just that half. */
#include "sim/isa/sparse.h"

#include <string.h>

enum { QUAD = 4, PIECE_SIZE = PIECE_WORDS * sizeof(uint32_t), MOST_PIECES = 2, MOST_SUMS = 4 };

/* Metadata places units of 1 or 2 bytes: a tf32 is two of them, and a pair of 4-bit numbers one. */
static uint32_t unit_bytes(const FactorForm *form)
{
    return ptx_type_bits(form->type) >= 16 ? 2 : 1;
}

/* Two bits for each unit of a row's piece, which are its place among four. */
static uint32_t places_of(const SparseFactor *tall, const FactorForm *form, uint32_t row,
                          uint32_t piece)
{
    const uint32_t *quad = tall->metadata + (size_t)row % 8 * QUAD;
    uint32_t holder = tall->selector * form->pieces + piece;
    return unit_bytes(form) == 2 ? quad[holder % QUAD] >> row / 8 * 16
                                 : quad[(2 * holder + row / 8) % QUAD];
}

/* Makes one piece of what a row meets from two of the narrow factor's. */
static void gather(uint32_t *to, const uint32_t *const *from, uint32_t places, size_t unit)
{
    for (size_t i = 0; i < PIECE_SIZE / unit; i++, places >>= 2) {
        size_t at = (i / 2 * 4 + places % 4) * unit;
        for (size_t column = 0; column < TILE_COLUMNS; column++)
            memcpy((char *)to + column * PIECE_SIZE + i * unit,
                   (const char *)from[at / PIECE_SIZE] + column * PIECE_SIZE + at % PIECE_SIZE,
                   unit);
    }
}

void sparse_multiply(const TensorCore *core, const SumForm *form, const SparseFactor *tall,
                     const FactorForm *narrow_form, const uint32_t *const *narrow,
                     const uint32_t *const *addends, uint32_t *const *results)
{
    _Alignas(64) uint32_t met[MOST_PIECES][LANES], dense[MOST_SUMS][LANES], sums[MOST_SUMS][LANES];
    const uint32_t count = sum_registers(form->result);

    for (uint32_t row = 0; row < TILE_ROWS; row++) {
        NarrowFactor unpacked;
        for (uint32_t piece = 0; piece < narrow_form->pieces; piece++)
            gather(met[piece], narrow + (size_t)2 * piece, places_of(tall, narrow_form, row, piece),
                   unit_bytes(narrow_form));
        core->unpack_narrow(&unpacked, narrow_form, (const uint32_t *[]){met[0], met[1]});
        core->multiply(form, tall->kept, &unpacked, addends,
                       (uint32_t *[]){dense[0], dense[1], dense[2], dense[3]});
        size_t lane = (size_t)row % 8 * QUAD;
        for (uint32_t i = row / 8 * count / 2; i < (row / 8 + 1) * count / 2; i++)
            memcpy(&sums[i][lane], &dense[i][lane], QUAD * sizeof **sums);
    }
    for (uint32_t i = 0; i < count; i++)
        memcpy(results[i], sums[i], sizeof *sums);
}
