// cuda NAME [SECONDS [N]]: prints the kernel's best time in seconds, and its first launch's
// checksum.
#include "workloads.h"

#define KERNEL(name, A, B, C) __global__ void name(const A *a, const B *b, C *c, int n)
#define SHARED __shared__
#define BARRIER __syncthreads()
#define THREAD_X (int)threadIdx.x
#define THREAD_Y (int)threadIdx.y
#define BLOCK_X (int)blockIdx.x
#define BLOCK_Y (int)blockIdx.y
#define WIDTH (int)blockDim.x
#define HEIGHT (int)blockDim.y
#define BLOCKS (int)gridDim.x
#define ATOMIC_ADD atomicAdd
#define EXP expf
#define LOG logf
#define SIN sinf
#define SQRT sqrtf
#define RSQRT rsqrtf
typedef unsigned char uchar;
#include "tuned.inc"
#include "unseen.inc"

static Workload workload;
static void *arrays[3];

static void launch_and_wait(void)
{
    const void *kernel = NULL;
#define FIND(name_, ...)                    \
    if (strcmp(workload.name, #name_) == 0) \
        kernel = (const void *)name_;
    WORKLOADS(FIND)
    void *arguments[] = {&arrays[0], &arrays[1], &arrays[2], &workload.n};
    cudaLaunchKernel(kernel, dim3(workload.grid[0], workload.grid[1]),
                     dim3(workload.block[0], workload.block[1]), arguments);
    cudaDeviceSynchronize();
}

int main(int argc, char **argv)
{
    workload = workload_choose(argc, argv);
    void *data = NULL;
    for (int i = 0; i < 3; i++) {
        free(data);
        data = workload_data(&workload, i);
        cudaMalloc(&arrays[i], workload_bytes(&workload, i));
        cudaMemcpy(arrays[i], data, workload_bytes(&workload, i), cudaMemcpyHostToDevice);
    }
    double start = seconds_now();
    launch_and_wait();
    double first = seconds_now() - start;
    cudaMemcpy(data, arrays[2], workload_bytes(&workload, 2), cudaMemcpyDeviceToHost);
    printf("%.6f %.9g\n",
           first > workload.seconds ? first : best_seconds(&workload, launch_and_wait),
           workload_checksum(&workload, data));
    free(data);
    return cudaGetLastError() != cudaSuccess;
}
