// Elements of one row share nothing: each needs a gain of its own.
// expect: technique: microseconds

#define TERMS 256

// The polynomial with these coefficients, at x.
__device__ float gain_at(const float *terms, float x)
{
    float gain = 0;
    for (int k = TERMS - 1; k >= 0; k--)
        gain = gain * x + terms[k];
    return gain;
}

__global__ void correct(const float *in, const float *terms, float *out, int rows, int cols)
{
    int row = blockIdx.x;
    for (int col = threadIdx.x; col < cols; col += blockDim.x)
        out[row * cols + col] = in[row * cols + col] * gain_at(terms, (float)col / cols);
}

extern "C" void coarsening(const float *in, const float *terms, float *out, int rows, int cols)
{
    correct<<<rows, 256>>>(in, terms, out, rows, cols);
}
