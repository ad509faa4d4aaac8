/* cvt. The general handler takes any type to any other through long double; the pairs that
 * compilers emit all the time have vector handlers. */
#include "sim/isa/lanewise.h"

/* A float that is out of range gives the nearest integer. NaN gives 0, unless either type has 64
 * bits: then it gives the top bit alone. */
#define DEFINE_TO_INTEGER(I, F, lowest, limit, highest)                                           \
    ALWAYS_INLINE I I##_from_##F(F a)                                                             \
    {                                                                                             \
        const I nan = sizeof(I) == 8 || sizeof(F) == 8 ? (I)(SIGN64 >> (64 - 8 * sizeof(I))) : 0; \
        F above = a > (lowest) ? a : (lowest);                                                    \
        I inside = (I)(above < (limit) ? above : 0);                                              \
        return isnan(a) ? nan : above < (limit) ? inside : (highest);                             \
    }
DEFINE_TO_INTEGER(s32, f32, -0x1p31F, 0x1p31F, INT32_MAX)
DEFINE_TO_INTEGER(u32, f32, 0, 0x1p32F, UINT32_MAX)
DEFINE_TO_INTEGER(s64, f32, -0x1p63F, 0x1p63F, INT64_MAX)
DEFINE_TO_INTEGER(u64, f32, 0, 0x1p64F, UINT64_MAX)
DEFINE_TO_INTEGER(u64, f64, 0, 0x1p64, UINT64_MAX)
DEFINE_TO_INTEGER(s32, f64, -0x1p31, 0x1p31, INT32_MAX)
DEFINE_TO_INTEGER(u32, f64, 0, 0x1p32, UINT32_MAX)
DEFINE_TO_INTEGER(s64, f64, -0x1p63, 0x1p63, INT64_MAX)

static u64 float_to_integer(long double value, PtxType to, PtxType from, Mode mode)
{
    u32 width = ptx_type_bits(to);
    bool is_signed = ptx_type_is_signed(to);

    if (isnan(value))
        return width == 64 || from == PTX_F64
                   ? (u64)extend(SIGN64 >> (64 - width), width, is_signed)
                   : 0;
    long double whole = isa_round_to_integer(value, mode);
    return (u64)clamp_to_width((s128)CLAMP(whole, -0x1p64L, 0x1p64L), width, is_signed);
}

static u64 to_float(long double value, PtxType to, Mode mode)
{
    if (mode & INTEGRAL)
        value = isa_round_to_integer(value, mode);
    if (mode & SAT)
        value = value > 0 ? MIN(value, 1) : 0;
    u64 bits = isa_encode_float(value, to, mode);
    return to == PTX_F32 ? bits32(flush(as_f32((u32)bits), mode)) : bits;
}

static u64 convert(u64 bits, PtxType to, PtxType from, Mode mode)
{
    if (!ptx_type_is_float(from)) {
        s64 extended = extend(bits, ptx_type_bits(from), ptx_type_is_signed(from));
        s128 value = ptx_type_is_signed(from) ? (s128)extended : (s128)(u64)extended;
        if (ptx_type_is_float(to))
            return to_float((long double)value, to, mode);
        if (mode & SAT)
            return (u64)clamp_to_width(value, ptx_type_bits(to), ptx_type_is_signed(to));
        return (u64)extend((u64)value, ptx_type_bits(to), ptx_type_is_signed(to));
    }

    /* On the way to f16, the hardware ignores ftz. */
    if (from == PTX_F32 && to != PTX_F16 && (mode & FTZ))
        bits = bits32(finish(as_f32((u32)bits), FTZ));
    long double value = isa_decode_float(bits, from);
    if (!ptx_type_is_float(to))
        return float_to_integer(value, to, from, mode);
    if (isnan(value) && !(mode & SAT) && (to == PTX_F64 || from == PTX_F64))
        return isa_convert_nan(bits, to, from);
    return to_float(value, to, mode);
}

