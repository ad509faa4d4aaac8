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

/* Exponents are biased as a float's are. That of zero is negative, even with another added. */
enum { OF_ZERO = -1024, FACTOR_RANGE = 50, SUM_RANGE = 2 * FACTOR_RANGE };

typedef struct {
    _Alignas(64) f32 at[TILE_COLUMNS][TILE_ROWS];
} Sums;

/* A column, for the loop that matters most and that compilers do not reliably vectorise. */
typedef f32 Floats __attribute__((vector_size(TILE_ROWS * sizeof(f32))));
typedef s32 Integers __attribute__((vector_size(TILE_ROWS * sizeof(s32))));

#define UNROLLED _Pragma("GCC unroll 32")

ALWAYS_INLINE bool any_is_negative(const s32 values[HALF])
{
    s32 any = 0;
    FOR_HALF (i)
        any |= values[i];
    return any < 0;
}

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
    return MAX(field, least) | (-(s32)(bits32(value) << 1 == 0) & OF_ZERO);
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
    const size_t total = (size_t)form->pieces * count;
    s32 extremes[HALF] = {0};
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
                extremes[i] |= BIAS + FACTOR_RANGE - exponent;
                if (is_wide_ranging)
                    extremes[i] |= ~exponent & (exponent - (BIAS - FACTOR_RANGE));
            }
        }
    }
    return !any_is_negative(extremes);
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
    /* From its first slice. */
    const f32 *tall_values, *narrow_values;
    const s32 *tall_exponents, *narrow_exponents;
    bool is_extreme;
    s32 least;   /* exponent of the accumulator */
    s32 kept;    /* bits below the largest exponent */
    u32 dropped; /* bits of the result */
    u32 to_half;
} Step;

#define FOR_PAIRS(k, slices) UNROLLED for (size_t k = 0; k < (slices)*PIECE_WORDS; k += 2)
#define FOR_SUMS(column, row) \
    _Pragma("GCC unroll 1") for (size_t column = 0; column < TILE_COLUMNS; column++) FOR_HALF (row)
#define TALL(part, k, row) step->tall_##part[(k)*TILE_ROWS + (size_t)(row)]
#define NARROW(part, k, column) \
    (step->narrow_##part + (column)*PIECE_WORDS)[(k) / PIECE_WORDS * LANES + (k) % PIECE_WORDS]

ALWAYS_INLINE void start_at(Step *step, const TallFactor *tall, const NarrowFactor *narrow,
                            size_t slice)
{
    step->tall_values = (const f32 *)(tall->values + slice);
    step->tall_exponents = (const s32 *)(tall->exponents + slice);
    step->narrow_values = (const f32 *)(narrow->values + slice);
    step->narrow_exponents = (const s32 *)(narrow->exponents + slice);
    step->is_extreme = tall->is_extreme || narrow->is_extreme;
}

/* A float that is exact, or the next towards zero. For an f16 to be rounded from, it is made odd if
 * anything was lost. */
ALWAYS_INLINE f32 cut_off(f32 nearest, u32 is_larger, u32 is_inexact, const Step *step)
{
    return as_f32(((bits32(nearest) - is_larger) & ~step->dropped) | (is_inexact & step->to_half));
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
    return cut_off(nearest, fabsf(nearest) > fabs(sum), nearest != sum, step) + 0.0F;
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
ALWAYS_INLINE bool add_in_floats(const Step *given, const size_t slices,
                                 const Sums *restrict addends, Sums *restrict results)
{
    const Step copy = *given, *step = &copy;
    _Alignas(64) s32 tops[TILE_COLUMNS][TILE_ROWS];
    s32 doubts[TILE_ROWS] = {0}; /* negative for a sum that is out of range */
    FOR_SUMS (column, row) {
        s32 own = exponent_of(addends->at[column][row], step->least);
        doubts[row] |= (~own & (own - (BIAS - SUM_RANGE))) | (BIAS + SUM_RANGE - own);
        s32 even = own + BIAS;
        s32 odd = 2 * BIAS - SUM_RANGE;
        FOR_PAIRS (k, slices) {
            s32 first = TALL(exponents, k, row) + NARROW(exponents, k, column);
            s32 second = TALL(exponents, k + 1, row) + NARROW(exponents, k + 1, column);
            even = MAX(even, first);
            odd = MAX(odd, second);
        }
        tops[column][row] = MAX(even, odd) - BIAS;
    }
    if (any_is_negative(doubts))
        return false;
    /* Each term is below 2^27, so that only the two halves together can overflow. */
    _Alignas(64) s32 halves[2][TILE_COLUMNS][TILE_ROWS];
    _Pragma("GCC unroll 1") for (size_t column = 0; column < TILE_COLUMNS; column++)
    {
        Floats scale = (Floats)((2 * BIAS + step->kept - *(Integers *)tops[column]) << FRACTION);
#define TERM(value) __builtin_convertvector((value)*scale, Integers)
#define PRODUCT(k) TERM(*(const Floats *)&TALL(values, k, 0) * NARROW(values, k, column))
        Integers even = TERM(*(const Floats *)addends->at[column]);
        Integers odd = {0};
        FOR_PAIRS (k, slices) {
            even += PRODUCT(k);
            odd += PRODUCT(k + 1);
        }
        *(Integers *)halves[0][column] = even;
        *(Integers *)halves[1][column] = odd;
    }
    FOR_SUMS (column, row) {
        s32 even = halves[0][column][row];
        s32 odd = halves[1][column][row];
        s32 room = INT32_MAX / 2 - 128 - abs((even >> 1) + (odd >> 1));
        doubts[row] |= room;
        s32 sum = (s32)((u32)even + (u32)odd) & ~(room >> 31);
        s32 nearest = (s32)(f32)sum;
        results->at[column][row] =
            cut_off((f32)sum, abs(nearest) > abs(sum), nearest != sum, step) *
            power_of_two(tops[column][row] - step->kept);
    }
    return !any_is_negative(doubts);
}

ALWAYS_INLINE void add_step(const Step *step, size_t slices, const Sums *addends, Sums *results)
{
    bool is_done = !step->is_extreme && (slices == 4   ? add_in_floats(step, 4, addends, results)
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

VECTORISED(multiply,
           (const SumForm *form, const TallFactor *tall, const NarrowFactor *narrow,
            const u32 *const *addends, u32 *const *results),
           (form, tall, narrow, addends, results))
{
    static const Sums zeros;
    Sums given;
    Sums steps[2];
    const bool in_half = form->addend == PTX_F16 && form->result == PTX_F16;
    Step step = {.least = in_half ? F16_LEAST : 1,
                 .kept = form->is_coarse ? COARSE_BITS : FINE_BITS,
                 .dropped = form->is_coarse && !in_half ? (1U << (FRACTION - COARSE_BITS)) - 1 : 0,
                 .to_half = in_half};
    start_at(&step, tall, narrow, 0);
    load_sums(form->addend, addends, &given);
    Sums *sums = &given;
    if (form->result == PTX_S32)
        add_integers(form, &step, sums);
    for (size_t slice = 0; form->result != PTX_S32 && slice < form->slices;
         slice += form->slices_at_once) {
        start_at(&step, tall, narrow, slice);
        const Sums *before = !slice && form->adds_last ? &zeros : sums;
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
