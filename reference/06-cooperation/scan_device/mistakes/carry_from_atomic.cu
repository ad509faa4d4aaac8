// The carry is right only if blocks run in the order of their indices.
// expect: wrong-value

__device__ int running;

__global__ void reset()
{
    running = 0;
}

__global__ void k(const int *in, int *out, int n)
{
    __shared__ int s[1024], carry;
    int t = threadIdx.x, i = blockIdx.x * 1024 + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int d = 1; d < 1024; d *= 2) {
        int v = t >= d ? s[t - d] : 0;
        __syncthreads();
        s[t] += v;
        __syncthreads();
    }
    if (t == 0)
        carry = atomicAdd(&running, s[1023]);
    __syncthreads();
    if (i < n)
        out[i] = s[t] + carry;
}

extern "C" void scan_device(const int *in, int *out, int n)
{
    reset<<<1, 1>>>();
    k<<<(n + 1023) / 1024, 1024>>>(in, out, n);
}
