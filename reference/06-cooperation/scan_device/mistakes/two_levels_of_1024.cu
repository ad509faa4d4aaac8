// Two levels only: wrong for two million elements.
// expect: wrong-value

__global__ void scan_block(const int *in, int *out, int *totals, int n)
{
    __shared__ int s[1024];
    int t = threadIdx.x, i = blockIdx.x * 1024 + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int d = 1; d < 1024; d *= 2) {
        int v = t >= d ? s[t - d] : 0;
        __syncthreads();
        s[t] += v;
        __syncthreads();
    }
    if (i < n)
        out[i] = s[t];
    if (totals && t == 1023)
        totals[blockIdx.x] = s[t];
}

__global__ void add(int *out, const int *totals, int n)
{
    int i = blockIdx.x * 1024 + threadIdx.x;
    if (blockIdx.x && i < n)
        out[i] += totals[blockIdx.x - 1];
}

extern "C" void scan_device(const int *in, int *out, int n)
{
    int blocks = (n + 1023) / 1024, *totals;
    cudaMalloc(&totals, blocks * 4);
    scan_block<<<blocks, 1024>>>(in, out, totals, n);
    scan_block<<<1, 1024>>>(totals, totals, nullptr, blocks);
    add<<<blocks, 1024>>>(out, totals, n);
}
