/* IEEE arithmetic in f32 and f64. The host does the rounding; what is added here is the GPU's
 * choice of NaN, ftz and sat. */
#include "sim/isa/lanewise.h"

/* ftz judges a result as if the exponent had no lower limit, so one that reached the least normal
 * only by a subnormal's coarse rounding is flushed too. Twice the result shows which it was. */
ALWAYS_INLINE f32 finish_rounded(f32 result, f32 twice, Mode mode)
{
    f32 tiny = fabsf(twice) < 2 * FLT_MIN ? as_f32(bits32(result) & SIGN32) : result;
    f32 least = as_f32((u32)(mode / FTZ & 1) * bits32(FLT_MIN));
    return finish(fabsf(result) == least ? tiny : result, mode);
}

ALWAYS_INLINE f32 finish_plain(f32 result, Mode mode)
{
    return mode & NAN_IS_UNSEEN ? result : canonical(result);
}

/* expf is built on fma.rm, and changing the host's rounding takes longer than working it out. */
ALWAYS_INLINE f32 fused_downwards(f32 a, f32 b, f32 c)
{
    f64 product = (f64)a * b, sum = product + c;
    f32 nearest = (f32)sum,
        excess = (f32)((nearest - sum - SUM_ERROR(product, (f64)c, sum)) * 0x1p500);
    u32 bits = bits32(nearest), step = bits & SIGN32 ? 1 : UINT32_MAX;
    u32 cancelled = (bits32(a) ^ bits32(b)) | bits32(c);
    u32 is_zero = (nearest == 0) & (excess == 0);
    return as_f32((bits + (excess > 0 ? step : 0)) | (cancelled & SIGN32 & -is_zero));
}

