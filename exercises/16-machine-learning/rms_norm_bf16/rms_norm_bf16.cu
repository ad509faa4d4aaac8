// RMS normalisation in bfloat16. The lesson is in README.md.

#include <cuda_bf16.h>

#define EPSILON 1e-5f

__global__ void normalize_rows(const __nv_bfloat16 *in, const __nv_bfloat16 *gain,
                               __nv_bfloat16 *out, int rows, int cols)
{
    // TODO: sum the row's squares in floats, then scale each element and round it.
}

extern "C" void rms_norm_bf16(const __nv_bfloat16 *in, const __nv_bfloat16 *gain,
                              __nv_bfloat16 *out, int rows, int cols)
{
    // TODO: launch a warp, or a block, for each row.
}
