/* What the CUDA and the OpenCL program share: each kernel's launch and data, and how it is timed.
 */
#ifndef WARPSCHOOL_BENCH_WORKLOADS_H
#define WARPSCHOOL_BENCH_WORKLOADS_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef enum { BYTES, INTS, FLOATS, DOUBLES } Element;

/* X(kernel, the elements of a, b and c, the usual n, how many each has, grid x and y, block x and
 * y) */
// clang-format off
#define TUNED_WORKLOADS(X) \
    X(vector_add,            FLOATS, FLOATS,  FLOATS,  1 << 22, n,     n / 256, 1,      256, 1)  \
    X(saxpy_in_place,        FLOATS, FLOATS,  FLOATS,  1 << 22, n,     n / 2048, 1,     256, 1)  \
    X(stencil_5_point,       FLOATS, FLOATS,  FLOATS,  2000,    n * n, n / 16,  n / 16, 16,  16) \
    X(matmul_naive,          FLOATS, FLOATS,  FLOATS,  400,     n * n, n / 16,  n / 16, 16,  16) \
    X(matmul_tiled_int,      INTS,   INTS,    INTS,    384,     n * n, n / 16,  n / 16, 16,  16) \
    X(matmul_register_tiles, FLOATS, FLOATS,  FLOATS,  512,     n * n, n / 64,  n / 64, 256, 1)  \
    X(transpose_padded,      FLOATS, FLOATS,  FLOATS,  1984,    n * n, n / 32,  n / 32, 32,  8)  \
    X(mandelbrot,            FLOATS, FLOATS,  INTS,    768,     n * n, n / 16,  n / 16, 16,  16) \
    X(transcendental,        FLOATS, FLOATS,  FLOATS,  1 << 18, n,     n / 128, 1,      128, 1)  \
    X(reduce_tree,           FLOATS, FLOATS,  FLOATS,  1 << 21, n,     n / 256, 1,      256, 1)  \
    X(scan_doubling,         INTS,   INTS,    INTS,    1 << 20, n,     n / 256, 1,      256, 1)  \
    X(bitonic_sort,          INTS,   INTS,    INTS,    1 << 18, n,     n / 256, 1,      256, 1)  \
    X(odd_even_sort,         FLOATS, FLOATS,  FLOATS,  1 << 17, n,     n / 128, 1,      64,  1)  \
    X(count_primes,          INTS,   INTS,    INTS,    1 << 18, n,     n / 128, 1,      128, 1)  \
    X(gather_double,         INTS,   DOUBLES, DOUBLES, 1 << 21, n,     n / 256, 1,      256, 1)  \
    X(histogram_shared,      INTS,   INTS,    INTS,    1 << 22, n,     n / 8192, 1,     256, 1)
#define UNSEEN_WORKLOADS(X) \
    X(interpolate,           DOUBLES, DOUBLES, DOUBLES, 2500000, n,    n / 256 + 1, 1,  256, 1)  \
    X(threshold_bytes,       BYTES,  BYTES,   BYTES,   2048,    n * n, n / 32,  n / 32, 32,  32) \
    X(reverse_array,         INTS,   INTS,    INTS,    1 << 22, n,     n / 1024, 1,     1024, 1) \
    X(life,                  BYTES,  BYTES,   BYTES,   1200,    n * n, n / 16,  n / 16, 16,  16) \
    X(edges_clamped,         FLOATS, FLOATS,  FLOATS,  1280,    n * n, n / 32,  n / 16, 32,  16) \
    X(matmul_flat_double,    DOUBLES, DOUBLES, DOUBLES, 320,    n * n, n * n / 256, 1,  256, 1)  \
    X(matmul_row_strips,     FLOATS, FLOATS,  FLOATS,  384,     n * n, n / 32,  n / 32, 32,  8)  \
    X(softplus,              FLOATS, FLOATS,  FLOATS,  1 << 21, n,     n / 256, 1,      256, 1)  \
    X(potential_grid,        FLOATS, FLOATS,  FLOATS,  256,     n * n, n / 16,  n / 16, 16,  16) \
    X(newton_roots,          DOUBLES, DOUBLES, DOUBLES, 1 << 19, n,    n / 128, 1,      128, 1)  \
    X(collatz,               INTS,   INTS,    INTS,    1 << 17, n,     n / 256, 1,      256, 1)  \
    X(row_maxima,            FLOATS, FLOATS,  FLOATS,  1536,    n * n, n,       1,      256, 1)  \
    X(scan_two_buffers,      FLOATS, FLOATS,  FLOATS,  1 << 20, n,     n / 512, 1,      512, 1)  \
    X(merge_by_search,       INTS,   INTS,    INTS,    1 << 19, n,     n / 256, 1,      256, 1)  \
    X(embedding_rows,        INTS,   FLOATS,  FLOATS,  1 << 21, n,     n / 256, 1,      64,  4)  \
    X(count_bits,            INTS,   INTS,    INTS,    1 << 21, n,     256,     1,      256, 1)
