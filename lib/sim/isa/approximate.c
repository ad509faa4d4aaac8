/* The special function unit. PTX promises only a bound on each error, so these compute the true
 * function, and keep the hardware's limits on range and precision that a program can run into. */
#include "sim/isa/lanewise.h"

/* These are series that vectorise, not calls, and are good to the last place of an f32. */
#define INTEGRAL_SHIFT 0x1.8p52 /* adding it leaves the nearest integer in the low bits */
#define FOR_TERMS(n, last) _Pragma("GCC unroll 8") for (int n = last; n >= 1; n--)

/* (e^x - 1) / x, for |x| below 0.35. */
ALWAYS_INLINE f64 exp_slope(f64 x)
{
    f64 series = 1;
    FOR_TERMS (n, 7)
        series = 1 + x * (1.0 / (n + 1)) * series;
    return series;
}

ALWAYS_INLINE f64 power_of_two(f64 a)
{
    f64 above = a < -160 ? -160 : a;
    f64 x = above > 160 ? 160 : above;
    f64 shifted = x + INTEGRAL_SHIFT;
    f64 rest = (x - (shifted - INTEGRAL_SHIFT)) * G_LN2;
    return (1 + rest * exp_slope(rest)) * as_f64((bits64(shifted) + 1023) << 52);
}

/* The same within one unit of the last place, and twice as many at a time: expf is built on it. */
ALWAYS_INLINE f32 quick_power_of_two(f32 a)
{
    static const f32 terms[] = {0x1.62e430p-1F,  0x1.ebfbe0p-3F,  0x1.c6b08ep-5F, 0x1.3b2ab6p-7F,
                                0x1.5d87fep-10F, 0x1.430912p-13F, 0x1.ffcbfcp-17F};
    const f32 shift = 0x1.8p23F;
    f32 above = a < -160 ? -160 : a;
    f32 x = above > 160 ? 160 : above;
    f32 shifted = x + shift;
    f32 rest = x - (shifted - shift);
    f32 series = terms[6];
    FOR_TERMS (n, 6)
        series = fmaf(series, rest, terms[n - 1]);
    /* In two steps, since the power may be beyond an f32's. */
    u32 exponent = bits32(shifted) - bits32(shift) + 2 * 127;
    return fmaf(series, rest, 1) * as_f32(exponent / 2 << 23) *
           as_f32((exponent - exponent / 2) << 23);
}

ALWAYS_INLINE f32 binary_logarithm(f32 a)
{
    /* a is m * 2^exponent, with m between the square roots of 1/2 and 2. */
    const u64 root_half = 0x3fe6a09e667f3bcd;
    u64 biased = (bits64(a) - root_half + bits64(1)) >> 52;
    f64 m = as_f64(bits64(a) - (biased << 52) + bits64(1));
    f64 exponent = as_f64(bits64(INTEGRAL_SHIFT) + biased) - (INTEGRAL_SHIFT + 1023);
    f64 s = (m - 1) / (m + 1);
    f64 series = 1.0 / 13;
    FOR_TERMS (n, 6)
        series = 1.0 / (2 * n - 1) + s * s * series;
    f32 finite = (f32)(exponent + s * series * (2 / G_LN2));
    f32 special = a == 0 ? -INFINITY : a > 0 ? INFINITY : NAN;
    return ((a > 0) & (a < INFINITY)) ? finite : special;
}

/* The unit takes its angle in turns, as an f32: a large angle has lost its fraction. */
ALWAYS_INLINE f64 reduced_turns(f32 a)
{
    f64 exact = flush(a, FTZ) * (f64)(f32)(0.5 / G_PI);
    f64 turns = as_f64(bits64(exact) & ~low_bits(DBL_MANT_DIG - FLT_MANT_DIG));
    f64 fraction = turns - rint(turns);
    return fabs(turns) < 0.5 ? turns : fraction;
}

/* For at most half a turn either way. */
ALWAYS_INLINE f32 sine_of_turns(f64 turns)
{
    f64 mirrored = copysign(0.5, turns) - turns;
    f64 x = 2 * G_PI * (fabs(turns) > 0.25 ? mirrored : turns);
    f64 series = 1;
    FOR_TERMS (n, 7)
        series = 1 - x * x * (1.0 / (2 * n * (2 * n + 1))) * series;
    return (f32)(x * series);
}

ALWAYS_INLINE f32 hyperbolic_tangent(f64 a)
{
    f64 small = 2 * a * exp_slope(2 * a);
    f64 large = power_of_two(a * (2 / G_LN2)) - 1;
    f64 rise = fabs(a) < 0.17 ? small : large;
    return (f32)(rise / (rise + 2));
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
UNARY (FAST, ex2_f32,    f32, finish(quick_power_of_two(a), mode))
UNARY (FAST, lg2_f32,    f32, canonical(binary_logarithm(flush(a, mode))))
UNARY (FAST, sin_f32,    f32, finish(sine_of_turns(reduced_turns(a)), FTZ))
UNARY (FAST, cos_f32,    f32, canonical(sine_of_turns(0.25 - fabs(reduced_turns(a)))))
UNARY (FAST, tanh_f32,   f32, canonical(hyperbolic_tangent(a)))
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
