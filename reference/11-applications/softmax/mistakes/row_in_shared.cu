// The row overruns shared memory at 4096 columns.
// expect: out-of-bounds

__global__ void k(const float *in, float *out, int cols)
{
    __shared__ float row[2048];
    in += blockIdx.x * cols;
    out += blockIdx.x * cols;
    for (int c = threadIdx.x; c < cols; c += 32)
        row[c] = in[c];
    __syncthreads();
    float m = -1e30f, s = 0;
    for (int c = 0; c < cols; c++)
        m = fmaxf(m, row[c]);
    for (int c = 0; c < cols; c++)
        s += expf(row[c] - m);
    for (int c = threadIdx.x; c < cols; c += 32)
        out[c] = expf(row[c] - m) / s;
}

extern "C" void softmax(const float *in, float *out, int rows, int cols)
{
    k<<<rows, 32>>>(in, out, cols);
}