// clang-format on
#define WORKLOADS(X) TUNED_WORKLOADS(X) UNSEEN_WORKLOADS(X)

typedef struct {
    const char *name;
    Element elements[3];
    int n;
    double seconds; /* to go on launching for */
    size_t count, grid[2], block[2];
} Workload;

static inline size_t workload_bytes(const Workload *workload, int array)
{
    Element element = workload->elements[array];
    return workload->count * (element == BYTES ? 1 : element == DOUBLES ? 8 : 4);
}

/* Arguments: NAME [SECONDS [N]]. With none, lists the names and exits. */
static inline Workload workload_choose(int argc, char **argv)
{
    long n = 0;
    double seconds = argc > 2 ? strtod(argv[2], NULL) : 1;
#define CHOOSE(kernel, a, b, c, usual, count, grid_x, grid_y, block_x, block_y)       \
    n = argc > 3 ? strtol(argv[3], NULL, 10) : (usual);                               \
    if (argc < 2) {                                                                   \
        puts(#kernel);                                                                \
    } else if (strcmp(argv[1], #kernel) == 0) {                                       \
        Workload chosen = {                                                           \
            #kernel,           {a, b, c},       (int)n,                               \
            seconds,           (size_t)(count), {(size_t)(grid_x), (size_t)(grid_y)}, \
            {block_x, block_y}};                                                      \
        return chosen;                                                                \
    }
    WORKLOADS(CHOOSE)
    exit(argc < 2 ? 0 : 2);
}

/* Integers below 1024, or fractions below 1. */
static inline void *workload_data(const Workload *workload, int array)
{
    void *data = malloc(workload_bytes(workload, array));
    uint64_t state = (uint64_t)array + 1;
    for (size_t i = 0; i < workload->count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        int value = (int)(state >> 54);
        if (workload->elements[array] == BYTES)
            ((uint8_t *)data)[i] = (uint8_t)value;
        else if (workload->elements[array] == INTS)
            ((int *)data)[i] = value;
        else if (workload->elements[array] == FLOATS)
            ((float *)data)[i] = (float)value / 1024;
        else
            ((double *)data)[i] = (double)value / 1024;
    }
    return data;
}

/* Weighted by place, so that it shows the order too. */
static inline double workload_checksum(const Workload *workload, const void *c)
{
    Element element = workload->elements[2];
    double sum = 0;
    for (size_t i = 0; i < workload->count; i++)
        sum += (double)(i % 7 + 1) * (element == BYTES    ? (double)((const uint8_t *)c)[i]
                                      : element == INTS   ? (double)((const int *)c)[i]
                                      : element == FLOATS ? (double)((const float *)c)[i]
                                                          : ((const double *)c)[i]);
    return sum;
}

static inline double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Both sides compile while they run, so the best of many launches is what counts. */
static inline double best_seconds(const Workload *workload, void (*launch_and_wait)(void))
{
    double start = seconds_now(), best = 1e9;
    do {
        double before = seconds_now();
        launch_and_wait();
        double taken = seconds_now() - before;
        best = taken < best ? taken : best;
    } while (seconds_now() - start < workload->seconds);
    return best;
}

#endif
