/* An instruction is one expression. OP2(FAST, name, s64, s32, s32, (s64)a * b) reads a and b as s32
 * and gives an s64; the expression may use `mode` too. That defines name_of(), from one lane's bits
 * to one lane's bits, which is all that a compiled kernel takes. For the interpreter, lanewise.h
 * supplies the IMPLEMENT that makes handlers of it. */
#ifndef WARPSCHOOL_SIM_ISA_EXPRESSION_H
#define WARPSCHOOL_SIM_ISA_EXPRESSION_H

#include "sim/isa/number.h"

#define ENCODING(Type, Bits, decode, encode)     \
    typedef Bits Bits_##Type;                    \
    ALWAYS_INLINE Type decode_##Type(Bits bits)  \
    {                                            \
        return decode(bits);                     \
    }                                            \
    ALWAYS_INLINE Bits encode_##Type(Type value) \
    {                                            \
        return encode(value);                    \
    }
ENCODING(u8, u32, (u8), (u32))
ENCODING(s8, u32, (s8), (u32))
ENCODING(u16, u32, (u16), (u32))
ENCODING(s16, u32, (s16), (u32))
ENCODING(u32, u32, (u32), (u32))
ENCODING(s32, u32, (s32), (u32))
ENCODING(u64, u64, (u64), (u64))
ENCODING(s64, u64, (s64), (u64))
ENCODING(f32, u32, as_f32, bits32)
ENCODING(f64, u64, as_f64, bits64)

#define EXPRESSION(name, D, decode_sources, result, ...)                   \
    ALWAYS_INLINE Bits_##D name##_of(__VA_ARGS__, Mode mode G_GNUC_UNUSED) \
    {                                                                      \
        decode_sources;                                                    \
        return encode_##D((D)(result));                                    \
    }
#define TYPED_SOURCE(Type, name) const Type name = decode_##Type(name##_bits)

#define OP1(kind, name, D, A, result)                                \
    EXPRESSION(name, D, TYPED_SOURCE(A, a), result, Bits_##A a_bits) \
    IMPLEMENT(kind, name, D, 1, SOURCE(A, 0))
#define OP2(kind, name, D, A, B, result)                                     \
    EXPRESSION(name, D, TYPED_SOURCE(A, a);                                  \
               TYPED_SOURCE(B, b), result, Bits_##A a_bits, Bits_##B b_bits) \
    IMPLEMENT(kind, name, D, 2, SOURCE(A, 0), SOURCE(B, 1))
#define OP3(kind, name, D, A, B, C, result)                                                   \
    EXPRESSION(name, D, TYPED_SOURCE(A, a); TYPED_SOURCE(B, b);                               \
               TYPED_SOURCE(C, c), result, Bits_##A a_bits, Bits_##B b_bits, Bits_##C c_bits) \
    IMPLEMENT(kind, name, D, 3, SOURCE(A, 0), SOURCE(B, 1), SOURCE(C, 2))
#define OP4(kind, name, D, A, B, C, E, result)                                                \
    EXPRESSION(name, D, TYPED_SOURCE(A, a); TYPED_SOURCE(B, b); TYPED_SOURCE(C, c);           \
               TYPED_SOURCE(E, e), result, Bits_##A a_bits, Bits_##B b_bits, Bits_##C c_bits, \
               Bits_##E e_bits)                                                               \
    IMPLEMENT(kind, name, D, 4, SOURCE(A, 0), SOURCE(B, 1), SOURCE(C, 2), SOURCE(E, 3))

/* Where the result and every source have one type. */
#define UNARY(kind, name, Type, result) OP1(kind, name, Type, Type, result)
#define BINARY(kind, name, Type, result) OP2(kind, name, Type, Type, Type, result)
#define TERNARY(kind, name, Type, result) OP3(kind, name, Type, Type, Type, Type, result)

/* One source, split evenly among the results from its low end. An expression with several results
 * is given the number of one in place of the mode. */
#define UNPACK(name, Part, Whole, count)                 \
    ALWAYS_INLINE u32 name##_of(Whole whole, Mode part)  \
    {                                                    \
        return (Part)(whole >> part * 8 * sizeof(Part)); \
    }                                                    \
    IMPLEMENT_PARTS(name, Whole, count)

#endif
