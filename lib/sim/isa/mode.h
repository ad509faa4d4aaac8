/* An instruction's modifiers and types, as its expression sees them. */
#ifndef WARPSCHOOL_SIM_ISA_MODE_H
#define WARPSCHOOL_SIM_ISA_MODE_H

#include "ptx/types.h"
#include "sim/lanes.h"

/* A mode is a set of the modifiers below, and the instruction's first two types above them. */
typedef uint64_t Mode;
#define MODIFIER(bit) ((Mode)1 << (bit))

/* A comparison is the set of outcomes that make it true: le is LT | EQ. */
#define LT MODIFIER(0)
#define EQ MODIFIER(1)
#define GT MODIFIER(2)
#define UNORDERED MODIFIER(3)
#define LO MODIFIER(4)
#define HI MODIFIER(5)
#define RN MODIFIER(6)
#define RZ MODIFIER(7)
#define RM MODIFIER(8)
#define RP MODIFIER(9)
#define RNA MODIFIER(10)
#define INTEGRAL MODIFIER(11) /* rzi is RZ | INTEGRAL */
#define FTZ MODIFIER(12)
#define SAT MODIFIER(13)
#define SATFINITE MODIFIER(14)
#define RELU MODIFIER(15)
#define APPROX MODIFIER(16)
#define FULL MODIFIER(17)
#define KEEP_NAN MODIFIER(18)
#define XORSIGN MODIFIER(19)
#define ABSOLUTE MODIFIER(20)
#define WIDE MODIFIER(21)
#define CC MODIFIER(22)
#define AND MODIFIER(23)
#define OR MODIFIER(24)
#define XOR MODIFIER(25)
#define LEFT MODIFIER(26)
#define RIGHT MODIFIER(27)
#define CLAMPED MODIFIER(28)
#define WRAPPED MODIFIER(29)
#define SHIFTAMT MODIFIER(30)
#define PACK MODIFIER(31)
/* testp names a set of classes. */
#define IS_NORMAL MODIFIER(32)
#define IS_SUBNORMAL MODIFIER(33)
#define IS_INFINITE MODIFIER(34)
#define IS_NAN MODIFIER(35)
/* prmt's named patterns are numbered from 1. */
#define PATTERN(number) ((Mode)(number) << 36)
#define V2 MODIFIER(39)
#define V4 MODIFIER(40)
/* No modifier, but a compiled kernel's promise that any NaN will do for the result. */
#define NAN_IS_UNSEEN MODIFIER(47)

#define ROUNDING (RN | RZ | RM | RP)
#define COMBINATION (AND | OR | XOR)

enum { MODE_TYPE_SHIFT = 48, MODE_SOURCE_SHIFT = 56 };

ALWAYS_INLINE PtxType mode_type(Mode mode)
{
    return (PtxType)(uint8_t)(mode >> MODE_TYPE_SHIFT);
}

ALWAYS_INLINE PtxType mode_source_type(Mode mode)
{
    return (PtxType)(uint8_t)(mode >> MODE_SOURCE_SHIFT);
}

typedef uint64_t TypeSet;
#define T(type) ((TypeSet)1 << PTX_##type)
#define INT16 (T(U16) | T(S16))
#define INT32 (T(U32) | T(S32))
#define INT64 (T(U64) | T(S64))
#define INTEGERS (T(U8) | T(S8) | INT16 | INT32 | INT64)
#define ANY16 (T(B16) | INT16)
#define ANY32 (T(B32) | INT32 | T(F32))
#define ANY64 (T(B64) | INT64 | T(F64))
#define HALVES (T(F16) | T(BF16))
#define HALF_PAIRS (T(F16X2) | T(BF16X2))

#endif
