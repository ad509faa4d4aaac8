// Nothing is repeated, but there are too few threads to keep a GPU busy.
// expect: technique: Most of the GPU is idle

#define TERMS 256
#define ROWS_PER_THREAD 60000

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
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col >= cols)
        return;

    float gain = gain_at(terms, (float)col / cols);
    int first = blockIdx.y * ROWS_PER_THREAD, end = min(first + ROWS_PER_THREAD, rows);
    for (int row = first; row < end; row++)
        out[row * cols + col] = in[row * cols + col] * gain;
}

extern "C" void coarsening(const float *in, const float *terms, float *out, int rows, int cols)
{
    dim3 grid((cols + 255) / 256, (rows + ROWS_PER_THREAD - 1) / ROWS_PER_THREAD);
    correct<<<grid, 256>>>(in, terms, out, rows, cols);
}
