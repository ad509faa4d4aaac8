/* PTX's scalar types. This includes nothing, since compiled kernels see it too. */
#ifndef WARPSCHOOL_PTX_TYPES_H
#define WARPSCHOOL_PTX_TYPES_H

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

#endif
