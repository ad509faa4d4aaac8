/* The GPU's number formats and its habits with them: one NaN for each format narrower than f64,
 * optional flushing of subnormals, and saturation. Inline functions here have no branch that a
 * compiler cannot turn into a select, so that loops over them vectorise. */
#ifndef WARPSCHOOL_SIM_ISA_NUMBER_H
#define WARPSCHOOL_SIM_ISA_NUMBER_H

#include "sim/isa/rule.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef uint8_t u8;
typedef int8_t s8;
typedef uint16_t u16;
typedef int16_t s16;
typedef uint32_t u32;
typedef int32_t s32;
typedef uint64_t u64;
typedef int64_t s64;
typedef float f32;
typedef double f64;
__extension__ typedef unsigned __int128 u128;
__extension__ typedef __int128 s128;

#define SIGN32 UINT32_C(0x80000000)
#define SIGN64 UINT64_C(0x8000000000000000)
#define NAN16 UINT32_C(0x7fff)
#define NAN32 UINT32_C(0x7fffffff)
#define NAN64 UINT64_C(0xfff8000000000000)
#define QUIET64 UINT64_C(0x0008000000000000)

#define REINTERPRET(name, To, From)     \
    ALWAYS_INLINE To name(From from)    \
    {                                   \
        To to;                          \
        memcpy(&to, &from, sizeof(to)); \
        return to;                      \
    }
REINTERPRET(as_f32, f32, u32)
REINTERPRET(as_f64, f64, u64)
REINTERPRET(bits32, u32, f32)
REINTERPRET(bits64, u64, f64)

/* The low bits of a value, extended to 64. */
ALWAYS_INLINE s64 extend(u64 value, u32 bits, bool is_signed)
{
    u64 sign = is_signed ? UINT64_C(1) << (bits - 1) : 0;
    return (s64)(((value & low_bits(bits)) ^ sign) - sign);
}

/* The nearest value that an integer of this width holds. */
ALWAYS_INLINE s128 clamp_to_width(s128 value, u32 bits, bool is_signed)
{
    s128 highest = low_bits(bits - is_signed), lowest = is_signed ? -highest - 1 : 0;
    return CLAMP(value, lowest, highest);
}

ALWAYS_INLINE f32 canonical(f32 a)
{
    return isnan(a) ? as_f32(NAN32) : a;
}

/* f64 arithmetic hands on an operand's NaN, quietened. */
ALWAYS_INLINE f64 or_nan_of(f64 operand, f64 otherwise)
{
    return isnan(operand) ? as_f64(bits64(operand) | QUIET64) : otherwise;
}

ALWAYS_INLINE f64 quiet(f64 a)
{
    return or_nan_of(a, a);
}

ALWAYS_INLINE f64 canonical64(f64 a)
{
    return isnan(a) ? as_f64(NAN64) : a;
}

ALWAYS_INLINE f64 fused64(f64 a, f64 b, f64 c)
{
    return or_nan_of(b, or_nan_of(c, or_nan_of(a, canonical64(fma(a, b, c)))));
}

/* What rounding took from sum = a + b, exactly (Knuth's two-sum); NaN if the sum is not finite. */
#define SUM_ERROR(a, b, sum) (((a) - ((sum) - ((sum) - (a)))) + ((b) - ((sum) - (a))))

ALWAYS_INLINE f32 flush_below(f32 a, f32 least)
{
    return fabsf(a) < least ? as_f32(bits32(a) & SIGN32) : a;
}

ALWAYS_INLINE f32 flush(f32 a, Mode mode)
{
    return flush_below(a, as_f32((u32)(mode / FTZ & 1) * bits32(FLT_MIN)));
}

/* To [0, 1]; NaN gives 0. */
ALWAYS_INLINE f32 saturate(f32 a)
{
    f32 positive = a > 0 ? a : 0;
    return positive < 1 ? positive : 1;
}

/* An f32 result under ftz and sat. */
ALWAYS_INLINE f32 finish(f32 a, Mode mode)
{
    u32 saturating = -(u32)(mode / SAT & 1);
    f32 flushed = flush(a, mode);
    return as_f32((bits32(saturate(flushed)) & saturating) |
                  (bits32(canonical(flushed)) & ~saturating));
}

