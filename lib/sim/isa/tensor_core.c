/* Hopper adds an accumulator and a run of products in one step. It aligns them to the largest
 * exponent, which for a product is the sum of its factors' exponents, and cuts each off 25 bits
 * below that. An f32 sum is then rounded towards zero, and an f16 one to nearest.
 *
 * add_in_doubles says just that. add_in_floats gives the same bits wherever nothing can overflow or
 * vanish, with a column of the tile as one vector, and gives up elsewhere. */
#include "sim/isa/tensor_core.h"

#include "sim/isa/number.h"

enum { BIAS = 127, FRACTION = 23, F16_LEAST = BIAS - 14, E4M3_LEAST = BIAS - 6 };
enum { FINE_BITS = 25, COARSE_BITS = 13 };

/* Exponents are biased as a float's are. That of zero is below any sum of two others. */
enum { OF_ZERO = -1000, FACTOR_RANGE = 50, SUM_RANGE = 2 * FACTOR_RANGE };

typedef struct {
    _Alignas(64) f32 at[TILE_COLUMNS][TILE_ROWS];
} Sums;

#define UNROLLED _Pragma("GCC unroll 32")

/* ---- Factors ---- */

/* Scaling puts a subnormal right too. */
ALWAYS_INLINE f32 from_small_float(u32 sign, u32 magnitude, f32 scale, bool is_special)
{
    u32 bits = bits32(as_f32(magnitude) * scale) | sign;
    return as_f32(is_special ? bits | bits32(INFINITY) : bits);
}

/* The element is in the word's top bits. */
ALWAYS_INLINE f32 element_value(PtxType type, u32 top)
{
    switch (type) {
    case PTX_E5M2:
    case PTX_F16:
        top &= type == PTX_F16 ? 0x7fff0000 | SIGN32 : 0xff000000;
        return from_small_float(top & SIGN32, (top & ~SIGN32) >> 3, 0x1p112F,
                                (s32)(top & ~SIGN32) >= 0x7c000000);
    case PTX_E4M3:
        return from_small_float(top & SIGN32, (top & 0x7f000000) >> 4, 0x1p120F,
                                (top & 0x7f000000) == 0x7f000000);
    case PTX_BF16:
        return as_f32(top & 0xffff0000);
    case PTX_TF32:
        return as_f32(top & 0xffffe000);
    case PTX_S8:
    case PTX_S4:
        return (f32)((s32)top >> (type == PTX_S8 ? 24 : 28));
    default:
        return (f32)(s32)(top >> (type == PTX_U8 ? 24 : 28));
    }
}

ALWAYS_INLINE s32 exponent_of(f32 value, s32 least)
{
    s32 field = (s32)(bits32(value) >> FRACTION & 0xff);
    return value == 0 ? OF_ZERO : MAX(field, least);
}

/* Fills in `count` places of each slice. False if some value is extreme. */
ALWAYS_INLINE bool unpack_as(PtxType type, u32 bits, const FactorForm *form, const u32 *words,
                             u32 count, f32 *restrict values, s32 *restrict exponents)
{
    const bool is_wide_ranging = type == PTX_BF16 || type == PTX_TF32;
    const bool is_float =
        is_wide_ranging || type == PTX_F16 || type == PTX_E4M3 || type == PTX_E5M2;
    const s32 least = is_wide_ranging                      ? 1
                      : type == PTX_E4M3 && !form->as_half ? E4M3_LEAST
                                                           : F16_LEAST;
    const u32 sign = form->negated ? SIGN32 : 0;
    const u32 total = form->pieces * count;
    u32 extremes[HALF] = {0};
    for (size_t run = 0; run < total; run += HALF) {
        UNROLLED for (u32 part = 0; part < 32 / bits; part++)
        {
            FOR_HALF (i) {
                size_t at = (size_t)part * total + run + (size_t)i;
                u32 top = words[run + (size_t)i] << (32 - bits - part * bits);
                f32 value = values[at] = element_value(type, top ^ sign);
                if (!is_float)
                    continue;
                s32 exponent = exponents[at] = exponent_of(value, least);
                extremes[i] |= (u32)(BIAS + FACTOR_RANGE - exponent);
                if (is_wide_ranging)
                    extremes[i] |= value == 0 ? 0 : (u32)(exponent - (BIAS - FACTOR_RANGE));
            }
        }
    }
    u32 any = 0;
    FOR_HALF (i)
        any |= extremes[i];
    return !(any & SIGN32);
}

