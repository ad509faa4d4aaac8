/* Turns an expression into a handler. OP2(FAST, name, s64, s32, s32, (s64)a * b) reads a and b as
 * s32 in each lane and writes an s64; the expression may use `mode` too. The first argument is:
 *
 *   FAST     a vector loop over every lane, compiled for each level; it must not trap on garbage
 *   ROUNDED  the same, with the host rounding as the mode says
 *   RARE     one scalar loop over the active lanes */
#ifndef WARPSCHOOL_SIM_ISA_LANEWISE_H
#define WARPSCHOOL_SIM_ISA_LANEWISE_H

#include "sim/isa/number.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#else
#include <fenv.h>
#endif

#define ACCESSORS(Type, width, decode, encode)                                           \
    ALWAYS_INLINE Type read_##Type(const void *reg, int lane)                            \
    {                                                                                    \
        return decode(((const u##width *)reg)[lane]);                                    \
    }                                                                                    \
    ALWAYS_INLINE void write_##Type(const Lanes *lanes, void *reg, int lane, Type value) \
    {                                                                                    \
        lane_set##width(lanes, reg, lane, encode(value));                                \
    }
ACCESSORS(u8, 32, (u8), (u32))
ACCESSORS(s8, 32, (s8), (u32))
ACCESSORS(u16, 32, (u16), (u32))
ACCESSORS(s16, 32, (s16), (u32))
ACCESSORS(u32, 32, (u32), (u32))
ACCESSORS(s32, 32, (s32), (u32))
ACCESSORS(u64, 64, (u64), (u64))
ACCESSORS(s64, 64, (s64), (u64))
ACCESSORS(f32, 32, as_f32, bits32)
ACCESSORS(f64, 64, as_f64, bits64)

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

#define FAST_HANDLER(name) VECTOR_HANDLER(name)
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

#define ROUNDED_HANDLER(name)                            \
    ALWAYS_INLINE void name##_loop HANDLER_PARAMETERS;   \
    VECTOR_HANDLER(name)                                 \
    {                                                    \
        Mode directed = operands->mode & (RZ | RM | RP); \
        if (directed)                                    \
            round_as(directed);                          \
        name##_loop(lanes, operands);                    \
        if (directed)                                    \
            round_as(0);                                 \
    }                                                    \
    ALWAYS_INLINE void name##_loop HANDLER_PARAMETERS
#define ROUNDED_LOOP(lane) FAST_LOOP(lane)

#define RARE_HANDLER(name)                                                                    \
    static void name##_scalar HANDLER_PARAMETERS;                                             \
    static const Handler name[VECTOR_LEVELS] = {name##_scalar, name##_scalar, name##_scalar}; \
    static void name##_scalar HANDLER_PARAMETERS
#define RARE_LOOP(lane)                      \
    for (int lane = 0; lane < LANES; lane++) \
        if (lanes->on32[lane])

#define LANEWISE(kind, name, D, source_count, read_sources, result) \
    kind##_HANDLER(name)                                            \
    {                                                               \
        const Mode mode G_GNUC_UNUSED = operands->mode;             \
        void *d = operand(lanes, operands, 0);                      \
        const void *from[] = {SOURCES_##source_count};              \
        kind##_LOOP(lane)                                           \
        {                                                           \
            read_sources;                                           \
            write_##D(lanes, d, lane, (D)(result));                 \
        }                                                           \
    }
#define SOURCES_1 operand(lanes, operands, 1)
#define SOURCES_2 SOURCES_1, operand(lanes, operands, 2)
#define SOURCES_3 SOURCES_2, operand(lanes, operands, 3)
#define SOURCES_4 SOURCES_3, operand(lanes, operands, 4)
#define READ(Type, name, index) const Type name = read_##Type(from[index], lane)

#define OP1(kind, name, D, A, result) LANEWISE(kind, name, D, 1, READ(A, a, 0), result)
#define OP2(kind, name, D, A, B, result) \
    LANEWISE(kind, name, D, 2, READ(A, a, 0); READ(B, b, 1), result)
#define OP3(kind, name, D, A, B, C, result) \
    LANEWISE(kind, name, D, 3, READ(A, a, 0); READ(B, b, 1); READ(C, c, 2), result)
#define OP4(kind, name, D, A, B, C, E, result) \
    LANEWISE(kind, name, D, 4, READ(A, a, 0); READ(B, b, 1); READ(C, c, 2); READ(E, e, 3), result)

/* Where the result and every source have one type. */
#define UNARY(kind, name, Type, result) OP1(kind, name, Type, Type, result)
#define BINARY(kind, name, Type, result) OP2(kind, name, Type, Type, Type, result)
#define TERNARY(kind, name, Type, result) OP3(kind, name, Type, Type, Type, Type, result)

#endif
