// Softmax. The lesson is in README.md.

__global__ void softmax_rows(const float *in, float *out, int rows, int cols)
{
    // TODO: the row's maximum, then its sum of exponentials, then its outputs.
}

extern "C" void softmax(const float *in, float *out, int rows, int cols)
{
    // TODO: launch a warp, or a block, for each row.
}