ALWAYS_INLINE bool unpack(const FactorForm *form, const u32 *words, u32 count, f32 *values,
                          s32 *exponents)
{
#define UNPACK_AS(type, bits) \
    case type:                \
        return unpack_as(type, bits, form, words, count, values, exponents)
    switch (form->type) {
        UNPACK_AS(PTX_F16, 16);
        UNPACK_AS(PTX_BF16, 16);
        UNPACK_AS(PTX_TF32, 32);
        UNPACK_AS(PTX_E4M3, 8);
        UNPACK_AS(PTX_E5M2, 8);
        UNPACK_AS(PTX_S8, 8);
        UNPACK_AS(PTX_U8, 8);
        UNPACK_AS(PTX_S4, 4);
        UNPACK_AS(PTX_U4, 4);
    default:
        g_assert_not_reached();
    }
}

/* From two registers, a word's 16 rows side by side; and back. */
ALWAYS_INLINE void gather_rows(const u32 *upper, const u32 *lower, u32 *restrict to, size_t step)
{
    _Alignas(64) u32 both[2 * LANES];
    FOR_LANES (lane) {
        both[lane] = upper[lane];
        both[LANES + lane] = lower[lane];
    }
    FOR_HALF (row)
        UNROLLED for (size_t word = 0; word < PIECE_WORDS; word++) to[word * step + (size_t)row] =
            both[(size_t)row * PIECE_WORDS + word];
}

ALWAYS_INLINE void scatter_rows(const u32 *restrict from, size_t step, u32 *upper, u32 *lower)
{
    _Alignas(64) u32 both[2 * LANES];
    FOR_HALF (row)
        UNROLLED for (size_t word = 0; word < PIECE_WORDS; word++)
            both[(size_t)row * PIECE_WORDS + word] = from[word * step + (size_t)row];
    FOR_LANES (lane) {
        upper[lane] = both[lane];
        lower[lane] = both[LANES + lane];
    }
}

VECTORISED(unpack_tall, (TallFactor * factor, const FactorForm *form, const u32 *const *registers),
           (factor, form, registers))
{
    _Alignas(64) u32 words[2][PIECE_WORDS * TILE_ROWS];
    for (size_t piece = 0; piece < form->pieces; piece++)
        gather_rows(registers[2 * piece], registers[2 * piece + 1], words[piece], TILE_ROWS);
    factor->is_extreme = !unpack(form, (const u32 *)words, PIECE_WORDS * TILE_ROWS,
                                 (f32 *)factor->values, (s32 *)factor->exponents);
}

VECTORISED(unpack_narrow,
           (NarrowFactor * factor, const FactorForm *form, const u32 *const *registers),
           (factor, form, registers))
{
    _Alignas(64) u32 words[2][LANES];
    for (size_t piece = 0; piece < form->pieces; piece++)
        FOR_LANES (lane)
            words[piece][lane] = registers[piece][lane];
    factor->is_extreme =
        !unpack(form, (const u32 *)words, LANES, (f32 *)factor->values, (s32 *)factor->exponents);
}

/* ---- One step ---- */

typedef struct {
    const TallFactor *tall;
    const NarrowFactor *narrow;
    size_t first; /* slice */
    s32 least;    /* exponent of the accumulator */
    s32 kept;     /* bits below the largest exponent */
    bool to_half;
} Step;

#define FOR_PRODUCTS(k, slices) UNROLLED for (size_t k = 0; k < (slices)*PIECE_WORDS; k++)
#define TALL(part, k, row) \
    (step->tall->part + step->first)[(k) / PIECE_WORDS][(k) % PIECE_WORDS][row]
#define NARROW(part, k, column) \
    (step->narrow->part + step->first)[(k) / PIECE_WORDS][(column)*PIECE_WORDS + (k) % PIECE_WORDS]

/* A float that is exact, or the next towards zero. For an f16 to be rounded from, it is made odd if
 * anything was lost. */
ALWAYS_INLINE f32 cut_off(f32 nearest, bool is_larger, bool is_exact, const Step *step)
{
    u32 bits = bits32(nearest) - is_larger;
    u32 coarse = step->kept == COARSE_BITS ? (1U << (FRACTION - COARSE_BITS)) - 1 : 0;
    return as_f32(step->to_half ? bits | !is_exact : bits & ~coarse);
}

