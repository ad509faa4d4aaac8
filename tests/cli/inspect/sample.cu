/* Input for the tests of trace, report and --profile. With an argument, it also races. */
#include <stdlib.h>

__constant__ int steps[4] = {10, 20, 30, 40};

__global__ void columns(float *out, int scale)
{
    __shared__ float tile[32][32];
    int lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    int step = steps[lane % 4];
    tile[lane][0] = step * scale; /* </script><img src=x onerror=alert(1)> & café */
    __syncthreads();
    if (lane < 8)
        atomicAdd(out + 1024, 1.0f);
    out[32 * lane] = tile[31 - lane][0];
}

__global__ void shift(int *values)
{
    __shared__ int row[64];
    row[threadIdx.x] = 0;
    __syncthreads(); /* before */
    row[threadIdx.x] = threadIdx.x;
    values[threadIdx.x] = row[63 - threadIdx.x];
    __syncthreads(); /* after */
}

__global__ void scatter(int *table, int rounds)
{
    unsigned i = (blockIdx.y * gridDim.x + blockIdx.x) * 64 + threadIdx.y * 8 + threadIdx.x;
    for (int round = 0; round < rounds; round++)
        atomicAdd(&table[(i * i + round) % 2048], 1);
}

int main(int argc, char **)
{
    void *memory;
    cudaMalloc(&memory, 8192);
    cudaMemset(memory, 0, 8192);
    columns<<<1, 32>>>((float *)memory, 3);
    if (argc > 1)
        shift<<<1, 64>>>((int *)memory);
    const char *rounds = getenv("ROUNDS");
    scatter<<<dim3(10, 20), dim3(8, 8)>>>((int *)memory, rounds ? atoi(rounds) : 1);
    return cudaDeviceSynchronize();
}
