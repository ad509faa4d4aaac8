/* What the recorded kernels share. The same program runs on a GPU, to record, and on the simulator
 * with --time-only, to predict; it prints a name and microseconds for each case.
 *
 * A name is FAMILY/VARIANT. The variants of a family do the same job, so their order matters. */
#ifndef WARPSCHOOL_CORPUS_CUH
#define WARPSCHOOL_CORPUS_CUH

#include <cuda_runtime.h>
#include <initializer_list>
#include <stdio.h>

enum { K = 1 << 10, M = 1 << 20, FLOATS = 64 * M, WORDS = 16 * M };
enum : unsigned { ALL = 0xffffffff };

/* In device memory. Nothing writes the inputs, so every case sees the same data. */
extern const float *X, *Y;   /* FLOATS each, uniform in [-1, 1) */
extern const unsigned *BITS; /* WORDS, random */
extern float *Z;             /* FLOATS, for results */

/* A case's work is timed between two events, after a run that warms the caches. */
struct Work {
    void (*run)(const void *closure);
    const void *closure;
};
void time_work(const char *name, Work work);
bool is_wanted(const char *name);
void print_time(const char *name, double microseconds);

template <typename F> void time_case(const char *name, const F &body)
{
    time_work(name, Work{[](const void *closure) { (*(const F *)closure)(); }, &body});
}

const char *named(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define TIME(name, ...) time_case(name, [&] { __VA_ARGS__; })

/* CASES(x) { ... } is a function that main calls. */
struct Group {
    explicit Group(void (*cases)(void));
};
#define CASES(name)                          \
    static void name##_cases(void);          \
    static Group name##_group(name##_cases); \
    static void name##_cases(void)

/* A device copy of count values, each made by value(i), that lasts as long as the program. */
template <typename T, typename F> const T *device_array(size_t count, F value)
{
    T *host = new T[count], *device;
    for (size_t i = 0; i < count; i++)
        host[i] = value(i);
    cudaMalloc(&device, count * sizeof(T));
    cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice);
    delete[] host;
    return device;
}

static inline __host__ __device__ unsigned mix(unsigned x)
{
    x = (x ^ x >> 16) * 0x7feb352dU;
    x = (x ^ x >> 15) * 0x846ca68bU;
    return x ^ x >> 16;
}

static inline __device__ int thread_number(void)
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

static inline int blocks_for(int items, int per_block)
{
    return (items + per_block - 1) / per_block;
}

#endif
