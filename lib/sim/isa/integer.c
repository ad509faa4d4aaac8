/* Integer arithmetic. Where the low bits of a result depend only on the low bits of its sources,
 * one unsigned 32-bit handler serves both signs and the 16-bit types too. */
#include "sim/isa/lanewise.h"

/* Doubles divide 32-bit integers exactly, and unlike integers they do so in vectors. Division by
 * zero gives all ones, for the remainder too. */
ALWAYS_INLINE u32 quotient_u32(u32 a, u32 b)
{
    return (u32)((f64)a / (f64)MAX(b, 1)) | -(u32)(b == 0);
}

ALWAYS_INLINE u32 magnitude(s32 a)
{
    return a < 0 ? -(u32)a : (u32)a;
}

ALWAYS_INLINE u32 quotient_s32(s32 a, s32 b)
{
    u32 quotient = quotient_u32(magnitude(a), magnitude(b));
    return ((a ^ b) < 0 ? -quotient : quotient) | -(u32)(b == 0);
}

ALWAYS_INLINE u32 remainder32(u32 a, u32 b, u32 quotient)
{
    return (a - quotient * b) | -(u32)(b == 0);
}

static bool is_signed(Mode mode)
{
    return ptx_type_is_signed(mode_type(mode));
}

static u32 saturate_s32(s64 a)
{
    return (u32)clamp_to_width(a, 32, true);
}

/* The low or the high 32 bits of a 48-bit product. */
static u32 product24(u32 a, u32 b, Mode mode)
{
    s64 product = extend(a, 24, is_signed(mode)) * extend(b, 24, is_signed(mode));
    return (u32)(mode & HI ? product >> 16 : product);
}

static u32 sum32(u32 a, u32 b, Mode mode)
{
    return mode & SAT ? saturate_s32((s64)(s32)a + (s32)b) : a + b;
}

/* Field i of a, of the given width, times byte i of b. */
ALWAYS_INLINE u32 term(u32 a, u32 b, u32 i, u32 width, Mode mode)
{
    u32 a_sign = (u32)(mode_type(mode) == PTX_S32) << (width - 1);
    u32 b_sign = (u32)(mode_source_type(mode) == PTX_S32) << 7;
    return (((a >> i * width & (u32)low_bits(width)) ^ a_sign) - a_sign) *
           (((b >> i * 8 & 0xff) ^ b_sign) - b_sign);
}

ALWAYS_INLINE u32 dot2(u32 a, u32 b, u32 width, Mode mode)
{
    return term(a, b, 0, width, mode) + term(a, b, 1, width, mode);
}

typedef enum { CHAIN_ADD, CHAIN_SUB, CHAIN_MAD } Chain;

static u64 half_product(u64 a, u64 b, u32 width, Mode mode)
{
    u128 product = is_signed(mode) ? (u128)((s128)extend(a, width, true) * extend(b, width, true))
                                   : (u128)a * b;
    return (u64)(mode & HI ? product >> width : product) & low_bits(width);
}

/* One link of extended-precision arithmetic. As in the hardware, a - b is a + ~b + 1, so after a
 * subtraction the flag is set when nothing was borrowed. */
static void chain(Lanes *lanes, const Operands *operands, Chain kind, bool reads_carry)
{
    Mode mode = operands->mode;
    u32 width = ptx_type_bits(mode_type(mode));

    RARE_LOOP (lane) {
        u32 next = mode & CC ? 2 : 1;
        u64 a = read_bits(operand(lanes, operands, next++), lane, width);
        u64 b = read_bits(operand(lanes, operands, next++), lane, width);
        if (kind == CHAIN_MAD) {
            a = half_product(a, b, width, mode);
            b = read_bits(operand(lanes, operands, next++), lane, width);
        }
        u32 carry =
            reads_carry ? read_u32(operand(lanes, operands, next), lane) : kind == CHAIN_SUB;
        u128 sum = (u128)a + (kind == CHAIN_SUB ? ~b & low_bits(width) : b) + carry;
        write_bits(lanes, operand(lanes, operands, 0), lane, width, (u64)sum);
        if (mode & CC)
            write_u32(lanes, operand(lanes, operands, 1), lane, (u32)(sum >> width));
    }
}

