/* What a workload tells the measuring program, and the tools that it is lent.
 *
 * The program is measure.cu linked with one file of workloads/. A workload makes inputs, calls an
 * entry point on them and checks the output. The vendor's library is wrapped in a function with the
 * exercise's own signature, so it is timed and checked exactly as the other contenders are. */
#ifndef WARPSCHOOL_MEASURE_CUH
#define WARPSCHOOL_MEASURE_CUH

#include <cuda_runtime.h>
#include <stddef.h>

/* The shape of the kernels that fill and check arrays, which use FOR_EACH_INDEX. */
enum { SWEEP_BLOCKS = 1024, SWEEP_THREADS = 256 };

#define FOR_EACH_INDEX(i, count)                                                \
    for (size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x; i < (count); \
         i += (size_t)gridDim.x * blockDim.x)

#define REQUIRE(call) require_success((call), #call)

typedef void (*EntryPoint)(void);

/* The part of the card that bounds a workload, which also sets the unit of its rate. */
typedef enum {
    LIMIT_MEMORY,
    LIMIT_FP32,
    LIMIT_TENSOR_FP16,
    LIMIT_TENSOR_FP8,
    LIMIT_THREE_TF32,
} Limit;

typedef enum {
    DATA_UNIFORM,
    DATA_WIDE,    /* floats whose exponents are uniform from -40 to 40 */
    DATA_SKEWED,  /* nine bytes in ten have one value */
    DATA_CONSTANT /* all bytes have one value */
} Data;

typedef struct {
    const char *label;
    int size[4];
    Data data;
} Case;

typedef struct {
    const int *size;
    void *input[6];
    void *output;
    size_t output_bytes;
    void *initial;  /* what the output starts as, where the work is done in place */
    void *expected; /* whatever the workload's check needs */
    double work;    /* bytes that must move, or floating-point operations */
} Problem;

/* What a check adds up, in device memory that starts as zeros. */
typedef struct {
    unsigned long long wrong;
    double mean_square_error; /* left at zero where results are exact */
} Tally;

typedef struct {
    Limit limit;
    const Case *cases; /* the main case first; ends with a null label */
    const char *vendor_name;
    EntryPoint vendor; /* null where the library is missing */
    void (*prepare)(Problem *problem, Data data);
    void (*call)(EntryPoint entry, const Problem *problem);
    void (*check)(const Problem *problem, Tally *tally);
} Workload;

extern const Workload workload;

/* As the vendor, for a job that memory bounds and no library does: a copy on the device that moves
 * as many bytes as the problem's work. It is timed like the others, and has no output to check. */
void device_copy(void);

void require_success(cudaError_t status, const char *call);

int device_attribute(cudaDeviceAttr attribute);

/* Device memory that lasts until the current case ends. */
void *case_alloc(size_t bytes);

template <typename... Arrays> void set_inputs(Problem *problem, Arrays *...arrays)
{
    void **input = problem->input;
    ((*input++ = arrays), ...);
}

/* The scalars must have exactly the types of the entry point's parameters. */
template <typename... Arguments> void call_with(EntryPoint entry, Arguments... arguments)
{
    ((void (*)(Arguments...))entry)(arguments...);
}

template <typename T>
__global__ void compare_exactly(const T *out, const T *expected, size_t count, Tally *tally)
{
    FOR_EACH_INDEX (i, count)
        if (!(out[i] == expected[i]))
            atomicAdd(&tally->wrong, 1);
}

/* A check for a problem whose `expected` is the right output. */
template <typename T> void check_exactly(const Problem *problem, Tally *tally)
{
    compare_exactly<<<SWEEP_BLOCKS, SWEEP_THREADS>>>((const T *)problem->output,
                                                     (const T *)problem->expected,
                                                     problem->output_bytes / sizeof(T), tally);
}

/* 32 well-mixed bits that depend only on the arguments. */
static inline __device__ unsigned random_bits(size_t index, unsigned seed)
{
    unsigned long long x = index + seed * 0x9e3779b97f4a7c15ULL;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
    return (unsigned)(x >> 32);
}

template <typename T> __global__ void fill_reals(T *values, size_t count, unsigned seed, Data data)
{
    FOR_EACH_INDEX (i, count) {
        float value = (float)(int)random_bits(i, seed) * 0x1p-31f;
        if (data == DATA_WIDE)
            value = ldexpf(value, (int)(random_bits(i, ~seed) % 81) - 40);
        values[i] = (T)value;
    }
}

/* An array of floats or halves, uniform between -1 and 1 unless `data` widens them. */
template <typename T> T *random_reals(size_t count, unsigned seed, Data data)
{
    T *values = (T *)case_alloc(count * sizeof(T));
    fill_reals<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(values, count, seed, data);
    return values;
}

#endif
