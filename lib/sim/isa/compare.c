/* setp, set and testp. Two values are less, equal, greater or unordered, and a comparison is the
 * set of those outcomes that it accepts. */
#include "sim/isa/lanewise.h"

/* lo and hi are the unsigned types' other names for lt and gt. */
ALWAYS_INLINE u32 accepted(Mode mode)
{
    return (u32)(mode | (mode / LO & 1) * LT | (mode / HI & 1) * GT);
}

#define OUTCOME(a, b) \
    ((a) < (b) ? (u32)LT : (a) == (b) ? (u32)EQ : (a) > (b) ? (u32)GT : (u32)UNORDERED)
#define HOLDS(a, b) ((OUTCOME(a, b) & accepted(mode)) != 0)

static long double compared_value(u64 bits, PtxType type, Mode mode)
{
    if (type == PTX_F64)
        return as_f64(bits);
    if (type == PTX_F32)
        return flush(as_f32((u32)bits), mode);
    if (ptx_type_is_float(type))
        return from_half((u32)bits, type, mode);
    s64 value = extend(bits, ptx_type_bits(type), ptx_type_is_signed(type));
    return ptx_type_is_signed(type) ? (long double)value : (long double)(u64)value;
}

static bool combine(bool holds, bool c, Mode mode)
{
    if (mode & AND)
        return holds && c;
    return mode & OR ? holds || c : holds != c;
}

/* The two answers of a lane, as bits 0 and 1: those of each half of a pair, or else the answer and
 * its opposite. Either is then combined with the predicate that follows the sources. */
static u32 answers(Lanes *lanes, const Operands *operands, u32 first, PtxType type, int lane)
{
    Mode mode = operands->mode;
    u32 width = ptx_type_bits(type);
    u64 a = read_bits(operand(lanes, operands, first), lane, width);
    u64 b = read_bits(operand(lanes, operands, first + 1), lane, width);
    bool c = (mode & COMBINATION) && read_u32(operand(lanes, operands, first + 2), lane);
    long double x = compared_value(a, type, mode), y = compared_value(b, type, mode);
    bool low = HOLDS(x, y), high = !low;

    if (HALF_PAIRS >> type & 1) {
        x = compared_value(a >> 16, type, mode);
        y = compared_value(b >> 16, type, mode);
        high = HOLDS(x, y);
    }
    return (u32)combine(low, c, mode) | (u32)combine(high, c, mode) << 1;
}

static void set_predicates(Lanes *lanes, const Operands *operands, u32 count)
{
    RARE_LOOP (lane) {
        u32 both = answers(lanes, operands, count, mode_type(operands->mode), lane);
        for (u32 i = 0; i < count; i++)
            write_u32(lanes, operand(lanes, operands, i), lane, both >> i & 1);
    }
}

RARE_HANDLER(setp_one)
{
    set_predicates(lanes, operands, 1);
}

RARE_HANDLER(setp_two)
{
    set_predicates(lanes, operands, 2);
}

/* True is 1.0 in a floating-point result, and all ones in an integer. */
RARE_HANDLER(set)
{
    PtxType to = mode_type(operands->mode), from = mode_source_type(operands->mode);
    u32 truth = ptx_type_is_float(to) ? (u32)isa_encode_float(1, to, RN) : UINT32_MAX;

    RARE_LOOP (lane) {
        u32 both = answers(lanes, operands, 1, from, lane);
        u32 result = both & 1 ? truth : 0;
        if (HALF_PAIRS >> from & 1)
            result = (result & 0xffff) | (both & 2 ? truth << 16 : 0);
        write_u32(lanes, operand(lanes, operands, 0), lane, result);
    }
}

/* PTX counts zero as normal. */
static bool in_class(int class, Mode mode)
{
    switch (class) {
    case FP_NAN:
        return mode & IS_NAN;
    case FP_INFINITE:
        return mode & IS_INFINITE;
    case FP_SUBNORMAL:
        return mode & IS_SUBNORMAL;
    default:
        return mode & IS_NORMAL;
    }
}

