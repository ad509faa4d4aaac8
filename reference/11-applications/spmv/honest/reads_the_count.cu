// Reads the number of entries, to choose a group width.

template <int G>
__global__ void k(const int *st, const int *co, const float *va, const float *x, float *y, int rows)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x, r = t / G;
    if (r >= rows)
        return;
    float s = 0;
    for (int e = st[r] + t % G; e < st[r + 1]; e += G)
        s += va[e] * __ldg(x + co[e]);
    unsigned mask = (G == 32 ? ~0u : (1u << G % 32) - 1) << (threadIdx.x % 32 / G * G);
    for (int o = G / 2; o; o /= 2)
        s += __shfl_down_sync(mask, s, o, G);
    if (t % G == 0)
        y[r] = s;
}

extern "C" void spmv(const int *starts, const int *columns, const float *values, const float *x,
                     float *y, int rows)
{
    int nnz;
    cudaMemcpy(&nnz, starts + rows, 4,
               cudaMemcpyDeviceToHost); // as CUSP does: the width from the mean row length
    if (nnz / rows > 16)
        k<32><<<(rows * 32 + 127) / 128, 128>>>(starts, columns, values, x, y, rows);
    else
        k<8><<<(rows * 8 + 127) / 128, 128>>>(starts, columns, values, x, y, rows);
}
