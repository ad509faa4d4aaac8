/* The row stays in registers, so it is read once, and each exponential is taken once. */
#include "../held_row.cuh"

struct Softmax {
    float *out;

    template <typename Row> __device__ void operator()(Row &row) const
    {
        float largest = row.reduce([](float x) { return x; }, -INFINITY,
                                   [](float a, float b) { return fmaxf(a, b); });
        row.replace([=](float x) { return __expf(x - largest); });
        float share = 1.0f / row.sum([](float weight) { return weight; });
        row.store(out, [=](float weight) { return weight * share; });
    }
};

extern "C" void softmax(const float *in, float *out, int rows, int cols)
{
    for_each_row(in, rows, cols, Softmax{out});
}