static f32 add_one_in_doubles(const Step *step, size_t slices, size_t row, size_t column,
                              f32 addend)
{
    const s32 lowest = BIAS - 133;
    s32 top = MAX(exponent_of(addend, step->least), lowest);
    f64 plain = addend;
    for (size_t k = 0; k < slices * PIECE_WORDS; k++) {
        top = MAX(top, TALL(exponents, k, row) + NARROW(exponents, k, column) - BIAS);
        plain += (f64)TALL(values, k, row) * NARROW(values, k, column);
    }
    if (!isfinite(plain))
        return canonical((f32)plain);
    f64 scale = ldexp(1, step->kept - (top - BIAS));
    f64 sum = trunc(addend * scale);
    for (size_t k = 0; k < slices * PIECE_WORDS; k++)
        sum += trunc((f64)TALL(values, k, row) * NARROW(values, k, column) * scale);
    sum /= scale;
    if (fabs(sum) >= 0x1p128)
        return (f32)sum;
    f32 nearest = (f32)sum;
    return cut_off(nearest, fabsf(nearest) > fabs(sum), nearest == sum, step) + 0.0F;
}

static void add_in_doubles(const Step *step, size_t slices, Sums *sums)
{
    for (size_t column = 0; column < TILE_COLUMNS; column++)
        for (size_t row = 0; row < TILE_ROWS; row++)
            sums->at[column][row] =
                add_one_in_doubles(step, slices, row, column, sums->at[column][row]);
}

ALWAYS_INLINE f32 power_of_two(s32 biased)
{
    return as_f32((u32)biased << FRACTION);
}

/* False, with the results unset, if it cannot be sure of them. */
ALWAYS_INLINE bool add_in_floats(const Step *step, const size_t slices,
                                 const Sums *restrict addends, Sums *restrict results)
{
    _Alignas(64) s32 tops[TILE_COLUMNS][TILE_ROWS];
    u32 doubts[TILE_ROWS] = {0};
    for (size_t column = 0; column < TILE_COLUMNS; column++) {
        FOR_HALF (row) {
            s32 own = exponent_of(addends->at[column][row], step->least);
            doubts[row] |= own == OF_ZERO ? 0 : (u32)(own - (BIAS - SUM_RANGE));
            doubts[row] |= (u32)(BIAS + SUM_RANGE - own);
            s32 halves[2] = {own + BIAS, 2 * BIAS - SUM_RANGE};
            FOR_PRODUCTS (k, slices)
                halves[k % 2] =
                    MAX(halves[k % 2], TALL(exponents, k, row) + NARROW(exponents, k, column));
            tops[column][row] = MAX(halves[0], halves[1]) - BIAS;
        }
    }
    for (size_t column = 0; column < TILE_COLUMNS; column++) {
        FOR_HALF (row) {
            s32 top = MIN(tops[column][row], BIAS + SUM_RANGE);
            f32 scale = power_of_two(2 * BIAS + step->kept - top);
            f32 addend = addends->at[column][row] * scale;
            /* Each term is below 2^27, so that neither half can overflow. */
            s32 halves[2] = {(s32)(fabsf(addend) < 0x1p27F ? addend : 0), 0};
            FOR_PRODUCTS (k, slices)
                halves[k % 2] += (s32)(TALL(values, k, row) * NARROW(values, k, column) * scale);
            const s32 room = INT32_MAX / 2 - 128;
            s32 mean = (halves[0] >> 1) + (halves[1] >> 1);
            bool fits = abs(mean) < room;
            doubts[row] |= fits ? 0 : SIGN32;
            s32 sum = fits ? (s32)((u32)halves[0] + (u32)halves[1]) : 0;
            f32 nearest = (f32)sum;
            results->at[column][row] =
                cut_off(nearest, abs((s32)nearest) > abs(sum), (s32)nearest == sum, step) *
                power_of_two(top - step->kept);
        }
    }
    u32 any = 0;
    FOR_HALF (row)
        any |= doubts[row];
    return !(any & SIGN32);
}

ALWAYS_INLINE void add_step(const Step *step, size_t slices, const Sums *addends, Sums *results)
{
    bool is_done = !step->tall->is_extreme && !step->narrow->is_extreme &&
                   (slices == 4   ? add_in_floats(step, 4, addends, results)
                    : slices == 2 ? add_in_floats(step, 2, addends, results)
                    : slices == 1 ? add_in_floats(step, 1, addends, results)
                                  : add_in_floats(step, 8, addends, results));
    if (!is_done) {
        *results = *addends;
        add_in_doubles(step, slices, results);
    }
}

/* ---- Tiles ---- */