/* Each f32 operation has a plain handler, and one that obeys rounding, ftz and sat. */
#define ARITHMETIC32(ARITY, name, meaning)                              \
    ARITY(FAST, name##_f32, f32, finish_plain(meaning(AS_IS, 1), mode)) \
    ARITY(ROUNDED, name##_f32_modified, f32,                            \
          finish_rounded(meaning(FLUSHED, 1), meaning(FLUSHED, 2), mode))
#define AS_IS(x) (x)
#define FLUSHED(x) flush(x, mode)

#define SUM(in, times) ((times) * (in(a) + in(b)))
#define DIFFERENCE(in, times) ((times) * (in(a)-in(b)))
#define PRODUCT(in, times) ((times)*in(a)*in(b))
#define QUOTIENT(in, times) ((times)*in(a) / in(b))
#define FUSED(in, times) fmaf((times)*in(a), in(b), (times)*in(c))
#define RECIPROCAL(in, times) ((times) / in(a))
#define ROOT(in, times) ((times)*sqrtf(in(a)))

/* Of several NaNs, the outermost here is the one handed on. */
#define EXACTLY(result, exact) (mode & NAN_IS_UNSEEN ? (result) : (exact))
#define NAN_OF_A(result) EXACTLY(result, or_nan_of(a, canonical64(result)))
#define NAN_OF_BA(result) EXACTLY(result, or_nan_of(b, NAN_OF_A(result)))

// clang-format off
ARITHMETIC32(BINARY,  add,  SUM)
ARITHMETIC32(BINARY,  sub,  DIFFERENCE)
ARITHMETIC32(BINARY,  mul,  PRODUCT)
ARITHMETIC32(BINARY,  div,  QUOTIENT)
ARITHMETIC32(TERNARY, fma,  FUSED)
ARITHMETIC32(UNARY,   rcp,  RECIPROCAL)
ARITHMETIC32(UNARY,   sqrt, ROOT)

TERNARY(FAST, fma_f32_down, f32, finish_plain(fused_downwards(a, b, c), mode))

UNARY (FAST, neg_f32,          f32, finish_plain(-flush(a, mode), mode))
UNARY (FAST, abs_f32,          f32, finish_plain(fabsf(flush(a, mode)), mode))
BINARY(FAST, min_f32,          f32, extreme(false, a, b, 0))
BINARY(FAST, max_f32,          f32, extreme(true, a, b, 0))
BINARY(FAST, min_ftz,          f32, extreme(false, flush(a, FTZ), flush(b, FTZ), 0))
BINARY(FAST, max_ftz,          f32, extreme(true, flush(a, FTZ), flush(b, FTZ), 0))
BINARY(RARE, min_f32_modified, f32, extreme(false, flush(a, mode), flush(b, mode), mode))
BINARY(RARE, max_f32_modified, f32, extreme(true, flush(a, mode), flush(b, mode), mode))
BINARY(FAST, copysign_f32,     u32, (a & SIGN32) | (b & ~SIGN32))

BINARY (ROUNDED, add_f64,      f64, NAN_OF_BA(a + b))
BINARY (ROUNDED, sub_f64,      f64, NAN_OF_BA(a - b))
BINARY (ROUNDED, mul_f64,      f64, NAN_OF_BA(a * b))
BINARY (ROUNDED, div_f64,      f64, EXACTLY(a / b, or_nan_of(a, or_nan_of(b, canonical64(a / b)))))
TERNARY(ROUNDED, fma_f64,      f64, EXACTLY(fma(a, b, c), fused64(a, b, c)))
UNARY  (ROUNDED, rcp_f64,      f64, NAN_OF_A(1 / a))
UNARY  (ROUNDED, sqrt_f64,     f64, NAN_OF_A(sqrt(a)))
UNARY  (FAST,    neg_f64,      f64, EXACTLY(-a, or_nan_of(a, -a)))
UNARY  (FAST,    abs_f64,      f64, EXACTLY(fabs(a), or_nan_of(a, fabs(a))))
BINARY (FAST,    min_f64,      f64, quiet(minimum_f64(a, b)))
BINARY (FAST,    max_f64,      f64, quiet(maximum_f64(a, b)))
BINARY (FAST,    copysign_f64, u64, (a & SIGN64) | (b & ~SIGN64))

#define ARITHMETIC_RULES(opcode, name, shape, modifiers)                                  \
    {opcode, T(F32), 0, 0, RN,                         shape, name##_f32,          0},    \
    {opcode, T(F32), 0, 0, ROUNDING | FTZ | modifiers, shape, name##_f32_modified, 0},    \
    {opcode, T(F64), 0, 0, ROUNDING,                   shape, name##_f64,          0}
#define EXTREMES (FTZ | KEEP_NAN | XORSIGN | ABSOLUTE)

/* Correct rounding is within the error allowed to div.full and to approximate rcp and sqrt. */
const Rule isa_float_rules[] = {
    {"fma",      T(F32), 0, RM,  0,        "t=ttt", fma_f32_down,    0},
    ARITHMETIC_RULES("add",  add,  "t=tt",  SAT),
    ARITHMETIC_RULES("sub",  sub,  "t=tt",  SAT),
    ARITHMETIC_RULES("mul",  mul,  "t=tt",  SAT),
    ARITHMETIC_RULES("fma",  fma,  "t=ttt", SAT),
    ARITHMETIC_RULES("mad",  fma,  "t=ttt", SAT),
    ARITHMETIC_RULES("div",  div,  "t=tt",  FULL),
    ARITHMETIC_RULES("rcp",  rcp,  "t=t",   APPROX),
    ARITHMETIC_RULES("sqrt", sqrt, "t=t",   APPROX),
    {"neg",      T(F32), 0, 0,   FTZ,      "t=t",  neg_f32,          0},
    {"abs",      T(F32), 0, 0,   FTZ,      "t=t",  abs_f32,          0},
    {"min",      T(F32), 0, 0,   0,        "t=tt", min_f32,          0},
    {"max",      T(F32), 0, 0,   0,        "t=tt", max_f32,          0},
    {"min",      T(F32), 0, FTZ, 0,        "t=tt", min_ftz,          0},
    {"max",      T(F32), 0, FTZ, 0,        "t=tt", max_ftz,          0},
    {"min",      T(F32), 0, 0,   EXTREMES, "t=tt", min_f32_modified, 0},
    {"max",      T(F32), 0, 0,   EXTREMES, "t=tt", max_f32_modified, 0},
    {"copysign", T(F32), 0, 0,   0,        "t=tt", copysign_f32,     ISA_BITWISE},
    {"neg",      T(F64), 0, 0,   0,        "t=t",  neg_f64,          0},
    {"abs",      T(F64), 0, 0,   0,        "t=t",  abs_f64,          0},
    {"min",      T(F64), 0, 0,   0,        "t=tt", min_f64,          0},
    {"max",      T(F64), 0, 0,   0,        "t=tt", max_f64,          0},
    {"copysign", T(F64), 0, 0,   0,        "t=tt", copysign_f64,     ISA_BITWISE},
    {0},
};
// clang-format on
