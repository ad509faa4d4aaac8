/* The special function unit. PTX promises only a bound on each error, so these compute the true
 * function, and keep the hardware's limits on range and precision that a program can run into. */
#include "sim/isa/lanewise.h"

/* expf is built on this one, so it is a series that vectorises and not a call. */
ALWAYS_INLINE f32 power_of_two(f32 a)
{
    const f64 integral = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */
    f32 above = a < -160 ? -160 : a;
    f64 x = above > 160 ? 160 : above;
    f64 shifted = x + integral;
    f64 rest = (x - (shifted - integral)) * G_LN2;
    f64 series = 1.0 / 40320;

#pragma GCC unroll 8
    for (int n = 7; n >= 0; n--) {
        static const f64 factorials[] = {1, 1, 2, 6, 24, 120, 720, 5040};
        series = series * rest + 1 / factorials[n];
    }
    return (f32)(series * as_f64((bits64(shifted) + 1023) << 52));
}

/* The unit takes its angle in turns, as an f32: a large angle has lost its fraction. */
static f64 reduced_angle(f32 a)
{
    f64 exact = flush(a, FTZ) * (f64)(f32)(0.5 / G_PI);
    f64 turns = as_f64(bits64(exact) & ~low_bits(DBL_MANT_DIG - FLT_MANT_DIG));
    return 2 * G_PI * (fabs(turns) < 0.5 ? turns : turns - rint(turns));
}

/* A product with the reciprocal, which is zero for the largest divisors. */
ALWAYS_INLINE f32 quick_quotient(f32 a, f32 b)
{
    return a / (fabsf(b) > 0x1p126F ? b * INFINITY : b);
}

/* The f64 seeds for Newton's method see and give only the high word, and flush subnormals. */
ALWAYS_INLINE f64 high_word(f64 a)
{
    return as_f64(bits64(a) & (fabs(a) < DBL_MIN ? SIGN64 : ~low_bits(32)));
}

ALWAYS_INLINE f64 seed(f64 a)
{
    return isnan(a) ? as_f64((u64)NAN32 << 32) : high_word(a);
}

// clang-format off
UNARY (FAST, ex2_f32,    f32, finish(power_of_two(a), mode))
UNARY (RARE, lg2_f32,    f32, canonical((f32)log2((f64)flush(a, mode))))
UNARY (RARE, sin_f32,    f32, finish((f32)sin(reduced_angle(a)), FTZ))
UNARY (RARE, cos_f32,    f32, canonical((f32)cos(reduced_angle(a))))
UNARY (RARE, tanh_f32,   f32, canonical((f32)tanh((f64)a)))
UNARY (FAST, rsqrt_f32,  f32, canonical(1 / sqrtf(flush(a, mode))))
BINARY(FAST, div_approx, f32, finish(quick_quotient(flush(a, mode), flush(b, mode)), mode))
UNARY (FAST, rsqrt_f64,  f64, or_nan_of(a, canonical64(1 / sqrt(a))))
UNARY (FAST, rcp_seed,   f64, seed(1 / high_word(a)))
UNARY (FAST, rsqrt_seed, f64, seed(1 / sqrt(high_word(a))))

const Rule isa_approximate_rules[] = {
    {"ex2",   T(F32), 0, APPROX,       FTZ, "t=t",  ex2_f32,    0},
    {"lg2",   T(F32), 0, APPROX,       FTZ, "t=t",  lg2_f32,    0},
    {"sin",   T(F32), 0, APPROX,       FTZ, "t=t",  sin_f32,    0},
    {"cos",   T(F32), 0, APPROX,       FTZ, "t=t",  cos_f32,    0},
    {"tanh",  T(F32), 0, APPROX,       0,   "t=t",  tanh_f32,   0},
    {"rsqrt", T(F32), 0, APPROX,       FTZ, "t=t",  rsqrt_f32,  0},
    {"div",   T(F32), 0, APPROX,       FTZ, "t=tt", div_approx, 0},
    {"rsqrt", T(F64), 0, APPROX,       0,   "t=t",  rsqrt_f64,  0},
    {"rcp",   T(F64), 0, APPROX | FTZ, 0,   "t=t",  rcp_seed,   0},
    {"rsqrt", T(F64), 0, APPROX | FTZ, 0,   "t=t",  rsqrt_seed, 0},
    {0},
};
// clang-format on
