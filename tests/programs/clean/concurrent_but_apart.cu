// Unordered work that never conflicts: interleaved elements, shared input, shared atomics, and a
// host that works on its own part of a managed array meanwhile.
#include "../check.h"

enum { N = 256 };

__global__ void fillAlternate(int *out, const int *in, int first, int *count)
{
    int i = 2 * threadIdx.x + first;
    out[i] = in[i] + first;
    atomicAdd(count, 1);
}

int main()
{
    int *in, *out, *count;
    cudaStream_t streams[2];
    CHECK(cudaMallocManaged(&in, N * sizeof(int)));
    CHECK(cudaMallocManaged(&out, 2 * N * sizeof(int)));
    CHECK(cudaMallocManaged(&count, sizeof(int)));
    for (int i = 0; i < N; i++)
        in[i] = 10 * i;
    CHECK(cudaMemset(count, 0, sizeof(int)));
    for (int s = 0; s < 2; s++) {
        CHECK(cudaStreamCreate(&streams[s]));
        fillAlternate<<<1, N / 2, 0, streams[s]>>>(out, in, s, count);
    }
    for (int i = 0; i < N; i++)
        out[N + i] = -in[i];
    CHECK(cudaStreamSynchronize(streams[0]));
    printf("%d %d\n", out[N - 2], out[2 * N - 1]);
    CHECK(cudaStreamSynchronize(streams[1]));
    printf("%d, %d threads\n", out[N - 1], *count);
    return 0;
}