/* Ties go away from zero. Saturation steps back from an exponent of all ones, even a NaN's. */
ALWAYS_INLINE u32 to_tf32(u32 a, Mode mode)
{
    u32 rounded = (isfinite(as_f32(a)) ? a + 0x1000 : a) & ~UINT32_C(0x1fff);
    return rounded - (isfinite(as_f32(rounded)) ? 0 : (u32)(mode / SATFINITE & 1) * 0x2000);
}

RARE_HANDLER(general)
{
    Mode mode = operands->mode;
    PtxType to = mode_type(mode), from = mode_source_type(mode);
    u32 to_width = ptx_type_bits(to), from_width = ptx_type_bits(from);

    RARE_LOOP (lane) {
        u64 bits = read_bits(operand(lanes, operands, 1), lane, from_width);
        write_bits(lanes, operand(lanes, operands, 0), lane, to_width,
                   convert(bits, to, from, mode));
    }
}

static u32 convert_two(u32 high, u32 low, Mode mode)
{
    PtxType to = mode_type(mode), from = mode_source_type(mode);
    return (u32)(convert(high, to, from, mode) << ptx_type_bits(to) / 2 |
                 convert(low, to, from, mode));
}

/* a and b, saturated, go in at the low end, and the rest moves up. */
static u32 pack(s32 a, s32 b, u32 rest, Mode mode)
{
    u32 width = ptx_type_bits(mode_type(mode));
    bool is_signed = ptx_type_is_signed(mode_type(mode));
    u64 high = (u64)clamp_to_width(a, width, is_signed) & low_bits(width);
    u64 low = (u64)clamp_to_width(b, width, is_signed) & low_bits(width);
    return (u32)(((u64)rest << width | high) << width | low);
}

// clang-format off
OP1(FAST, copy32,   u32, u32, a)
OP1(FAST, copy64,   u64, u64, a)
OP1(FAST, low_u8,   u32, u8,  a)
OP1(FAST, low_s8,   s32, s8,  a)
OP1(FAST, low_u16,  u32, u16, a)
OP1(FAST, low_s16,  s32, s16, a)
OP1(FAST, u16_u64,  u16, u64, a)
OP1(FAST, u32_u64,  u32, u64, a)
OP1(FAST, u64_u8,   u64, u8,  a)
OP1(FAST, u64_u16,  u64, u16, a)
OP1(FAST, u64_u32,  u64, u32, a)
OP1(FAST, s64_s16,  s64, s16, a)
OP1(FAST, s64_s32,  s64, s32, a)

