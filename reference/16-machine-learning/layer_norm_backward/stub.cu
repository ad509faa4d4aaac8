// The backward pass of layer normalisation. The lesson is in README.md.

__global__ void input_gradients(const float *d_out, const float *in, const float *gain,
                                const float *means, const float *scales, float *d_in, int rows,
                                int cols)
{
    // TODO: two sums along the row, then its d_in.
}

__global__ void weight_gradients(const float *d_out, const float *in, const float *means,
                                 const float *scales, float *d_gain, float *d_bias, int rows,
                                 int cols)
{
    // TODO: two sums down a part of a column, added to d_gain and d_bias.
}

extern "C" void layer_norm_backward(const float *d_out, const float *in, const float *gain,
                                    const float *means, const float *scales, float *d_in,
                                    float *d_gain, float *d_bias, int rows, int cols)
{
    // TODO: launch both.
}
