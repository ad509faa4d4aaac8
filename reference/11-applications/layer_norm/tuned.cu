/* The row stays in registers, so the three passes read memory once. */
#include "../held_row.cuh"

struct LayerNorm {
    const float *gain, *bias;
    float *out;
    int cols;

    template <typename Row> __device__ void operator()(Row &row) const
    {
        float mean = row.sum([](float x) { return x; }) / cols;
        row.replace([=](float x) { return x - mean; });
        float scale = rsqrtf(row.sum([](float x) { return x * x; }) / cols + 1e-5f);
        row.store(
            out, [=](float x, float g, float b) { return x * scale * g + b; }, gain, bias);
    }
};

extern "C" void layer_norm(const float *in, const float *gain, const float *bias, float *out,
                           int rows, int cols)
{
    for_each_row(in, rows, cols, LayerNorm{gain, bias, out, cols});
}
