// Layer normalisation. The lesson is in README.md.

#define EPSILON 1e-5f

__global__ void normalize_rows(const float *in, const float *gain, const float *bias, float *out,
                               int rows, int cols)
{
    // TODO: the row's mean, then its variance, then its outputs.
}

extern "C" void layer_norm(const float *in, const float *gain, const float *bias, float *out,
                           int rows, int cols)
{
    // TODO: launch a warp, or a block, for each row.
}
