/* Input for the tests of the PTX reader: a little of everything that nvcc describes. */
#include <stdio.h>

struct __attribute__((packed)) Packed {
    char tag;
    int *pointer;
};

struct Pair {
    int first;
    double rest[2];
};

__device__ int table[4] = {1, 2, 3};
__device__ int *second = &table[1];
__device__ Packed packed = {1, table};
__managed__ int total;

static __device__ __forceinline__ float fetch(const float *from)
{
    return __ldg(from); /* the call of a toolkit function */
}

namespace demo
{
template <class T> __global__ void kernel(T *out, int n)
{
    __shared__ T tile[8];
    float grid[4][2] = {};
    Pair pair = {};
    char letters[5] = {};
    int lane;
    asm volatile("{ .reg .u32 t; mov.u32 t, %%laneid; add.u32 %0, t, 1; }" : "=r"(lane));
    grid[lane][0] = pair.rest[lane] = letters[lane] = 1;
    tile[lane] = grid[n][1] + pair.rest[n] + letters[n];
    out[lane] = tile[n] + fetch(out); /* the call of fetch */
    printf("%d\n", *second + packed.tag + total);
}

template __global__ void kernel<float>(float *, int);
} // namespace demo
