/* Logic, shifts, and instructions that count, find, extract and rearrange bits. A shift by more
 * than the width is a shift by the width. */
#include "sim/isa/lanewise.h"

ALWAYS_INLINE u32 population(u32 a)
{
    u32 pairs = a - (a >> 1 & 0x55555555);
    u32 nibbles = (pairs & 0x33333333) + (pairs >> 2 & 0x33333333);
    return ((nibbles + (nibbles >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

/* The number of bits up to and including the highest set one. */
static u32 bit_length(u64 a)
{
    return a ? 64 - (u32)__builtin_clzll(a) : 0;
}

/* The highest bit that differs from the sign, or the shift that would make it the top one. */
static u32 find_leading(u64 a, u32 width, Mode mode)
{
    s64 value = extend(a, width, true);
    u32 length = bit_length(ptx_type_is_signed(mode_type(mode)) && value < 0 ? (u64)~value : a);
    return length && (mode & SHIFTAMT) ? width - length : length - 1;
}

/* The position of the offset-th set bit, counting up or down from base. */
static u32 find_nth_set(u32 mask, u32 base, s32 offset)
{
    u32 remaining = offset < 0 ? -(u32)offset : (u32)offset;

    if (offset == INT32_MIN)
        return 0; /* as the hardware has it */
    if (offset == 0)
        return base < 32 && (mask >> base & 1) ? base : UINT32_MAX;
    for (u32 at = base; at < 32; at += offset < 0 ? UINT32_MAX : 1)
        if ((mask >> at & 1) && --remaining == 0)
            return at;
    return UINT32_MAX;
}

ALWAYS_INLINE u32 swap_fields(u32 a, u32 mask, u32 width)
{
    return (a & mask) << width | (a >> width & mask);
}

ALWAYS_INLINE u32 reverse(u32 a)
{
    a = swap_fields(swap_fields(swap_fields(a, 0x55555555, 1), 0x33333333, 2), 0x0f0f0f0f, 4);
    return swap_fields(swap_fields(a, 0x00ff00ff, 8), 0x0000ffff, 16);
}

ALWAYS_INLINE u32 shift_left(u32 a, u32 count)
{
    return count < 32 ? a << (count & 31) : 0;
}

ALWAYS_INLINE u32 shift_right(u32 a, u32 count)
{
    return count < 32 ? a >> (count & 31) : 0;
}

ALWAYS_INLINE u32 mask32(u32 count)
{
    return ~shift_left(UINT32_MAX, count);
}

static u64 extract_field(u64 a, u32 position, u32 length, u32 width, bool is_signed)
{
    u32 present = position < width ? MIN(length, width - position) : 0;
    bool negative = is_signed && length && (a >> MIN((u64)position + length - 1, width - 1) & 1);
    u64 field = present ? a >> position & low_bits(present) : 0;
    return negative ? field | ~low_bits(present) : field;
}

static u64 insert_field(u64 field, u64 into, u32 position, u32 length)
{
    if (position >= 64)
        return into;
    return (into & ~(low_bits(length) << position)) | (field & low_bits(length)) << position;
}

/* A count of bits under clamp or wrap. */
ALWAYS_INLINE u32 limit(u32 count, Mode mode)
{
    return MIN(count & (31 | -(u32)(mode / CLAMPED & 1)), 32);
}

static u32 extend_from(u32 a, u32 width, Mode mode)
{
    return width ? (u32)extend(a, width, mode_type(mode) == PTX_S32) : 0;
}

/* The table lists the result for each combination of a bit of a, b and c. */
ALWAYS_INLINE u32 look_up(u32 a, u32 b, u32 c, u32 table)
{
    u32 result = 0;

#pragma GCC unroll 8
    for (u32 row = 0; row < 8; row++)
        result |=
            (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) & -(table >> row & 1);
    return result;
}

/* Each nibble of the selector picks a byte of b:a, or with its top bit that byte's sign. */
ALWAYS_INLINE u32 permute(u32 a, u32 b, u32 selector)
{
    u32 result = 0;

#pragma GCC unroll 4
    for (u32 i = 0; i < 4; i++) {
        u32 nibble = selector >> 4 * i;
        u32 byte = (nibble & 4 ? b : a) >> 8 * (nibble & 3) & 0xff;
        result |= (nibble & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static u32 pattern_selector(u32 c, Mode mode)
{
    static const u16 selectors[][4] = {
        {0x3210, 0x4321, 0x5432, 0x6543}, /* f4e */
        {0x5670, 0x6701, 0x7012, 0x0123}, /* b4e */
        {0x0000, 0x1111, 0x2222, 0x3333}, /* rc8 */
        {0x3210, 0x3211, 0x3222, 0x3333}, /* ecl */
        {0x0000, 0x1110, 0x2210, 0x3210}, /* ecr */
        {0x1010, 0x3232, 0x1010, 0x3232}, /* rc16 */
    };
    return selectors[(mode & PATTERN(7)) / PATTERN(1) - 1][c & 3];
}

// clang-format off
BINARY(FAST, and32,    u32, a & b)
BINARY(FAST, and64,    u64, a & b)
BINARY(FAST, or32,     u32, a | b)
BINARY(FAST, or64,     u64, a | b)
BINARY(FAST, xor32,    u32, a ^ b)
BINARY(FAST, xor64,    u64, a ^ b)
UNARY (FAST, not32,    u32, ~a)
UNARY (FAST, not64,    u64, ~a)
UNARY (FAST, not_pred, u32, a ^ 1)
UNARY (RARE, cnot16,   u16, !a)
UNARY (RARE, cnot32,   u32, !a)
UNARY (RARE, cnot64,   u64, !a)

OP2(FAST, shl32,   u32, u32, u32, shift_left(a, b))
OP2(FAST, shl64,   u64, u64, u32, (a << ((u64)b & 63)) & -(u64)(b < 64))
OP2(FAST, shr_u16, u32, u16, u32, shift_right(a, b))
OP2(FAST, shr_u32, u32, u32, u32, shift_right(a, b))
OP2(FAST, shr_u64, u64, u64, u32, (a >> ((u64)b & 63)) & -(u64)(b < 64))
OP2(FAST, shr_s16, s32, s16, u32, a >> MIN(b, 31))
OP2(FAST, shr_s32, s32, s32, u32, a >> MIN(b, 31))
OP2(FAST, shr_s64, s64, s64, u32, a >> MIN(b, 63))
TERNARY(FAST, shf_l, u32, shift_left(b, limit(c, mode)) | shift_right(a, 32 - limit(c, mode)))
TERNARY(FAST, shf_r, u32, shift_right(a, limit(c, mode)) | shift_left(b, 32 - limit(c, mode)))

OP1(FAST, popc32,  u32, u32, population(a))
OP1(FAST, popc64,  u32, u64, population((u32)a) + population((u32)(a >> 32)))
OP1(RARE, clz32,   u32, u32, 32 - bit_length(a))
OP1(RARE, clz64,   u32, u64, 64 - bit_length(a))
OP1(RARE, bfind32, u32, u32, find_leading(a, 32, mode))
OP1(RARE, bfind64, u32, u64, find_leading(a, 64, mode))
OP1(FAST, brev32,  u32, u32, reverse(a))
OP1(RARE, brev64,  u64, u64, (u64)reverse((u32)a) << 32 | reverse((u32)(a >> 32)))
OP3(RARE, fns,     u32, u32, u32, s32, find_nth_set(a, b, c))

OP3(FAST, bfe_u32, u32, u32, u32, u32,      shift_right(a, b & 0xff) & mask32(c & 0xff))
OP3(RARE, bfe_s32, u32, u32, u8, u8,        extract_field(a, b, c, 32, true))
OP3(RARE, bfe64,   u64, u64, u8, u8,        extract_field(a, b, c, 64, mode_type(mode) == PTX_S64))
OP4(RARE, bfi32,   u32, u32, u32, u8, u8,   insert_field(a, b, c, e))
OP4(RARE, bfi64,   u64, u64, u64, u8, u8,   insert_field(a, b, c, e))
OP4(FAST, lop3,    u32, u32, u32, u32, u32, look_up(a, b, c, e))
BINARY (RARE, bmsk,         u32, shift_left(mask32(limit(b, mode)), limit(a, mode)))
BINARY (RARE, szext,        u32, extend_from(a, limit(b, mode), mode))
TERNARY(FAST, prmt,         u32, permute(a, b, c))
TERNARY(RARE, prmt_pattern, u32, permute(a, b, pattern_selector(c, mode)))

#define NARROW (T(B16) | T(B32))
#define LIMITS (CLAMPED | WRAPPED)

const Rule isa_bit_rules[] = {
    {"and",   NARROW | T(PRED), 0, 0,     0,          "t=tt",   and32,        ISA_BITWISE},
    {"and",   T(B64),           0, 0,     0,          "t=tt",   and64,        ISA_BITWISE},
    {"or",    NARROW | T(PRED), 0, 0,     0,          "t=tt",   or32,         ISA_BITWISE},
    {"or",    T(B64),           0, 0,     0,          "t=tt",   or64,         ISA_BITWISE},
    {"xor",   NARROW | T(PRED), 0, 0,     0,          "t=tt",   xor32,        ISA_BITWISE},
    {"xor",   T(B64),           0, 0,     0,          "t=tt",   xor64,        ISA_BITWISE},
    {"not",   NARROW,           0, 0,     0,          "t=t",    not32,        ISA_BITWISE},
    {"not",   T(B64),           0, 0,     0,          "t=t",    not64,        ISA_BITWISE},
    {"not",   T(PRED),          0, 0,     0,          "t=t",    not_pred,     ISA_BITWISE},
    {"cnot",  T(B16),           0, 0,     0,          "t=t",    cnot16,       0},
    {"cnot",  T(B32),           0, 0,     0,          "t=t",    cnot32,       0},
    {"cnot",  T(B64),           0, 0,     0,          "t=t",    cnot64,       0},
    {"shl",   NARROW,           0, 0,     0,          "t=tu",   shl32,        ISA_BITWISE},
    {"shl",   T(B64),           0, 0,     0,          "t=tu",   shl64,        ISA_BITWISE},
    {"shr",   T(B16) | T(U16),  0, 0,     0,          "t=tu",   shr_u16,      ISA_BITWISE},
    {"shr",   T(B32) | T(U32),  0, 0,     0,          "t=tu",   shr_u32,      ISA_BITWISE},
    {"shr",   T(B64) | T(U64),  0, 0,     0,          "t=tu",   shr_u64,      ISA_BITWISE},
    {"shr",   T(S16),           0, 0,     0,          "t=tu",   shr_s16,      ISA_BITWISE},
    {"shr",   T(S32),           0, 0,     0,          "t=tu",   shr_s32,      ISA_BITWISE},
    {"shr",   T(S64),           0, 0,     0,          "t=tu",   shr_s64,      ISA_BITWISE},
    {"shf",   T(B32),           0, LEFT,  LIMITS,     "t=ttu",  shf_l,        ISA_BITWISE},
    {"shf",   T(B32),           0, RIGHT, LIMITS,     "t=ttu",  shf_r,        ISA_BITWISE},
    {"popc",  T(B32),           0, 0,     0,          "u=t",    popc32,       0},
    {"popc",  T(B64),           0, 0,     0,          "u=t",    popc64,       0},
    {"clz",   T(B32),           0, 0,     0,          "u=t",    clz32,        0},
    {"clz",   T(B64),           0, 0,     0,          "u=t",    clz64,        0},
    {"bfind", INT32,            0, 0,     SHIFTAMT,   "u=t",    bfind32,      0},
    {"bfind", INT64,            0, 0,     SHIFTAMT,   "u=t",    bfind64,      0},
    {"brev",  T(B32),           0, 0,     0,          "t=t",    brev32,       ISA_BITWISE},
    {"brev",  T(B64),           0, 0,     0,          "t=t",    brev64,       ISA_BITWISE},
    {"fns",   T(B32),           0, 0,     0,          "t=tuu",  fns,          0},
    {"bfe",   T(U32),           0, 0,     0,          "t=tuu",  bfe_u32,      ISA_BITWISE},
    {"bfe",   T(S32),           0, 0,     0,          "t=tuu",  bfe_s32,      ISA_BITWISE},
    {"bfe",   INT64,            0, 0,     0,          "t=tuu",  bfe64,        ISA_BITWISE},
    {"bfi",   T(B32),           0, 0,     0,          "t=ttuu", bfi32,        ISA_BITWISE},
    {"bfi",   T(B64),           0, 0,     0,          "t=ttuu", bfi64,        ISA_BITWISE},
    {"lop3",  T(B32),           0, 0,     0,          "t=tttu", lop3,         ISA_BITWISE},
    {"bmsk",  T(B32),           0, 0,     LIMITS,     "t=uu",   bmsk,         0},
    {"szext", INT32,            0, 0,     LIMITS,     "t=tu",   szext,        ISA_BITWISE},
    {"prmt",  T(B32),           0, 0,     0,          "t=ttt",  prmt,         ISA_BITWISE},
    {"prmt",  T(B32),           0, 0,     PATTERN(7), "t=ttt",  prmt_pattern, ISA_BITWISE},
    {0},
};
// clang-format on
