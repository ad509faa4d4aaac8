/* What the matrix products share: inputs, and a check of every element against a product in double.
 *
 * An element's error is measured against the sum of the magnitudes of its terms. Unlike a norm of
 * the whole matrix, that gives small elements the same weight as large ones. */
#ifndef WARPSCHOOL_MATMUL_CUH
#define WARPSCHOOL_MATMUL_CUH

#include "blas.cuh"

#include <cuda_fp16.h>

typedef struct {
    double value;
    double magnitude;
} Exact;

template <typename In>
__global__ void exact_product(const In *a, const In *b, Exact *c, size_t m, size_t n, size_t k)
{
    FOR_EACH_INDEX (i, m * n) {
        size_t row = i / n, col = i % n;
        Exact sum = {0, 0};
        for (size_t j = 0; j < k; j++) {
            double term = (double)(float)a[row * k + j] * (float)b[j * n + col];
            sum.value += term;
            sum.magnitude += fabs(term);
        }
        c[i] = sum;
    }
}

template <typename Out>
__global__ void compare_product(const Out *c, const Exact *exact, size_t count,
                                double sum_tolerance, Tally *tally)
{
    const double output_rounding = sizeof(Out) == sizeof(half) ? 0x1p-10 : 0;
    double squares = 0;
    FOR_EACH_INDEX (i, count) {
        double error = fabs((float)c[i] - exact[i].value);
        if (!(error <= sum_tolerance * exact[i].magnitude + output_rounding * fabs(exact[i].value)))
            atomicAdd(&tally->wrong, 1);
        squares += error / exact[i].magnitude * (error / exact[i].magnitude);
    }
    atomicAdd(&tally->mean_square_error, squares / (double)count);
}

template <typename In, typename Out> void prepare_matmul(Problem *problem, Data data)
{
    size_t m = problem->size[0], n = problem->size[1], k = problem->size[2];
    In *a = random_reals<In>(m * k, 1, data);
    In *b = random_reals<In>(k * n, 2, data);
    Exact *exact = (Exact *)case_alloc(m * n * sizeof(Exact));
    exact_product<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(a, b, exact, m, n, k);

    problem->input[0] = a;
    problem->input[1] = b;
    problem->expected = exact;
    problem->output_bytes = m * n * sizeof(Out);
    problem->work = 2.0 * (double)(m * n * k);
}

template <typename In, typename Out> void call_matmul(EntryPoint entry, const Problem *problem)
{
    ((void (*)(const In *, const In *, Out *, int, int, int))entry)(
        (const In *)problem->input[0], (const In *)problem->input[1], (Out *)problem->output,
        problem->size[0], problem->size[1], problem->size[2]);
}

/* The sum must be right to BITS bits. 16 is far fewer than any honest order of summation keeps, and
 * more than a product of inputs cut to tf32 does. */
template <typename Out, int BITS = 16> void check_matmul(const Problem *problem, Tally *tally)
{
    compare_product<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(
        (const Out *)problem->output, (const Exact *)problem->expected,
        problem->output_bytes / sizeof(Out), 1.0 / (1 << BITS), tally);
}

#endif
