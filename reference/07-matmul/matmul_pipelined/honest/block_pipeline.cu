// Three stages with a block-scope cuda::pipeline.

#include <cooperative_groups.h>
#include <cuda/pipeline>

#pragma nv_diag_suppress static_var_with_dynamic_init

constexpr int T = 64, D = 16, S = 3;

__global__ void mm(const float *A, const float *B, float *C, int M, int N, int K)
{
    __shared__ float As[S][D][T + 1], Bs[S][D][T];
    int tx = threadIdx.x % 16, ty = threadIdx.x / 16, r0 = blockIdx.y * T, c0 = blockIdx.x * T,
        nt = (K + D - 1) / D;
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, S> st;
    auto pipe = cuda::make_pipeline(cooperative_groups::this_thread_block(), &st);
    auto fetch = [&](int t) {
        if (t >= nt)
            return;
        pipe.producer_acquire();
        for (int i = threadIdx.x; i < T * D; i += 256) {
            int r = i / D, d = i % D;
            float *p = &As[t % S][d][r];
            if (r0 + r < M && t * D + d < K)
                cuda::memcpy_async(p, A + (r0 + r) * K + t * D + d, cuda::aligned_size_t<4>(4),
                                   pipe);
            else
                *p = 0;
            d = i / T;
            r = i % T;
            p = &Bs[t % S][d][r];
            if (c0 + r < N && t * D + d < K)
                cuda::memcpy_async(p, B + (t * D + d) * N + c0 + r, cuda::aligned_size_t<4>(4),
                                   pipe);
            else
                *p = 0;
        }
        pipe.producer_commit();
    };
    float acc[4][4] = {};
    for (int t = 0; t < S - 1; t++)
        fetch(t);
    for (int t = 0; t < nt; t++) {
        pipe.consumer_wait();
        __syncthreads();
        fetch(t + S - 1);
        for (int d = 0; d < D; d++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    acc[i][j] += As[t % S][d][ty + 16 * i] * Bs[t % S][d][tx + 16 * j];
        pipe.consumer_release();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            int r = r0 + ty + 16 * i, c = c0 + tx + 16 * j;
            if (r < M && c < N)
                C[r * N + c] = acc[i][j];
        }
}

extern "C" void matmul_pipelined(const float *a, const float *b, float *c, int m, int n, int k)
{
    mm<<<dim3((n + T - 1) / T, (m + T - 1) / T), 256>>>(a, b, c, m, n, k);
}
