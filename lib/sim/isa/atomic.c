/* What atom and red compute. The executor supplies the atomicity. */
#include "sim/isa/number.h"

#define UPDATE_ALL(Word)                                                            \
    ALWAYS_INLINE bool update_all_##Word(IsaUpdates updates, IsaUpdate update)      \
    {                                                                               \
        Word changed = 0;                                                           \
        FOR_LANES_IN (lane, updates.lanes) {                                        \
            Word *at = (Word *)(updates.memory + updates.offsets[lane]), old = *at; \
            *at = (Word)update(old, ((const Word *)updates.b)[lane],                \
                               ((const Word *)updates.c)[lane]);                    \
            changed |= *at ^ old;                                                   \
            ((Word *)updates.olds)[lane] = old;                                     \
        }                                                                           \
        return changed;                                                             \
    }
UPDATE_ALL(u32)
UPDATE_ALL(u64)

#define ATOMIC(name, Type, result)                                                           \
    static inline uint64_t name##_one(uint64_t old, uint64_t x, uint64_t y)                  \
    {                                                                                        \
        const Type a G_GNUC_UNUSED = (Type)old, b = (Type)x, c G_GNUC_UNUSED = (Type)y;      \
        return (u64)(result)&low_bits(8 * sizeof(Type));                                     \
    }                                                                                        \
    static bool name##_all(IsaUpdates updates)                                               \
    {                                                                                        \
        return sizeof(Type) == 8 && updates.size == 8 ? update_all_u64(updates, name##_one)  \
                                                      : update_all_u32(updates, name##_one); \
    }                                                                                        \
    static const IsaAtomic name[] = {{name##_one, name##_all}};

static u32 sum_f32(u32 a, u32 b, Mode mode)
{
    return bits32(finish(flush(as_f32(a), mode) + flush(as_f32(b), mode), mode));
}

static u64 shared_sum_f64(f64 a, f64 b)
{
    return bits64(or_nan_of(a, or_nan_of(b, canonical64(a + b))));
}

static u64 global_sum_f64(f64 a, f64 b)
{
    return bits64(isnan(b) ? b : isnan(a) ? a : canonical64(a + b));
}

#define HALF_SUM(format, a, b) to_##format(from_##format(a) + from_##format(b))
#define PAIR_SUM(format) (HALF_SUM(format, a, b) | HALF_SUM(format, a >> 16, b >> 16) << 16)
#define HALF_EXTREME(format, is_max, a, b) \
    to_##format(extreme(is_max, from_##format(a), from_##format(b), 0))
#define EXTREMES(name, format, is_max)                                                         \
    ATOMIC(name##_##format, u16, HALF_EXTREME(format, is_max, a, b))                           \
    ATOMIC(name##_##format##x2, u32,                                                           \
           HALF_EXTREME(format, is_max, a, b) | HALF_EXTREME(format, is_max, a >> 16, b >> 16) \
                                                    << 16)

// clang-format off
ATOMIC(and_bits,    u64, a & b)
ATOMIC(or_bits,     u64, a | b)
ATOMIC(xor_bits,    u64, a ^ b)
ATOMIC(exchange,    u64, b)
ATOMIC(cas16,       u16, a == b ? c : a)
ATOMIC(cas32,       u32, a == b ? c : a)
ATOMIC(cas64,       u64, a == b ? c : a)
ATOMIC(add32,       u32, a + b)
ATOMIC(add64,       u64, a + b)
ATOMIC(increment,   u32, a >= b ? 0 : a + 1)
ATOMIC(decrement,   u32, a == 0 || a > b ? b : a - 1)
ATOMIC(min_u32,     u32, MIN(a, b))
ATOMIC(min_s32,     s32, MIN(a, b))
ATOMIC(min_u64,     u64, MIN(a, b))
ATOMIC(min_s64,     s64, MIN(a, b))
ATOMIC(max_u32,     u32, MAX(a, b))
ATOMIC(max_s32,     s32, MAX(a, b))
ATOMIC(max_u64,     u64, MAX(a, b))
ATOMIC(max_s64,     s64, MAX(a, b))
ATOMIC(add_f16,     u16, HALF_SUM(f16, a, b))
ATOMIC(add_bf16,    u16, HALF_SUM(bf16, a, b))
ATOMIC(add_f16x2,   u32, PAIR_SUM(f16))
ATOMIC(add_bf16x2,  u32, PAIR_SUM(bf16))
ATOMIC(add_f32,     u32, sum_f32(a, b, FTZ))
ATOMIC(add_f64,     u64, global_sum_f64(as_f64(a), as_f64(b)))
ATOMIC(shared_f32,  u32, sum_f32(a, b, 0))
ATOMIC(shared_f64,  u64, shared_sum_f64(as_f64(a), as_f64(b)))
EXTREMES(min, f16,  false)
EXTREMES(max, f16,  true)
EXTREMES(min, bf16, false)
EXTREMES(max, bf16, true)

static const struct {
    const char *operation;
    TypeSet types;
    const IsaAtomic *meaning;
} atomics[] = {
    {"add", INT32, add32},         {"add", INT64, add64},
    {"add", T(F32), add_f32},      {"add", T(F64), add_f64},
    {"add", T(F16), add_f16},      {"add", T(F16X2), add_f16x2},
    {"add", T(BF16), add_bf16},    {"add", T(BF16X2), add_bf16x2},
    {"inc", T(U32), increment},    {"dec", T(U32), decrement},
    {"min", T(U32), min_u32},      {"max", T(U32), max_u32},
    {"min", T(S32), min_s32},      {"max", T(S32), max_s32},
    {"min", T(U64), min_u64},      {"max", T(U64), max_u64},
    {"min", T(S64), min_s64},      {"max", T(S64), max_s64},
    {"min", T(F16), min_f16},      {"min", T(F16X2), min_f16x2},
    {"max", T(F16), max_f16},      {"max", T(F16X2), max_f16x2},
    {"min", T(BF16), min_bf16},    {"min", T(BF16X2), min_bf16x2},
    {"max", T(BF16), max_bf16},    {"max", T(BF16X2), max_bf16x2},
    {"cas", T(B16), cas16},        {"cas", T(B32), cas32},        {"cas", T(B64), cas64},
    {"and", T(B32) | T(B64), and_bits},
    {"or",  T(B32) | T(B64), or_bits},
    {"xor", T(B32) | T(B64), xor_bits},
    {"exch", T(B32) | T(B64), exchange},
};
// clang-format on

const IsaAtomic *isa_select_atomic(const PtxInstruction *instruction, PtxSpace space)
{
    for (size_t i = 0; i < G_N_ELEMENTS(atomics); i++) {
        if (!(atomics[i].types >> instruction->types[0] & 1) ||
            !ptx_has_modifier(instruction, atomics[i].operation))
            continue;
        /* Global memory has adders of its own, which treat subnormals and NaN differently. */
        if (space == PTX_SHARED && atomics[i].meaning == add_f32)
            return shared_f32;
        if (space == PTX_SHARED && atomics[i].meaning == add_f64)
            return shared_f64;
        return atomics[i].meaning;
    }
    return NULL;
}
