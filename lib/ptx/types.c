/* PTX's scalar types and state spaces. */
#include "ptx/parser.h"

typedef enum { OTHER, SIGNED, FLOAT } Family;

static const struct {
    const char *name;
    uint32_t bits;
    Family family;
} types[] = {
    [PTX_NO_TYPE] = {"", 0, OTHER},       [PTX_PRED] = {"pred", 1, OTHER},
    [PTX_B8] = {"b8", 8, OTHER},          [PTX_B16] = {"b16", 16, OTHER},
    [PTX_B32] = {"b32", 32, OTHER},       [PTX_B64] = {"b64", 64, OTHER},
    [PTX_B128] = {"b128", 128, OTHER},    [PTX_U8] = {"u8", 8, OTHER},
    [PTX_U16] = {"u16", 16, OTHER},       [PTX_U32] = {"u32", 32, OTHER},
    [PTX_U64] = {"u64", 64, OTHER},       [PTX_S8] = {"s8", 8, SIGNED},
    [PTX_S16] = {"s16", 16, SIGNED},      [PTX_S32] = {"s32", 32, SIGNED},
    [PTX_S64] = {"s64", 64, SIGNED},      [PTX_F16] = {"f16", 16, FLOAT},
    [PTX_F16X2] = {"f16x2", 32, FLOAT},   [PTX_BF16] = {"bf16", 16, FLOAT},
    [PTX_BF16X2] = {"bf16x2", 32, FLOAT}, [PTX_TF32] = {"tf32", 32, FLOAT},
    [PTX_F32] = {"f32", 32, FLOAT},       [PTX_F64] = {"f64", 64, FLOAT},
    [PTX_E4M3] = {"e4m3", 8, FLOAT},      [PTX_E5M2] = {"e5m2", 8, FLOAT},
    [PTX_E4M3X2] = {"e4m3x2", 16, FLOAT}, [PTX_E5M2X2] = {"e5m2x2", 16, FLOAT},
    [PTX_U16X2] = {"u16x2", 32, OTHER},   [PTX_S16X2] = {"s16x2", 32, SIGNED},
    [PTX_U4] = {"u4", 4, OTHER},          [PTX_S4] = {"s4", 4, SIGNED},
    [PTX_B1] = {"b1", 1, OTHER},
};

PtxType ptx_type_named(const char *name)
{
    for (size_t type = PTX_PRED; type < G_N_ELEMENTS(types); type++)
        if (g_str_equal(name, types[type].name))
            return (PtxType)type;
    return PTX_NO_TYPE;
}

const char *ptx_space_name(PtxSpace space)
{
    static const char *const names[] = {"generic",  "global", "shared",
                                        "constant", "local",  "parameter"};
    return names[space];
}

uint32_t ptx_type_bits(PtxType type)
{
    return types[type].bits;
}

bool ptx_type_is_signed(PtxType type)
{
    return types[type].family == SIGNED;
}

bool ptx_type_is_float(PtxType type)
{
    return types[type].family == FLOAT;
}
