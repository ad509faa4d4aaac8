// Right, but the threads move the data themselves.
// expect: technique: cp.async.bulk.tensor

__global__ void copy(const float *in, float *out, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = in[i];
}

extern "C" void tma_copy(const float *in, float *out, int rows, int cols)
{
    copy<<<(rows * cols + 255) / 256, 256>>>(in, out, rows * cols);
}
