/* The row stays in registers, still packed, so it is read once, eight elements to a load. */
#include "../../11-applications/held_row.cuh"

#include <cuda_bf16.h>

struct RmsNorm {
    const __nv_bfloat16 *gain;
    __nv_bfloat16 *out;
    int cols;

    template <typename Row> __device__ void operator()(Row &row) const
    {
        float scale = rsqrtf(row.sum([](float x) { return x * x; }) / cols + 1e-5f);
        row.store(
            out, [=](float x, float g) { return x * scale * g; }, gain);
    }
};

extern "C" void rms_norm_bf16(const __nv_bfloat16 *in, const __nv_bfloat16 *gain,
                              __nv_bfloat16 *out, int rows, int cols)
{
    for_each_row(in, rows, cols, RmsNorm{gain, out, cols});
}
