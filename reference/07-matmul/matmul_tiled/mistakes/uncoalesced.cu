// x and y are swapped: uncoalesced, with 32-way conflicts.
// expect: technique

template <int T>
__global__ void mm(const float *__restrict__ A, const float *__restrict__ B, float *__restrict__ C,
                   size_t M, size_t N, size_t K)
{
    extern __shared__ float sm[];
    float *As = sm, *Bs = sm + T * T;
    const unsigned tr = threadIdx.x % T, tc = threadIdx.x / T;
    size_t r = blockIdx.x * T + tr, c = blockIdx.y * T + tc;
    float acc = 0;
    for (size_t p = 0; p < K; p += T) {
        As[tr * T + tc] = r < M && p + tc < K ? A[r * K + p + tc] : 0;
        Bs[tr * T + tc] = p + tr < K && c < N ? B[(p + tr) * N + c] : 0;
        __syncthreads();
#pragma unroll
        for (int i = 0; i < T; i++)
            acc += As[tr * T + i] * Bs[i * T + tc];
        __syncthreads();
    }
    if (r < M && c < N)
        C[r * N + c] = acc;
}

extern "C" void matmul_tiled(const float *a, const float *b, float *c, int m, int n, int k)
{
    mm<32><<<dim3((m + 31) / 32, (n + 31) / 32), 1024, 8192>>>(a, b, c, m, n, k);
}
