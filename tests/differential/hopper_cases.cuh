// Seeded data for the cases of Hopper's instructions. Each case prints a hash of its results, which
// must be a GPU's; with an argument a program prints them in full.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// After the libraries, whose names its macros would replace.
#include "../simulator/hopper.cuh"

enum { BYTES = 32 * 1024, WORDS = BYTES / 4 };

static unsigned host[WORDS], *in, *out;
static bool prints_all;

static unsigned long long state;

static void seed(const char *name)
{
    for (state = 0; *name; name++)
        state = state * 31 + *name;
}

static unsigned next_random(void)
{
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return state >> 32;
}

// Random words, with some bits forced so that the numbers in them are of one size.
static void fill(unsigned *array, unsigned keep = ~0u, unsigned set = 0)
{
    for (unsigned &word : host)
        word = (next_random() & keep) | set;
    cudaMemcpy(array, host, BYTES, cudaMemcpyHostToDevice);
}

__attribute__((format(printf, 2, 3))) static void print(int words, const char *format, ...)
{
    cudaError_t error = cudaMemcpy(host, out, BYTES, cudaMemcpyDeviceToHost);
    unsigned long long hash = 0;
    for (int i = 0; i < words; i++)
        hash = (hash ^ hash >> 31 ^ host[i]) * 0x9e3779b97f4a7c15ULL;
    va_list values;
    va_start(values, format);
    vprintf(format, values);
    va_end(values);
    printf(": %s %016llx\n", cudaGetErrorName(error), hash);
    for (int i = 0; prints_all && i < words; i++)
        printf(" %08x%s", host[i], i % 8 == 7 || i + 1 == words ? "\n" : "");
}

__device__ unsigned *stage(const unsigned *from)
{
    __shared__ __align__(1024) unsigned tile[WORDS];
    for (int i = threadIdx.x; i < WORDS / 4; i += blockDim.x)
        ((uint4 *)tile)[i] = ((const uint4 *)from)[i];
    fence_proxy();
    __syncthreads();
    return tile;
}

__device__ void unstage(unsigned *to, const unsigned *tile)
{
    __syncthreads();
    for (int i = threadIdx.x; i < WORDS / 4; i += blockDim.x)
        ((uint4 *)to)[i] = ((const uint4 *)tile)[i];
}

// For fill, the bits of each type of factor.
#define HALVES 0x8fff8fff, 0x30003000
#define BFLOATS 0x81ff81ff, 0x3e003e00
#define FLOATS 0x81ffffff, 0x3e000000
#define BYTE_FLOATS 0xbfbfbfbf, 0
#define INTEGERS ~0u, 0

inline uint64_t descriptor(int start, int leading, int stride, int swizzle, int base = 0)
{
    return start / 16 | leading / 16 << 16 | (uint64_t)(stride / 16) << 32 | (uint64_t)base << 49 |
           (uint64_t)swizzle << 62;
}

static void begin(int argc)
{
    prints_all = argc > 1;
    cudaMalloc(&in, BYTES);
    cudaMalloc(&out, BYTES);
}
