/* A warp's registers. Each is an array of 32 lanes, so an instruction is one short loop that the
 * compiler vectorises. Hot loops are compiled once per vector width and chosen at run time. */
#ifndef WARPSCHOOL_SIM_LANES_H
#define WARPSCHOOL_SIM_LANES_H

#include <stdbool.h>
#include <stdint.h>

enum { LANES = 32, HALF = LANES / 2 };
typedef uint32_t LaneMask;
#define ALL_LANES UINT32_MAX

/* The head of a register file; the registers follow it. A register of up to 32 bits is a
 * uint32_t[LANES], and a wider one a uint64_t[LANES]. A predicate holds 0 or 1. Bits above a
 * register's own width are arbitrary: whoever reads a 16-bit operand truncates it. */
typedef struct {
    _Alignas(64) uint32_t on32[LANES]; /* all ones in each active lane, else zero */
    uint64_t on64[LANES];
    LaneMask active;
} Lanes;

/* What an instruction works on. Literals are registers too. */
typedef struct {
    const uint32_t *at; /* byte offsets from the Lanes: destinations first, vectors flattened */
    uint64_t mode;      /* whatever its handler needs: rounding, saturation, a comparison */
} Operands;

typedef void (*Handler)(Lanes *lanes, const Operands *operands);

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE uint64_t low_bits(uint32_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

ALWAYS_INLINE uint32_t *lanes32(Lanes *lanes, uint32_t offset)
{
    return __builtin_assume_aligned((char *)lanes + offset, 64);
}

ALWAYS_INLINE uint64_t *lanes64(Lanes *lanes, uint32_t offset)
{
    return __builtin_assume_aligned((char *)lanes + offset, 64);
}

/* Inactive lanes keep their value: they may be on another path. */
ALWAYS_INLINE void lane_set32(const Lanes *lanes, uint32_t *reg, int lane, uint32_t value)
{
    reg[lane] = (value & lanes->on32[lane]) | (reg[lane] & ~lanes->on32[lane]);
}

ALWAYS_INLINE void lane_set64(const Lanes *lanes, uint64_t *reg, int lane, uint64_t value)
{
    reg[lane] = (value & lanes->on64[lane]) | (reg[lane] & ~lanes->on64[lane]);
}

/* Every lane, active or not. Two registers are the same or disjoint, so lanes are independent.
 * Any destination may be the same register as any source. */
#ifdef __clang__
#define INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif
#define FOR_LANES(lane) INDEPENDENT_LANES for (int lane = 0; lane < LANES; lane++)

/* Half as many. GCC would unroll so short a loop before it thought of vectorising it. */
#define FOR_HALF(k) _Pragma("GCC unroll 1") INDEPENDENT_LANES for (int k = 0; k < HALF; k++)

/* The lanes of a mask, lowest first. */
#define FOR_LANES_IN(lane, mask)                                             \
    for (uint32_t lane##_rest = (mask), lane = 0;                            \
         lane##_rest && (lane = (uint32_t)__builtin_ctz(lane##_rest), true); \
         lane##_rest &= lane##_rest - 1)

typedef enum { VECTORS_BASELINE, VECTORS_AVX2, VECTORS_AVX512, VECTOR_LEVELS } VectorLevel;

/* The widest that this processor has, or what WARPSCHOOL_VECTORS (baseline, avx2) caps it to. */
VectorLevel vector_level(void);
const char *vector_features(VectorLevel level); /* as a compiler names them, with commas */

#ifdef __x86_64__
#define AVX2_FEATURES "avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt"
#define AVX512_FEATURES AVX2_FEATURES ",avx512f,avx512vl,avx512bw,avx512dq,avx512cd"
#define FOR_AVX2 __attribute__((target(AVX2_FEATURES)))
#define FOR_AVX512 __attribute__((target(AVX512_FEATURES)))
#else
#define AVX2_FEATURES ""
#define AVX512_FEATURES ""
#define FOR_AVX2
#define FOR_AVX512
#endif

/* Without this, GCC does not vectorise a loop that it guesses to be behind too many conditions. */
#define HOT __attribute__((hot))

/* Defines name[VECTOR_LEVELS], an array of functions that share the body which follows. */
#define VECTORISED_TO(Result, give, name, parameters, arguments)    \
    ALWAYS_INLINE Result name##_body parameters;                    \
    HOT static Result name##_baseline parameters                    \
    {                                                               \
        give name##_body arguments;                                 \
    }                                                               \
    HOT FOR_AVX2 static Result name##_avx2 parameters               \
    {                                                               \
        give name##_body arguments;                                 \
    }                                                               \
    HOT FOR_AVX512 static Result name##_avx512 parameters           \
    {                                                               \
        give name##_body arguments;                                 \
    }                                                               \
    static Result(*const name[VECTOR_LEVELS])                       \
        parameters = {name##_baseline, name##_avx2, name##_avx512}; \
    ALWAYS_INLINE Result name##_body parameters
#define VECTORISED(name, parameters, arguments) VECTORISED_TO(void, , name, parameters, arguments)

#define VECTOR_HANDLER(name) \
    VECTORISED(name, (Lanes * lanes, const Operands *operands), (lanes, operands))

#endif