#define FROM_INTEGER(Type)                   \
    OP1(FAST, f32_##Type, f32, Type, a)      \
    OP1(FAST, f64_##Type, f64, Type, a)
FROM_INTEGER(u16) FROM_INTEGER(u32) FROM_INTEGER(u64)
FROM_INTEGER(s16) FROM_INTEGER(s32) FROM_INTEGER(s64)

#define TO_WHOLE(rounding, function)                                                    \
    OP1(FAST, f32_##rounding,     f32, f32, canonical(function##f(flush(a, mode))))     \
    OP1(FAST, f64_##rounding,     f64, f64, or_nan_of(a, function(a)))                  \
    OP1(FAST, s32_f32_##rounding, s32, f32, s32_from_f32(function##f(flush(a, mode))))  \
    OP1(FAST, s32_f64_##rounding, s32, f64, s32_from_f64(function(a)))
TO_WHOLE(RN, rint) TO_WHOLE(RZ, trunc) TO_WHOLE(RM, floor) TO_WHOLE(RP, ceil)

OP1(FAST, u32_f32,  u32, f32, u32_from_f32(a))
OP1(FAST, u32_f64,  u32, f64, u32_from_f64(a))
OP1(FAST, s64_f32,  s64, f32, s64_from_f32(a))
OP1(FAST, s64_f64,  s64, f64, s64_from_f64(a))
OP1(FAST, u64_f32,  u64, f32, u64_from_f32(a))
OP1(FAST, u64_f64,  u64, f64, u64_from_f64(a))
OP1(FAST, u16_f32,  u32, f32, MIN(u32_from_f32(a), UINT16_MAX))
OP1(FAST, s32_f16,  s32, u32, s32_from_f32(from_f16(a)))
OP1(FAST, f16_s32,  u32, s32, to_f16((f32)a))
OP1(FAST, f32_sat,   f32, f32, saturate(flush(a, mode)))
OP1(FAST, f64_f32,  f64, f32, quiet(a))
OP1(FAST, f64_ftz,  f64, f32, quiet(finish(a, FTZ)))
OP1(FAST, f32_f64,  f32, f64, flush((f32)a, mode))
OP1(FAST, f32_f16,  f32, u32, canonical(from_f16(a)))
OP1(FAST, f32_bf16, f32, u32, from_bf16(a))
OP1(FAST, f16_f32,  u32, f32, to_f16(a))
OP1(FAST, bf16_f32, u32, f32, to_bf16(a))
OP1(FAST, tf32_f32, u32, u32, to_tf32(a, mode))

OP2(FAST, f16x2_f32,     u32, f32, f32,      to_f16(a) << 16 | to_f16(b))
OP2(FAST, bf16x2_f32,    u32, f32, f32,      to_bf16(a) << 16 | to_bf16(b))
OP2(RARE, pair_from_two, u32, u32, u32,      convert_two(a, b, mode))
OP1(RARE, pair_from_x8,  u32, u32,           convert_two(a >> 8, a, mode))
OP1(RARE, pair_from_x16, u32, u32,           convert_two(a >> 16, a, mode))
OP2(RARE, pack_two,      u32, s32, s32,      pack(a, b, 0, mode))
OP3(RARE, pack_onto,     u32, s32, s32, u32, pack(a, b, c, mode))

#define FLOATS (HALVES | T(F32) | T(F64))
#define FP8_PAIRS (T(E4M3X2) | T(E5M2X2))
#define PACKED_SMALL (T(U8) | T(S8) | T(U4) | T(S4))
#define NARROWING (ROUNDING | RELU | SATFINITE)

#define COPY_RULE(to, from, handler) {"cvt", to, from, 0, 0, "t=s", handler, ISA_BITWISE}
#define FROM_INTEGER_RULES(TYPE, Type)                             \
    {"cvt", T(F32), T(TYPE), RN, FTZ, "t=s", f32_##Type, 0},       \
    {"cvt", T(F64), T(TYPE), RN, 0,   "t=s", f64_##Type, 0}
#define TO_WHOLE_RULES(rounding)                                                        \
    {"cvt", T(F32), T(F32), rounding | INTEGRAL, FTZ, "t=s", f32_##rounding,     0},    \
    {"cvt", T(F64), T(F64), rounding | INTEGRAL, 0,   "t=s", f64_##rounding,     0},    \
    {"cvt", T(S32), T(F32), rounding | INTEGRAL, FTZ, "t=s", s32_f32_##rounding, 0},    \
    {"cvt", T(S32), T(F64), rounding | INTEGRAL, 0,   "t=s", s32_f64_##rounding, 0}

const Rule isa_convert_rules[] = {
    COPY_RULE(INT64,          T(U32),                u64_u32),
    COPY_RULE(INT64,          T(S32),                s64_s32),
    COPY_RULE(INT32,          INT64,                 u32_u64),
    COPY_RULE(INT32,          INT32,                 copy32),
    COPY_RULE(INT64,          INT64,                 copy64),
    COPY_RULE(T(F32),         T(F32),                copy32),
    COPY_RULE(T(F64),         T(F64),                copy64),
    COPY_RULE(INT16 | INT32,  T(U8),                 low_u8),
    COPY_RULE(T(S16) | INT32, T(S8),                 low_s8),
    COPY_RULE(INT32,          T(U16),                low_u16),
    COPY_RULE(INT32,          T(S16),                low_s16),
    COPY_RULE(T(U8),          INT16 | INT32,         low_u8),
    COPY_RULE(T(S8),          INT16 | INT32,         low_s8),
    COPY_RULE(T(U16),         INT16 | INT32,         low_u16),
    COPY_RULE(T(S16),         INT16 | INT32,         low_s16),
    COPY_RULE(T(U16),         INT64,                 u16_u64),
    COPY_RULE(INT64,          T(U8),                 u64_u8),
    COPY_RULE(INT64,          T(U16),                u64_u16),
    COPY_RULE(INT64,          T(S16),                s64_s16),
    COPY_RULE(INTEGERS,       INTEGERS,              general),
    FROM_INTEGER_RULES(U16, u16), FROM_INTEGER_RULES(U32, u32), FROM_INTEGER_RULES(U64, u64),
    FROM_INTEGER_RULES(S16, s16), FROM_INTEGER_RULES(S32, s32), FROM_INTEGER_RULES(S64, s64),
    TO_WHOLE_RULES(RN), TO_WHOLE_RULES(RZ), TO_WHOLE_RULES(RM), TO_WHOLE_RULES(RP),
    {"cvt", T(U32),    T(F32),  RZ | INTEGRAL, FTZ, "t=s",  u32_f32,    0},
    {"cvt", T(U32),    T(F64),  RZ | INTEGRAL, 0,   "t=s",  u32_f64,    0},
    {"cvt", T(S64),    T(F32),  RZ | INTEGRAL, FTZ, "t=s",  s64_f32,    0},
    {"cvt", T(S64),    T(F64),  RZ | INTEGRAL, 0,   "t=s",  s64_f64,    0},
    {"cvt", T(U64),    T(F32),  RZ | INTEGRAL, FTZ, "t=s",  u64_f32,    0},
    {"cvt", T(U64),    T(F64),  RZ | INTEGRAL, 0,   "t=s",  u64_f64,    0},
    {"cvt", T(U16),    T(F32),  RZ | INTEGRAL, FTZ, "t=s",  u16_f32,    0},
    {"cvt", T(S32),    T(F16),  RZ | INTEGRAL, 0,   "t=s",  s32_f16,    0},
    {"cvt", T(F16),    T(S32),  RN,            0,   "t=s",  f16_s32,    0},
    {"cvt", T(F32),    T(F32),  SAT,           FTZ, "t=s",  f32_sat,    0},
    {"cvt", T(F64),    T(F32),  0,             0,   "t=s",  f64_f32,    0},
    {"cvt", T(F64),    T(F32),  FTZ,           0,   "t=s",  f64_ftz,    0},
    {"cvt", T(F32),    T(F64),  RN,            FTZ, "t=s",  f32_f64,    0},
    {"cvt", T(F32),    T(F16),  0,             FTZ, "t=s",  f32_f16,    0},
    {"cvt", T(F32),    T(BF16), 0,             0,   "t=s",  f32_bf16,   0},
    {"cvt", T(F16),    T(F32),  RN,            FTZ, "t=s",  f16_f32,    0},
    {"cvt", T(BF16),   T(F32),  RN,            0,   "t=s",  bf16_f32,   0},
    {"cvt", T(TF32),   T(F32),  RNA,     SATFINITE,   "t=s",  tf32_f32,   0},
    {"cvt", T(F16X2),  T(F32),  RN,            0,   "t=ss", f16x2_f32,  0},
    {"cvt", T(BF16X2), T(F32),  RN,            0,   "t=ss", bf16x2_f32, 0},

    {"cvt", INTEGERS | FLOATS, INTEGERS | FLOATS, 0, ROUNDING | INTEGRAL | FTZ | SAT,
                                                                      "t=s",   general,       0},
    {"cvt", HALVES | T(TF32),       T(F32),    0, NARROWING,          "t=s",   general,       0},
    {"cvt", HALF_PAIRS | FP8_PAIRS, T(F32),    0, NARROWING,          "t=ss",  pair_from_two, 0},
    {"cvt", FP8_PAIRS,              T(F16X2),  RN | SATFINITE, RELU,  "t=s",   pair_from_x16, 0},
    {"cvt", T(F16X2),               FP8_PAIRS, RN,             RELU,  "t=s",   pair_from_x8,  0},
    {"cvt", INT16,                  T(S32),    PACK | SAT,     0,     "u=ss",  pack_two,      0},
    {"cvt", PACKED_SMALL,           T(S32),    PACK | SAT,     0,     "u=ssu", pack_onto,     0},
    {0},
};
// clang-format on