#define CHAIN(name, kind, reads_carry)             \
    RARE_HANDLER(name)                             \
    {                                              \
        chain(lanes, operands, kind, reads_carry); \
    }

// clang-format off
BINARY (FAST, add32, u32, a + b)
BINARY (FAST, add64, u64, a + b)
BINARY (FAST, sub32, u32, a - b)
BINARY (FAST, sub64, u64, a - b)
BINARY (FAST, mul32, u32, a * b)
BINARY (FAST, mul64, u64, a * b)
TERNARY(FAST, mad32, u32, a * b + c)
TERNARY(FAST, mad64, u64, a * b + c)
UNARY  (FAST, neg32, u32, -a)
UNARY  (FAST, neg64, u64, -a)
UNARY  (FAST, abs_s16, s16, magnitude(a))
UNARY  (FAST, abs_s32, s32, magnitude(a))
UNARY  (FAST, abs_s64, s64, a < 0 ? -(u64)a : (u64)a)

BINARY (RARE, add_sat,    u32, sum32(a, b, SAT))
BINARY (RARE, sub_sat,    s32, saturate_s32((s64)a - b))
TERNARY(RARE, mad_hi_sat, s32, saturate_s32(((s64)a * b >> 32) + c))
BINARY (RARE, mul24,      u32, product24(a, b, mode))
TERNARY(RARE, mad24,      u32, sum32(product24(a, b, mode), c, mode))
TERNARY(FAST, dp4a,       u32, dot2(a, b, 8, mode) + dot2(a >> 16, b >> 16, 8, mode) + c)
TERNARY(FAST, dp2a,       u32, dot2(a, b >> (mode / HI & 1) * 16, 16, mode) + c)

BINARY(FAST, div_u16, u16, quotient_u32(a, b))
BINARY(FAST, div_s16, s16, quotient_s32(a, b))
BINARY(FAST, div_u32, u32, quotient_u32(a, b))
BINARY(FAST, div_s32, s32, quotient_s32(a, b))
BINARY(RARE, div_u64, u64, b ? a / b : UINT64_MAX)
BINARY(RARE, div_s64, s64, b == 0 ? -1 : b == -1 ? (s64)-(u64)a : a / b)
BINARY(FAST, rem_u16, u16, remainder32(a, b, quotient_u32(a, b)))
BINARY(FAST, rem_s16, s16, remainder32((u32)a, (u32)b, quotient_s32(a, b)))
BINARY(FAST, rem_u32, u32, remainder32(a, b, quotient_u32(a, b)))
BINARY(FAST, rem_s32, s32, remainder32((u32)a, (u32)b, quotient_s32(a, b)))
BINARY(RARE, rem_u64, u64, b ? a % b : UINT64_MAX)
BINARY(RARE, rem_s64, s64, b == 0 ? -1 : b == -1 ? 0 : a % b)

