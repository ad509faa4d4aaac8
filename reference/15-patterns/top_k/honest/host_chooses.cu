// Digits of four bits, chosen by the host, and ties that compete for the last places.

__device__ unsigned ordered(float x)
{
    int bits = __float_as_int(x);
    return bits ^ (bits >> 31 | 0x80000000);
}

struct State {
    int bins[16];
    int above, ties;
};

__global__ void count(const float *in, int n, State *state, unsigned prefix, int shift)
{
    __shared__ int bins[16];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    if (t < 16)
        bins[t] = 0;
    __syncthreads();
    if (i < n && (ordered(in[i]) ^ prefix) >> shift < 16)
        atomicAdd(&bins[ordered(in[i]) >> shift & 15], 1);
    __syncthreads();
    if (t < 16)
        atomicAdd(&state->bins[t], bins[t]);
}

__global__ void keep(const float *in, int n, float *out, int k, State *state, unsigned kth,
                     int ties)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && ordered(in[i]) > kth) {
        out[atomicAdd(&state->above, 1)] = in[i];
    } else if (i < n && ordered(in[i]) == kth) {
        int place = atomicAdd(&state->ties, 1);
        if (place < ties)
            out[k - 1 - place] = in[i];
    }
}

extern "C" void top_k(const float *in, int n, float *out, int k)
{
    State *state, seen;
    cudaMalloc(&state, sizeof *state);
    unsigned prefix = 0;
    int wanted = k, blocks = (n + 511) / 512;
    for (int shift = 28; shift >= 0; shift -= 4) {
        cudaMemset(state, 0, sizeof *state);
        count<<<blocks, 512>>>(in, n, state, prefix, shift);
        cudaMemcpy(&seen, state, sizeof seen, cudaMemcpyDeviceToHost);
        unsigned digit = 15;
        for (; digit > 0 && seen.bins[digit] < wanted; digit--)
            wanted -= seen.bins[digit];
        prefix |= digit << shift;
    }
    keep<<<blocks, 512>>>(in, n, out, k, state, prefix, wanted);
    cudaFree(state);
}
