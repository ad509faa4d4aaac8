/* Turns an instruction's expression into its handlers. The kind of an expression says how:
 *
 *   FAST     a vector loop over every lane, compiled for each level; it must not trap on garbage
 *   ROUNDED  the same, with the host rounding as the mode says
 *   RARE     one scalar loop over the active lanes */
#ifndef WARPSCHOOL_SIM_ISA_LANEWISE_H
#define WARPSCHOOL_SIM_ISA_LANEWISE_H

#include "sim/isa/expression.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#else
#include <fenv.h>
#endif

#define ACCESSORS(Type, width)                                                           \
    ALWAYS_INLINE Type read_##Type(const void *reg, int lane)                            \
    {                                                                                    \
        return decode_##Type(((const u##width *)reg)[lane]);                             \
    }                                                                                    \
    ALWAYS_INLINE void write_##Type(const Lanes *lanes, void *reg, int lane, Type value) \
    {                                                                                    \
        lane_set##width(lanes, reg, lane, encode_##Type(value));                         \
    }
ACCESSORS(u32, 32)
ACCESSORS(s32, 32)
ACCESSORS(u64, 64)
ACCESSORS(f32, 32)
ACCESSORS(f64, 64)

ALWAYS_INLINE void *operand(Lanes *lanes, const Operands *operands, u32 index)
{
    return lanes32(lanes, operands->at[index]);
}

/* For handlers that learn an operand's width from the mode. */
ALWAYS_INLINE u64 read_bits(const void *reg, int lane, u32 width)
{
    return width > 32 ? read_u64(reg, lane) : read_u32(reg, lane);
}

ALWAYS_INLINE void write_bits(const Lanes *lanes, void *reg, int lane, u32 width, u64 value)
{
    if (width > 32)
        write_u64(lanes, reg, lane, value);
    else
        write_u32(lanes, reg, lane, (u32)value);
}

#define HANDLER_PARAMETERS (Lanes * lanes, const Operands *operands)

/* Each defines a Meaning, as an array of one so that a rule can name it plainly. */
#define VECTOR_MEANING(name, expression, rounds)                        \
    ALWAYS_INLINE void name##_lanes HANDLER_PARAMETERS;                 \
    VECTOR_HANDLER(name##_at)                                           \
    {                                                                   \
        Mode directed = (rounds) ? operands->mode & (RZ | RM | RP) : 0; \
        if (directed)                                                   \
            round_as(directed);                                         \
        name##_lanes(lanes, operands);                                  \
        if (directed)                                                   \
            round_as(0);                                                \
    }                                                                   \
    static const Meaning name[] = {{name##_at, expression, rounds}};    \
    ALWAYS_INLINE void name##_lanes HANDLER_PARAMETERS

#define FAST_HANDLER(name) VECTOR_MEANING(name, #name, false)
/* 32 lanes are two to four of the widest vectors, which are best left with no loop round them. */
#define FAST_LOOP(lane) _Pragma("GCC unroll 4") FOR_LANES (lane)

/* Takes RZ, RM, RP, or 0 for nearest. The barriers pin the loads and stores between two calls, and
 * with them the arithmetic. */
ALWAYS_INLINE void round_as(Mode mode)
{
    __asm__ volatile("" ::: "memory");
#ifdef __x86_64__
    /* fesetround takes several times as long, since it sets the x87's mode too. */
    _mm_setcsr(_MM_MASK_MASK | (mode == RZ   ? _MM_ROUND_TOWARD_ZERO
                                : mode == RM ? _MM_ROUND_DOWN
                                : mode == RP ? _MM_ROUND_UP
                                             : _MM_ROUND_NEAREST));
#else
    fesetround(mode == RZ   ? FE_TOWARDZERO
               : mode == RM ? FE_DOWNWARD
               : mode == RP ? FE_UPWARD
                            : FE_TONEAREST);
#endif
    __asm__ volatile("" ::: "memory");
}

#define ROUNDED_HANDLER(name) VECTOR_MEANING(name, #name, true)
#define ROUNDED_LOOP(lane) FAST_LOOP(lane)

#define RARE_HANDLER(name)                                                            \
    static void name##_scalar HANDLER_PARAMETERS;                                     \
    static const Handler name##_at[] = {name##_scalar, name##_scalar, name##_scalar}; \
    static const Meaning name[] = {{name##_at, NULL, false}};                         \
    static void name##_scalar HANDLER_PARAMETERS
#define RARE_LOOP(lane)                      \
    for (int lane = 0; lane < LANES; lane++) \
        if (lanes->on32[lane])

#define IMPLEMENT(kind, name, D, source_count, ...)                                  \
    kind##_HANDLER(name)                                                             \
    {                                                                                \
        const Mode mode = operands->mode;                                            \
        void *d = operand(lanes, operands, 0);                                       \
        const void *from[] = {SOURCES_##source_count};                               \
        kind##_LOOP(lane)                                                            \
        {                                                                            \
            write_bits(lanes, d, lane, 8 * sizeof(D), name##_of(__VA_ARGS__, mode)); \
        }                                                                            \
    }
#define SOURCES_1 operand(lanes, operands, 1)
#define SOURCES_2 SOURCES_1, operand(lanes, operands, 2)
#define SOURCES_3 SOURCES_2, operand(lanes, operands, 3)
#define SOURCES_4 SOURCES_3, operand(lanes, operands, 4)
#define SOURCE(Type, index) (Bits_##Type) read_bits(from[index], lane, 8 * sizeof(Type))

#define IMPLEMENT_PARTS(name, Whole, count)                           \
    FAST_HANDLER(name)                                                \
    {                                                                 \
        const void *from = operand(lanes, operands, count);           \
        Whole whole[LANES];                                           \
        FOR_LANES (lane)                                              \
            whole[lane] = read_##Whole(from, lane);                   \
        for (u32 i = 0; i < (count); i++) {                           \
            void *d = operand(lanes, operands, i);                    \
            FOR_LANES (lane)                                          \
                write_u32(lanes, d, lane, name##_of(whole[lane], i)); \
        }                                                             \
    }

#endif
