// Many small cases in one program, so that nvcc runs once: the argument names the case to run.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 1 << 16, DYNAMIC_BYTES = 512 };

// in holds 0, 1, 2...; zeros is cleared; fresh has never been written.
struct Arrays {
    int *in, *zeros, *fresh;
};

struct Case {
    const char *name;
    void (*kernel)(Arrays);
    int blocks, threads;
    long long sum; // of zeros, afterwards
};

// Long enough to be shared among host threads, so that each case meets what a launch leaves behind.
__global__ void rewrite(Arrays a, int nothing)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int round = 0; round <= nothing; round++) {
        a.in[i] += nothing;
        a.zeros[i] += nothing;
    }
}

static int run_case(const Case *cases, size_t count, const char *name)
{
    static int host[WORDS];
    Arrays arrays;
    for (int i = 0; i < WORDS; i++)
        host[i] = i;
    cudaMalloc(&arrays.in, sizeof host);
    cudaMalloc(&arrays.zeros, sizeof host);
    cudaMalloc(&arrays.fresh, sizeof host);
    cudaMemcpy(arrays.in, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemset(arrays.zeros, 0, sizeof host);
    rewrite<<<WORDS / 256, 256>>>(arrays, 0);
    for (const Case *c = cases; c < cases + count; c++) {
        if (strcmp(c->name, name) != 0)
            continue;
        c->kernel<<<c->blocks, c->threads, DYNAMIC_BYTES>>>(arrays);
        if (cudaMemcpy(host, arrays.fresh, sizeof host, cudaMemcpyDeviceToHost) ||
            cudaMemcpy(host, arrays.zeros, sizeof host, cudaMemcpyDeviceToHost))
            return 1;
        long long sum = 0;
        for (int i = 0; i < WORDS; i++)
            sum += host[i];
        printf("%s: %lld, expected %lld\n", name, sum, c->sum);
        return sum != c->sum;
    }
    return 2;
}

#define KERNEL(name) __global__ void name(Arrays a)
#define CASE(name, blocks, threads, sum)  \
    {                                     \
#name, name, blocks, threads, sum \
    }
#define MAIN(...)                                                                      \
    int main(int argc, char **argv)                                                    \
    {                                                                                  \
        const Case cases[] = {__VA_ARGS__};                                            \
        return argc == 2 ? run_case(cases, sizeof cases / sizeof *cases, argv[1]) : 2; \
    }
#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define FULL 0xffffffffu