// clang-format off
#define EQUALITIES(Type)                              \
    OP2(FAST, eq_##Type, u32, Type, Type, a == b)     \
    OP2(FAST, ne_##Type, u32, Type, Type, a != b)
#define ORDERINGS(Type)                               \
    OP2(FAST, lt_##Type, u32, Type, Type, a < b)      \
    OP2(FAST, le_##Type, u32, Type, Type, a <= b)     \
    OP2(FAST, gt_##Type, u32, Type, Type, a > b)      \
    OP2(FAST, ge_##Type, u32, Type, Type, a >= b)
EQUALITIES(u32) ORDERINGS(u32) ORDERINGS(s32)
EQUALITIES(u64) ORDERINGS(u64) ORDERINGS(s64)

OP2(FAST, setp_u16,  u32, u32, u32, HOLDS(a & 0xffff, b & 0xffff))
OP2(FAST, setp_s16,  u32, u32, u32, HOLDS((s32)(a << 16), (s32)(b << 16)))
OP2(FAST, setp_f16,  u32, u32, u32, HOLDS(from_f16(a), from_f16(b)))
OP2(FAST, setp_bf16, u32, u32, u32, HOLDS(from_bf16(a), from_bf16(b)))
OP2(FAST, setp_f32,  u32, f32, f32, HOLDS(a, b))
OP2(FAST, setp_ftz,  u32, f32, f32, HOLDS(flush(a, FTZ), flush(b, FTZ)))
OP2(FAST, setp_f64,  u32, f64, f64, HOLDS(a, b))
OP1(RARE, testp_f32, u32, f32,      in_class(fpclassify(a), mode))
OP1(RARE, testp_f64, u32, f64,      in_class(fpclassify(a), mode))

#define EQUALITY_RULES(types, Type)                            \
    {"setp", types,   0, EQ,      0, "p=tt", eq_##Type, 0},    \
    {"setp", types,   0, LT | GT, 0, "p=tt", ne_##Type, 0}
#define ORDERING_RULES(TYPE, Type)                             \
    {"setp", T(TYPE), 0, LT,      0, "p=tt", lt_##Type, 0},    \
    {"setp", T(TYPE), 0, LT | EQ, 0, "p=tt", le_##Type, 0},    \
    {"setp", T(TYPE), 0, GT,      0, "p=tt", gt_##Type, 0},    \
    {"setp", T(TYPE), 0, GT | EQ, 0, "p=tt", ge_##Type, 0}

#define TESTS (LT | EQ | GT | UNORDERED | LO | HI)
#define CLASSES (IS_NORMAL | IS_SUBNORMAL | IS_INFINITE | IS_NAN)
#define COMPARED (ANY16 | ANY32 | ANY64 | HALVES | HALF_PAIRS)
#define SET_TO (INT16 | INT32 | T(F32) | HALVES | HALF_PAIRS)
#define GENERAL_RULES(combination, c)                                                   \
    {"setp", COMPARED, 0,        combination, TESTS | FTZ, "p=tt" c,   setp_one, 0},    \
    {"setp", COMPARED, 0,        combination, TESTS | FTZ, "p|p=tt" c, setp_two, 0},    \
    {"set",  SET_TO,   COMPARED, combination, TESTS | FTZ, "t=ss" c,   set,      0}

const Rule isa_compare_rules[] = {
    EQUALITY_RULES(T(B32) | INT32, u32), ORDERING_RULES(S32, s32), ORDERING_RULES(U32, u32),
    EQUALITY_RULES(T(B64) | INT64, u64), ORDERING_RULES(S64, s64), ORDERING_RULES(U64, u64),
    {"setp",  T(B16) | T(U16), 0, 0,   TESTS,   "p=tt", setp_u16,  0},
    {"setp",  T(S16),          0, 0,   TESTS,   "p=tt", setp_s16,  0},
    {"setp",  T(F16),          0, 0,   TESTS,   "p=tt", setp_f16,  0},
    {"setp",  T(BF16),         0, 0,   TESTS,   "p=tt", setp_bf16, 0},
    {"setp",  T(F32),          0, 0,   TESTS,   "p=tt", setp_f32,  0},
    {"setp",  T(F32),          0, FTZ, TESTS,   "p=tt", setp_ftz,  0},
    {"setp",  T(F64),          0, 0,   TESTS,   "p=tt", setp_f64,  0},
    {"testp", T(F32),          0, 0,   CLASSES, "p=t",  testp_f32, 0},
    {"testp", T(F64),          0, 0,   CLASSES, "p=t",  testp_f64, 0},
    GENERAL_RULES(0, ""), GENERAL_RULES(AND, "p"), GENERAL_RULES(OR, "p"), GENERAL_RULES(XOR, "p"),
    {0},
};
// clang-format on