/* A number beats a NaN, two NaNs give b, and -0 is less than +0. */
#define DEFINE_EXTREMES(F, bits)                                     \
    ALWAYS_INLINE F minimum_##F(F a, F b)                            \
    {                                                                \
        F least = (a < b) | ((b != b) & (a == a)) ? a : b;           \
        return as_##F(bits(least) | (a == b ? bits(a) : 0));         \
    }                                                                \
    ALWAYS_INLINE F maximum_##F(F a, F b)                            \
    {                                                                \
        F most = (a > b) | ((b != b) & (a == a)) ? a : b;            \
        return as_##F(bits(most) & (a == b ? bits(a) : bits(most))); \
    }
DEFINE_EXTREMES(f32, bits32)
DEFINE_EXTREMES(f64, bits64)

/* min or max under NaN and xorsign.abs. */
ALWAYS_INLINE f32 extreme(bool is_max, f32 a, f32 b, Mode mode)
{
    f32 x = mode & ABSOLUTE ? fabsf(a) : a, y = mode & ABSOLUTE ? fabsf(b) : b;
    u32 sign = mode & XORSIGN ? (bits32(a) ^ bits32(b)) & SIGN32 : 0;
    f32 chosen = as_f32(bits32(is_max ? maximum_f32(x, y) : minimum_f32(x, y)) | sign);
    return canonical((mode & KEEP_NAN) && isunordered(a, b) ? NAN : chosen);
}

#define F16_MIN 0x1p-14F

ALWAYS_INLINE f32 from_f16(u32 half)
{
    const u32 rebias = (127 - 15) << 23;
    u32 magnitude = (half & 0x7fff) << 13;
    u32 normal = magnitude + (magnitude >= 0x7c00 << 13 ? 2 * rebias : rebias);
    u32 subnormal = bits32(as_f32(magnitude + bits32(F16_MIN)) - F16_MIN);
    return as_f32((magnitude < 0x400 << 13 ? subnormal : normal) | (half & 0x8000) << 16);
}

/* To nearest, ties to even. */
ALWAYS_INLINE u32 to_f16(f32 a)
{
    const u32 rebias = (127 - 15) << 23;
    u32 magnitude = bits32(a) & ~SIGN32;
    u32 normal = (magnitude - rebias + 0xfff + (magnitude >> 13 & 1)) >> 13;
    /* The last place of 0.5f is that of a subnormal half, so the adder does the rounding. */
    u32 subnormal = bits32(as_f32(magnitude) + 0.5F) - bits32(0.5F);
    u32 half = magnitude < bits32(F16_MIN) ? subnormal : MIN(normal, 0x7c00);
    return isnan(a) ? NAN16 : half | (bits32(a) >> 16 & 0x8000);
}

ALWAYS_INLINE f32 from_bf16(u32 half)
{
    return as_f32(half << 16);
}

ALWAYS_INLINE u32 to_bf16(f32 a)
{
    return isnan(a) ? NAN16 : (bits32(a) + 0x7fff + (bits32(a) >> 16 & 1)) >> 16;
}

ALWAYS_INLINE bool is_bfloat(PtxType type)
{
    return type == PTX_BF16 || type == PTX_BF16X2;
}

/* The low half of a register of any of the four half types, under ftz. */
ALWAYS_INLINE f32 from_half(u32 half, PtxType type, Mode mode)
{
    f32 a = is_bfloat(type) ? from_bf16(half) : from_f16(half);
    return mode & FTZ ? flush_below(a, is_bfloat(type) ? FLT_MIN : F16_MIN) : a;
}

/* Slow and general. A long double holds every value of every PTX type exactly. */
long double isa_decode_float(u64 bits, PtxType type);
/* Obeys the mode's rounding, relu and satfinite. */
u64 isa_encode_float(long double value, PtxType type, Mode mode);
/* Keeps the sign and as much of the payload as fits. */
u64 isa_convert_nan(u64 bits, PtxType to, PtxType from);
long double isa_round_to_integer(long double value, Mode mode);

#endif
