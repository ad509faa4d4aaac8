/* What the generated code calls. It is part of the prelude, and of no other source. */
#ifndef WARPSCHOOL_SIM_NATIVE_SUPPORT_H
#define WARPSCHOOL_SIM_NATIVE_SUPPORT_H

#include "sim/isa/number.h"
#include "sim/native/io.h"

#define FOR_HALVES _Pragma("GCC unroll 1") for (int half = 0; half < 2; half++)
#define FOR_BOTH_LEADERS _Pragma("GCC unroll 2") for (int side = 0; side < 2; side++)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* The first active lane of a half of the warp, or of the other half if it has none. */
ALWAYS_INLINE int leader(LaneMask active, int side)
{
    LaneMask upper = active >> HALF << HALF;
    return __builtin_ctz(side && upper ? upper : active);
}

/* Compilers do not find these instructions by themselves. */
#if defined __AVX512F__
typedef int Vector __attribute__((vector_size(64)));
#define NONZERO_LANES(vector) __builtin_ia32_cmpd512_mask(vector, (Vector){0}, 4, UINT16_MAX)
#elif defined __AVX2__
typedef int Vector __attribute__((vector_size(32)));
typedef float Floats __attribute__((vector_size(32)));
#define NONZERO_LANES(vector) __builtin_ia32_movmskps256((Floats)((vector) != 0))
#else
typedef int Vector __attribute__((vector_size(16)));
#define NONZERO_LANES(vector) \
    (!!(vector)[0] | !!(vector)[1] << 1 | !!(vector)[2] << 2 | !!(vector)[3] << 3)
#endif
enum { VECTOR_LANES = sizeof(Vector) / sizeof(int) };
#define FOR_VECTORS(part) \
    _Pragma("GCC unroll 8") for (int part = 0; part < LANES / VECTOR_LANES; part++)

ALWAYS_INLINE LaneMask mask_of(const u32 truths[LANES])
{
    LaneMask mask = 0;
    FOR_VECTORS (part)
        mask |= (LaneMask)NONZERO_LANES(((const Vector *)truths)[part]) << VECTOR_LANES * part;
    return mask;
}

ALWAYS_INLINE bool has_any_bit(const u32 values[LANES])
{
    Vector all = {0};
    FOR_VECTORS (part)
        all |= ((const Vector *)values)[part];
    return NONZERO_LANES(all);
}

/* Each is 0 only for equal values. */
ALWAYS_INLINE u32 differs32(u32 a, u32 b)
{
    return a ^ b;
}

ALWAYS_INLINE u32 differs64(u64 a, u64 b)
{
    return a != b;
}

typedef enum { OUTSIDE, INSIDE, OVERHANGING } Fit;

/* How a group that starts at these addresses lies in an object, which becomes its window. */
ALWAYS_INLINE Fit enter_window(Lanes *lanes, NativeIo *io, Window *window, const u64 addresses[2],
                               u32 size, bool is_local, bool may_overhang, u64 starts[2])
{
    if (UNLIKELY(addresses[0] - window->base + (may_overhang ? OVERHANG : 0) >=
                     window->room + (may_overhang && window->room ? 2 * OVERHANG : 0) ||
                 (is_local && window->owner != lanes)))
        io->locate(lanes, window, addresses[0]);
    starts[0] = addresses[0] - window->base;
    starts[1] = addresses[1] - window->base;
    if (UNLIKELY((starts[0] | starts[1]) & (size - 1)))
        return OUTSIDE;
    if (!UNLIKELY(MAX(starts[0], starts[1]) >= window->room))
        return INSIDE;
    return may_overhang && io->overhangs(lanes, window, starts[0], starts[1]) ? OVERHANGING
                                                                              : OUTSIDE;
}

/* With idle lanes this is long, and the compiler should not have to make it for each store. */
#define COPY_WARP(name, how, active, size)                                        \
    how void name##size(const Lanes *lanes, u8 *lower, u8 *upper, const u8 *from) \
    {                                                                             \
        copy_half(lanes, active, 0, lower, size, from);                           \
        copy_half(lanes, active, 1, upper, size, from);                           \
    }
#define COPY_WARPS(size)                                       \
    COPY_WARP(copy_warp_whole, ALWAYS_INLINE, ALL_LANES, size) \
    COPY_WARP(copy_warp, static __attribute__((noinline, unused)), lanes->active, size)
COPY_WARPS(1)
COPY_WARPS(2)
COPY_WARPS(4)
COPY_WARPS(8)
COPY_WARPS(16)

/* The next warp or block mostly wants what follows, which the host cannot foresee across rows. */
ALWAYS_INLINE void prefetch_beyond(const u8 *bytes, const u64 starts[2], u32 step)
{
    __builtin_prefetch(bytes + starts[0] + 4 * HALF * step);
    __builtin_prefetch(bytes + starts[1] + 4 * HALF * step);
}

/* The offsets of these fields are generated too, ahead of the prelude. */
#define FIELD(Type, base, offset) (*(Type *)((char *)(base) + (offset)))
#define OP(index) (io->ops + (size_t)(index)*OP_BYTES)
#define IS_TAINTED FIELD(u32, lanes, WARP_TAINTED)
#define IS_HEADED_FOR(index) (FIELD(const char *, lanes, WARP_JOIN_AT) == OP(index))

/* Counts a pass of a loop if that is all there is to do: see count_iteration. */
ALWAYS_INLINE bool count_pass(Lanes *lanes, const char *op, ptrdiff_t span)
{
    const char *widest = FIELD(const char *, lanes, WARP_WIDEST_LOOP);
    s32 *fuel = &FIELD(s32, lanes, WARP_FUEL);
    bool is_inner = UNLIKELY(widest != op) && widest && FIELD(const char *, widest, OP_TARGET) &&
                    widest - FIELD(const char *, widest, OP_TARGET) >= span;
    if (UNLIKELY(!(is_inner ? *fuel > 1 - ITERATIONS_PER_TURN : widest == op && *fuel > 1)))
        return false;
    --*fuel;
    return true;
}

#define GO_ON_WITH(call)                                  \
    do {                                                  \
        lanes = call;                                     \
        if (!lanes || io->stretch - FIRST >= END - FIRST) \
            return lanes;                                 \
        ran = 0;                                          \
        goto *stretches[io->stretch - FIRST];             \
    } while (0)
#define GO_TO_PART(number) return io->stretch = number, io->ran = ran, lanes
#define INTERPRET(op) GO_ON_WITH(io->interpret(lanes, io, ran, op))

#endif