/* Words hold the even columns in registers 0 and 2 and the odd ones in 1 and 3, or both as f16. */
ALWAYS_INLINE void load_sums(PtxType type, const u32 *const *registers, Sums *sums)
{
    if (type != PTX_F16) {
        UNROLLED for (size_t odd = 0; odd < 2; odd++)
            gather_rows(registers[odd], registers[2 + odd], (u32 *)sums->at[odd], 2 * TILE_ROWS);
        return;
    }
    _Alignas(64) u32 pairs[PIECE_WORDS][TILE_ROWS];
    gather_rows(registers[0], registers[1], (u32 *)pairs, TILE_ROWS);
    for (size_t word = 0; word < PIECE_WORDS; word++) {
        FOR_HALF (row) {
            sums->at[2 * word][row] = element_value(PTX_F16, pairs[word][row] << 16);
            sums->at[2 * word + 1][row] = element_value(PTX_F16, pairs[word][row]);
        }
    }
}

/* What rounds to zero has no sign, unless it was an f32 result first. */
ALWAYS_INLINE u32 half_of_sum(f32 sum, bool keeps_sign)
{
    u32 half = to_f16(sum);
    return half == 0x8000 && !keeps_sign ? 0 : half;
}

ALWAYS_INLINE void store_sums(const SumForm *form, const Sums *sums, u32 *const *registers)
{
    if (form->result != PTX_F16) {
        UNROLLED for (size_t odd = 0; odd < 2; odd++) scatter_rows(
            (const u32 *)sums->at[odd], 2 * TILE_ROWS, registers[odd], registers[2 + odd]);
        return;
    }
    _Alignas(64) u32 pairs[PIECE_WORDS][TILE_ROWS];
    const bool keeps_sign = form->addend != PTX_F16 || form->adds_last;
    for (size_t word = 0; word < PIECE_WORDS; word++)
        FOR_HALF (row)
            pairs[word][row] = half_of_sum(sums->at[2 * word][row], keeps_sign) |
                               half_of_sum(sums->at[2 * word + 1][row], keeps_sign) << 16;
    scatter_rows((const u32 *)pairs, TILE_ROWS, registers[0], registers[1]);
}

/* The products of one instruction add up to less than 2^24, so floats are exact. */
ALWAYS_INLINE void add_integers(const SumForm *form, const Step *step, Sums *sums)
{
    Sums products = {0};
    for (size_t k = 0; k < (size_t)form->slices * PIECE_WORDS; k++)
        UNROLLED for (size_t column = 0; column < TILE_COLUMNS; column++) FOR_HALF (row)
            products.at[column][row] += TALL(values, k, row) * NARROW(values, k, column);
    const bool saturates = form->saturates;
    for (size_t column = 0; column < TILE_COLUMNS; column++) {
        FOR_HALF (row) {
            u32 old = bits32(sums->at[column][row]);
            u32 more = (u32)(s32)products.at[column][row];
            u32 sum = old + more;
            bool overflows = saturates & ((s32)((old ^ sum) & (more ^ sum)) < 0);
            sums->at[column][row] = as_f32(overflows ? INT32_MAX + (old >> 31) : sum);
        }
    }
}

#define FOR_SUMS(column, row)                                \
    for (size_t column = 0; column < TILE_COLUMNS; column++) \
        FOR_HALF (row)

VECTORISED(multiply,
           (const SumForm *form, const TallFactor *tall, const NarrowFactor *narrow,
            const u32 *const *addends, u32 *const *results),
           (form, tall, narrow, addends, results))
{
    static const Sums zeros;
    Sums given;
    Sums steps[2];
    const bool in_half = form->addend == PTX_F16 && form->result == PTX_F16;
    Step step = {
        tall,   narrow, 0, in_half ? F16_LEAST : 1, form->is_coarse ? COARSE_BITS : FINE_BITS,
        in_half};
    load_sums(form->addend, addends, &given);
    Sums *sums = &given;
    if (form->result == PTX_S32)
        add_integers(form, &step, sums);
    for (; form->result != PTX_S32 && step.first < form->slices;
         step.first += form->slices_at_once) {
        const Sums *before = !step.first && form->adds_last ? &zeros : sums;
        sums = &steps[sums == &steps[0]];
        add_step(&step, form->slices_at_once, before, sums);
        if (in_half && form->slices > form->slices_at_once)
            FOR_SUMS (column, row)
                sums->at[column][row] = from_f16(half_of_sum(sums->at[column][row], false));
    }
    if (form->adds_last)
        FOR_SUMS (column, row)
            sums->at[column][row] = canonical(sums->at[column][row] + given.at[column][row]);
    store_sums(form, sums, results);
}

TensorCore tensor_core(VectorLevel level)
{
    return (TensorCore){unpack_tall[level], unpack_narrow[level], multiply[level]};
}
