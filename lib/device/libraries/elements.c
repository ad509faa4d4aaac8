#include "device/libraries/elements.h"

#include "sim/isa/number.h"

#include <library_types.h>

ElementType type_from_cuda(int data_type)
{
    static const ElementType types[] = {
        [CUDA_R_16F] = TYPE_HALF,   [CUDA_R_16BF] = TYPE_BFLOAT, [CUDA_R_32F] = TYPE_FLOAT,
        [CUDA_R_64F] = TYPE_DOUBLE, [CUDA_C_32F] = TYPE_COMPLEX, [CUDA_C_64F] = TYPE_DOUBLE_COMPLEX,
        [CUDA_R_8I] = TYPE_INT8,    [CUDA_R_32I] = TYPE_INT32,
    };
    return (size_t)data_type < G_N_ELEMENTS(types) ? types[data_type] : NO_TYPE;
}

ElementType type_of_parts(ElementType type)
{
    return type == TYPE_COMPLEX ? TYPE_FLOAT : type == TYPE_DOUBLE_COMPLEX ? TYPE_DOUBLE : type;
}

static s64 nearest_integer(double number)
{
    return fabs(number) < 0x1p62 ? llrint(number) : 0;
}

/* Each real type, as it is stored, and how x goes from that to a double and back. */
#define REAL_TYPES(EACH)                                  \
    EACH(TYPE_HALF, u16, from_f16(x), to_f16((f32)x))     \
    EACH(TYPE_BFLOAT, u16, from_bf16(x), to_bf16((f32)x)) \
    EACH(TYPE_FLOAT, f32, x, x)                           \
    EACH(TYPE_DOUBLE, f64, x, x)                          \
    EACH(TYPE_INT8, s8, x, nearest_integer(x))            \
    EACH(TYPE_INT32, s32, x, nearest_integer(x))          \
    EACH(TYPE_UINT32, u32, x, nearest_integer(x))         \
    EACH(TYPE_INT64, s64, x, nearest_integer(x))

size_t type_size(ElementType type)
{
#define SIZE(name, Stored, loaded, stored) [name] = sizeof(Stored),
    static const size_t sizes[] = {REAL_TYPES(SIZE)};
    return type_parts(type) * sizes[type_of_parts(type)];
}

void elements_load(ElementType type, const void *bytes, double *numbers, size_t count)
{
#define LOAD(name, Stored, loaded, stored)                          \
    case name:                                                      \
        for (size_t i = 0; i < parts; i++) {                        \
            Stored x;                                               \
            memcpy(&x, (const u8 *)bytes + i * sizeof x, sizeof x); \
            numbers[i] = (double)(loaded);                          \
        }                                                           \
        break;
    size_t parts = count * type_parts(type);
    switch (type_of_parts(type)) {
        REAL_TYPES(LOAD)
    default:
        g_assert_not_reached();
    }
}

void elements_store(ElementType type, void *bytes, const double *numbers, size_t count)
{
#define STORE(name, Stored, loaded, stored)                   \
    case name:                                                \
        for (size_t i = 0; i < parts; i++) {                  \
            double x = numbers[i];                            \
            Stored y = (Stored)(stored);                      \
            memcpy((u8 *)bytes + i * sizeof y, &y, sizeof y); \
        }                                                     \
        break;
    size_t parts = count * type_parts(type);
    switch (type_of_parts(type)) {
        REAL_TYPES(STORE)
    default:
        g_assert_not_reached();
    }
}

/* A TF32 has ten of a float's 23 bits of fraction. */
static f32 to_tf32(f32 x)
{
    u32 bits = bits32(x);
    return isfinite(x) ? as_f32((bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffU) : x;
}

void numbers_round(ElementType type, double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        f32 x = (f32)numbers[i];
        numbers[i] = type == TYPE_HALF     ? from_f16(to_f16(x))
                     : type == TYPE_BFLOAT ? from_bf16(to_bf16(x))
                                           : to_tf32(x);
    }
}