/* What depends on both width and sign. Wide holds a product, and Bits wraps round. */
#define TYPED(kind, Type, Wide, Bits)                                                           \
    BINARY (FAST, min_##Type,    Type, MIN(a, b))                                               \
    BINARY (FAST, max_##Type,    Type, MAX(a, b))                                               \
    BINARY (kind, mul_hi_##Type, Type, (Wide)a * b >> 8 * sizeof(Type))                         \
    TERNARY(RARE, mad_hi_##Type, Type, (Bits)((Wide)a * b >> 8 * sizeof(Type)) + (Bits)c)       \
    TERNARY(RARE, sad_##Type,    Type, (Bits)MAX(a, b) - (Bits)MIN(a, b) + (Bits)c)
TYPED(FAST, u16, u32,  u32)
TYPED(FAST, s16, s32,  u32)
TYPED(FAST, u32, u64,  u32)
TYPED(FAST, s32, s64,  u32)
TYPED(RARE, u64, u128, u64)
TYPED(RARE, s64, s128, u64)

#define WIDENING(Type, Wide, Bits)                                              \
    OP2(FAST, mul_wide_##Type, Wide, Type, Type,       (Wide)a * b)             \
    OP3(FAST, mad_wide_##Type, Bits, Type, Type, Bits, (Bits)((Wide)a * b) + c)
WIDENING(u16, u32, u32)
WIDENING(s16, s32, u32)
WIDENING(u32, u64, u64)
WIDENING(s32, s64, u64)

/* Two 16-bit numbers in a word. With relu, nothing is less than 0. */
#define PAIRWISE(Type, f) ((u16)f((Type)a, (Type)b) | (u32)(u16)f((Type)(a >> 16), (Type)(b >> 16)) << 16)
#define PLUS(x, y) ((x) + (y))
#define MIN_RELU(x, y) MAX(MIN(x, y), 0)
#define MAX_RELU(x, y) MAX(MAX(x, y), 0)
BINARY(FAST, add_16x2,       u32, PAIRWISE(u16, PLUS))
BINARY(FAST, min_u16x2,      u32, PAIRWISE(u16, MIN))
BINARY(FAST, max_u16x2,      u32, PAIRWISE(u16, MAX))
BINARY(FAST, min_s16x2,      u32, PAIRWISE(s16, MIN))
BINARY(FAST, max_s16x2,      u32, PAIRWISE(s16, MAX))
BINARY(FAST, min_relu_s16x2, u32, PAIRWISE(s16, MIN_RELU))
BINARY(FAST, max_relu_s16x2, u32, PAIRWISE(s16, MAX_RELU))
BINARY(FAST, min_relu_s32,   s32, MIN_RELU(a, b))
BINARY(FAST, max_relu_s32,   s32, MAX_RELU(a, b))

CHAIN(add_cc, CHAIN_ADD, false)
CHAIN(sub_cc, CHAIN_SUB, false)
CHAIN(mad_cc, CHAIN_MAD, false)
CHAIN(addc,   CHAIN_ADD, true)
CHAIN(subc,   CHAIN_SUB, true)
CHAIN(madc,   CHAIN_MAD, true)

#define TYPED_RULES(TYPE, Type)                              \
    {"min", T(TYPE), 0, 0,  0, "t=tt",  min_##Type,    0},   \
    {"max", T(TYPE), 0, 0,  0, "t=tt",  max_##Type,    0},   \
    {"div", T(TYPE), 0, 0,  0, "t=tt",  div_##Type,    0},   \
    {"rem", T(TYPE), 0, 0,  0, "t=tt",  rem_##Type,    0},   \
    {"mul", T(TYPE), 0, HI, 0, "t=tt",  mul_hi_##Type, 0},   \
    {"mad", T(TYPE), 0, HI, 0, "t=ttt", mad_hi_##Type, 0},   \
    {"sad", T(TYPE), 0, 0,  0, "t=ttt", sad_##Type,    0}
#define WIDENING_RULES(TYPE, Type)                             \
    {"mul", T(TYPE), 0, WIDE, 0, "w=tt",  mul_wide_##Type, 0}, \
    {"mad", T(TYPE), 0, WIDE, 0, "w=ttw", mad_wide_##Type, 0}

const Rule isa_integer_rules[] = {
    {"add",   INT16 | INT32,   0,     0,        0,       "t=tt",  add32,      0},
    {"add",   INT64,           0,     0,        0,       "t=tt",  add64,      0},
    {"sub",   INT16 | INT32,   0,     0,        0,       "t=tt",  sub32,      0},
    {"sub",   INT64,           0,     0,        0,       "t=tt",  sub64,      0},
    {"mul",   INT16 | INT32,   0,     LO,       0,       "t=tt",  mul32,      0},
    {"mul",   INT64,           0,     LO,       0,       "t=tt",  mul64,      0},
    {"mad",   INT16 | INT32,   0,     LO,       0,       "t=ttt", mad32,      0},
    {"mad",   INT64,           0,     LO,       0,       "t=ttt", mad64,      0},
    {"neg",   T(S16) | T(S32), 0,     0,        0,       "t=t",   neg32,      0},
    {"neg",   T(S64),          0,     0,        0,       "t=t",   neg64,      0},
    {"abs",   T(S16),          0,     0,        0,       "t=t",   abs_s16,    0},
    {"abs",   T(S32),          0,     0,        0,       "t=t",   abs_s32,    0},
    {"abs",   T(S64),          0,     0,        0,       "t=t",   abs_s64,    0},
    {"add",   T(S32),          0,     SAT,      0,       "t=tt",  add_sat,    0},
    {"sub",   T(S32),          0,     SAT,      0,       "t=tt",  sub_sat,    0},
    {"mad",   T(S32),          0,     HI | SAT, 0,       "t=ttt", mad_hi_sat, 0},
    {"mul24", INT32,           0,     0,        LO | HI, "t=tt",  mul24,      0},
    {"mad24", INT32,           0,     0,        LO | HI, "t=ttt", mad24,      0},
    {"mad24", T(S32),          0,     HI | SAT, 0,       "t=ttt", mad24,      0},
    {"dp4a",  INT32,           INT32, 0,        0,       "u=tsu", dp4a,       0},
    {"dp2a",  INT32,           INT32, 0,        LO | HI, "u=tsu", dp2a,       0},
    {"add",   INT32 | INT64,   0,     CC,       0,       "t=tt",  add_cc,     0},
    {"sub",   INT32 | INT64,   0,     CC,       0,       "t=tt",  sub_cc,     0},
    {"mad",   INT32 | INT64,   0,     CC,       LO | HI, "t=ttt", mad_cc,     0},
    {"addc",  INT32 | INT64,   0,     0,        CC,      "t=tt",  addc,       ISA_READS_CARRY},
    {"subc",  INT32 | INT64,   0,     0,        CC,      "t=tt",  subc,       ISA_READS_CARRY},
    {"madc",  INT32 | INT64,   0,     0,   CC | LO | HI, "t=ttt", madc,       ISA_READS_CARRY},
    {"add", T(U16X2) | T(S16X2), 0,   0,        0,       "t=tt",  add_16x2,   0},
    {"min",   T(U16X2),        0,     0,        0,       "t=tt",  min_u16x2,  0},
    {"max",   T(U16X2),        0,     0,        0,       "t=tt",  max_u16x2,  0},
    {"min",   T(S16X2),        0,     0,        0,       "t=tt",  min_s16x2,  0},
    {"max",   T(S16X2),        0,     0,        0,       "t=tt",  max_s16x2,  0},
    {"min",   T(S16X2),        0,     RELU,     0,       "t=tt",  min_relu_s16x2, 0},
    {"max",   T(S16X2),        0,     RELU,     0,       "t=tt",  max_relu_s16x2, 0},
    {"min",   T(S32),          0,     RELU,     0,       "t=tt",  min_relu_s32, 0},
    {"max",   T(S32),          0,     RELU,     0,       "t=tt",  max_relu_s32, 0},
    TYPED_RULES(U16, u16), TYPED_RULES(S16, s16), WIDENING_RULES(U16, u16), WIDENING_RULES(S16, s16),
    TYPED_RULES(U32, u32), TYPED_RULES(S32, s32), WIDENING_RULES(U32, u32), WIDENING_RULES(S32, s32),
    TYPED_RULES(U64, u64), TYPED_RULES(S64, s64),
    {0},
};
// clang-format on
