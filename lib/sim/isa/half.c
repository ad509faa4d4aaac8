/* f16 and bf16 arithmetic, alone and in pairs. It is done in f32, which has more than twice their
 * precision, so that rounding a sum or a product twice gives what rounding it once would. */
#include "sim/isa/lanewise.h"

/* That does not hold for fma. Its sum is rounded to odd: an inexact result keeps its last bit set,
 * and so cannot pass for a tie in the rounding that follows. */
ALWAYS_INLINE f32 round_to_odd(f32 nearest, f32 error)
{
    u32 inexact = fabsf(error) > 0;
    u32 overshot = inexact & (bits32(nearest) ^ bits32(error)) >> 31;
    return as_f32((bits32(nearest) - overshot) | inexact);
}

ALWAYS_INLINE f32 fused(f32 a, f32 b, f32 c, PtxType type)
{
    if (!is_bfloat(type))
        return round_to_odd(a * b + c, SUM_ERROR(a * b, c, a * b + c));

    /* A product of bf16 values can leave the range of f32. */
    f64 product = (f64)a * b, sum = product + c;
    f64 error = (sum - (f32)sum) + SUM_ERROR(product, (f64)c, sum);
    return round_to_odd((f32)sum, (f32)(error * 0x1p500));
}

ALWAYS_INLINE u32 to_half(f32 a, PtxType type, Mode mode)
{
    if (mode & SAT)
        a = saturate(a);
    if (mode & RELU)
        a = a <= 0 ? 0 : a;
    u32 half = is_bfloat(type) ? to_bf16(a) : to_f16(a);
    /* As in f32, ftz judges the result as if the exponent had no lower limit. */
    f32 least_kept = (is_bfloat(type) ? FLT_MIN * (1 - 0x1p-9F) : F16_MIN * (1 - 0x1p-12F));
    return (mode & FTZ) && fabsf(a) < least_kept ? half & 0x8000 : half;
}

/* Defines name(): the meaning, applied to the one or two halves of each source. */
#define HALFWISE(name, meaning)                                                       \
    ALWAYS_INLINE u32 name##_low(u32 x, u32 y, u32 z, PtxType type, Mode mode)        \
    {                                                                                 \
        f32 a = from_half(x, type, mode), b G_GNUC_UNUSED = from_half(y, type, mode), \
            c G_GNUC_UNUSED = from_half(z, type, mode);                               \
        return to_half(meaning, type, mode);                                          \
    }                                                                                 \
    ALWAYS_INLINE u32 name(u32 x, u32 y, u32 z, PtxType type, Mode mode)              \
    {                                                                                 \
        u32 low = name##_low(x, y, z, type, mode);                                    \
        if (!(HALF_PAIRS >> type & 1))                                                \
            return low;                                                               \
        return low | name##_low(x >> 16, y >> 16, z >> 16, type, mode) << 16;         \
    }

#define UNARY_SOURCES a, 0, 0
#define BINARY_SOURCES a, b, 0
#define TERNARY_SOURCES a, b, c

/* One handler for every type and modifier... */
#define GENERAL(ARITY, name, meaning) \
    HALFWISE(name##_halves, meaning)  \
    ARITY(RARE, name##_general, u32, name##_halves(ARITY##_SOURCES, mode_type(mode), mode))

/* ...and four more for the unmodified forms. */
#define COMMON(ARITY, name, meaning)                                             \
    GENERAL(ARITY, name, meaning)                                                \
    ARITY(FAST, name##_f16, u32, name##_halves(ARITY##_SOURCES, PTX_F16, 0))     \
    ARITY(FAST, name##_f16x2, u32, name##_halves(ARITY##_SOURCES, PTX_F16X2, 0)) \
    ARITY(FAST, name##_bf16, u32, name##_halves(ARITY##_SOURCES, PTX_BF16, 0))   \
    ARITY(FAST, name##_bf16x2, u32, name##_halves(ARITY##_SOURCES, PTX_BF16X2, 0))

// clang-format off
COMMON (BINARY,  add,  a + b)
COMMON (BINARY,  sub,  a - b)
COMMON (BINARY,  mul,  a * b)
COMMON (TERNARY, fma,  fused(a, b, c, type))
COMMON (BINARY,  min,  extreme(false, a, b, mode))
COMMON (BINARY,  max,  extreme(true, a, b, mode))
GENERAL(UNARY,   neg,  -a)
GENERAL(UNARY,   abs,  fabsf(a))
GENERAL(UNARY,   ex2,  (f32)exp2((f64)a))
GENERAL(UNARY,   tanh, (f32)tanh((f64)a))

#define GENERAL_RULE(name, shape, required, optional) \
    {#name, HALVES | HALF_PAIRS, 0, required, optional, shape, name##_general, 0}
#define COMMON_RULES(name, shape, plain, modifiers)                 \
    {#name, T(F16),    0, 0, plain, shape, name##_f16,    0},       \
    {#name, T(F16X2),  0, 0, plain, shape, name##_f16x2,  0},       \
    {#name, T(BF16),   0, 0, plain, shape, name##_bf16,   0},       \
    {#name, T(BF16X2), 0, 0, plain, shape, name##_bf16x2, 0},       \
    GENERAL_RULE(name, shape, 0, (plain) | (modifiers))

const Rule isa_half_rules[] = {
    COMMON_RULES(add,  "t=tt",  RN,     FTZ | SAT),
    COMMON_RULES(sub,  "t=tt",  RN,     FTZ | SAT),
    COMMON_RULES(mul,  "t=tt",  RN,     FTZ | SAT),
    COMMON_RULES(fma,  "t=ttt", RN,     FTZ | SAT | RELU),
    COMMON_RULES(min,  "t=tt",  0,      FTZ | KEEP_NAN | XORSIGN | ABSOLUTE),
    COMMON_RULES(max,  "t=tt",  0,      FTZ | KEEP_NAN | XORSIGN | ABSOLUTE),
    GENERAL_RULE(neg,  "t=t",   0,      FTZ),
    GENERAL_RULE(abs,  "t=t",   0,      FTZ),
    GENERAL_RULE(ex2,  "t=t",   APPROX, FTZ),
    GENERAL_RULE(tanh, "t=t",   APPROX, 0),
    {0},
};
// clang-format on
