/* A small product with a long inner dimension, then a bias and a ReLU. */
#include "blas.cuh"
#include "rows.cuh"

enum { WORKSPACE_MATRICES = 256 };

#ifdef HAVE_CUBLAS
static __global__ void add_bias_and_rectify(const float *bias, float *c, size_t m, size_t n)
{
    FOR_EACH_INDEX (i, m * n)
        c[i] = fmaxf(c[i] + bias[i % n], 0);
}

static void blas_layer(const float *a, const float *b, const float *bias, float *c, float *, int m,
                       int n, int k)
{
    blas_sgemm(a, b, c, m, n, k);
    int blocks = (m * n + SWEEP_THREADS - 1) / SWEEP_THREADS;
    add_bias_and_rectify<<<blocks, SWEEP_THREADS>>>(bias, c, m, n);
}
#endif

static __global__ void work_out(const float *a, const float *b, const float *bias, Expected *c,
                                size_t m, size_t n, size_t k)
{
    FOR_EACH_ROW (i, m * n) {
        size_t row = i / n, col = i % n;
        double sum =
            sum_over_row(k, [&](size_t j) { return (double)a[row * k + j] * b[j * n + col]; });
        /* The signs are random, so a sum is about the root of its count. */
        c[i] = expect(fmax(sum + bias[col], 0.0), sqrt((double)k));
    }
}

static void prepare(Problem *problem, Data data)
{
    size_t m = problem->size[0], n = problem->size[1], k = problem->size[2];
    float *a = random_reals<float>(m * k, 1, data), *b = random_reals<float>(k * n, 2, data);
    float *bias = random_reals<float>(n, 3, data);
    Expected *c = expect_reals<float>(problem, m * n);
    work_out<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(a, b, bias, c, m, n, k);
    set_inputs(problem, a, b, bias, case_alloc(WORKSPACE_MATRICES * problem->output_bytes));
    problem->work = 2.0 * (double)(m * n * k);
}

static void call(EntryPoint entry, const Problem *p)
{
    call_with(entry, p->input[0], p->input[1], p->input[2], p->output, p->input[3], p->size[0],
              p->size[1], p->size[2]);
}

static const Case cases[] = {
    {"64 x 64 x 262144", {64, 64, 262144}, DATA_UNIFORM},
    {"16 x 256 x 16384", {16, 256, 16384}, DATA_UNIFORM},
    {"101 x 75 x 100003", {101, 75, 100003}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_FP32, cases, "cublasSgemm, then ReLU", IF_CUBLAS(blas_layer),
    prepare,    call,  check_reals<float>,
};
