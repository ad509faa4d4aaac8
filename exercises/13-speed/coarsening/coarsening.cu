// Give each thread more to do. The lesson is in README.md.

#define TERMS 256

// The polynomial with these coefficients, at x.
__device__ float gain_at(const float *terms, float x)
{
    float gain = 0;
    for (int k = TERMS - 1; k >= 0; k--)
        gain = gain * x + terms[k];
    return gain;
}

// TODO: this is right, but what does a thread work out that others work out too?
__global__ void correct(const float *in, const float *terms, float *out, int rows, int cols)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y;
    if (col < cols)
        out[row * cols + col] = in[row * cols + col] * gain_at(terms, (float)col / cols);
}

extern "C" void coarsening(const float *in, const float *terms, float *out, int rows, int cols)
{
    dim3 grid((cols + 255) / 256, rows);
    correct<<<grid, 256>>>(in, terms, out, rows, cols);
}
