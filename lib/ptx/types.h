/* PTX's scalar types. This needs no GLib, since compiled kernels see it too. */
#ifndef WARPSCHOOL_PTX_TYPES_H
#define WARPSCHOOL_PTX_TYPES_H

#include <stdbool.h>
#include <stdint.h>

// clang-format off
typedef enum {
    PTX_NO_TYPE, PTX_PRED,
    PTX_B8, PTX_B16, PTX_B32, PTX_B64, PTX_B128,
    PTX_U8, PTX_U16, PTX_U32, PTX_U64,
    PTX_S8, PTX_S16, PTX_S32, PTX_S64,
    PTX_F16, PTX_F16X2, PTX_BF16, PTX_BF16X2, PTX_TF32, PTX_F32, PTX_F64,
    PTX_E4M3, PTX_E5M2, PTX_E4M3X2, PTX_E5M2X2, PTX_U16X2, PTX_S16X2, PTX_U4, PTX_S4, PTX_B1,
} PtxType;
// clang-format on

uint32_t ptx_type_bits(PtxType type); /* 1 for a predicate */
bool ptx_type_is_signed(PtxType type);
bool ptx_type_is_float(PtxType type);

#endif
