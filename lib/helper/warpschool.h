/* libwarpschool: what every small CUDA program needs around its kernels. Seeded data, comparisons
 * that NaN cannot pass, and a clock. warpschool_cuda.h adds error checks and a device timer. */
#ifndef WARPSCHOOL_H
#define WARPSCHOOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Seeded data. One seed gives the same values on every machine. Not for keeping secrets: the
 * values reveal their seed. */

typedef struct {
    uint64_t state;
} WsRandom;

/* Each name gives an unrelated stream from the same seed. */
WsRandom ws_random_new(uint64_t seed, const char *name);
uint64_t ws_random_bits(WsRandom *random);
/* Uniform in [low, high], both included. */
int32_t ws_random_int(WsRandom *random, int32_t low, int32_t high);
/* Uniform in [low, high). */
float ws_random_float(WsRandom *random, float low, float high);

void ws_fill_bytes(WsRandom *random, void *out, size_t size);
void ws_fill_ints(WsRandom *random, int32_t *out, size_t count, int32_t low, int32_t high);
void ws_fill_floats(WsRandom *random, float *out, size_t count, float low, float high);

/* Comparisons. */

/* An error of up to absolute + relative * |expected| is allowed. */
typedef struct {
    double absolute;
    double relative;
} WsTolerance;

typedef struct {
    size_t mismatches;
    size_t first; /* index of the first mismatch; the count if there is none */
} WsComparison;

/* NaN is close to nothing, and an infinity only to itself. */
bool ws_close(double got, double expected, WsTolerance tolerance);
WsComparison ws_compare_floats(const float *got, const double *expected, size_t count,
                               WsTolerance tolerance);
WsComparison ws_compare_exact(const void *got, const void *expected, size_t count,
                              size_t element_size);

/* The most that a float sum or dot product of `terms` terms can be out by, in any order of
 * summation, fused or not. `magnitude` is the sum of the terms' absolute values. */
double ws_sum_error_bound(size_t terms, double magnitude);

/* Seconds on a clock that never steps back; only differences mean anything. */
double ws_seconds(void);

/* Prints "file:line: error: what: why" and exits with a failure. */
__attribute__((noreturn)) void ws_fail(const char *file, int line, const char *what,
                                       const char *why);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
