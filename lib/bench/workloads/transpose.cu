/* Transposing a matrix of floats. */
#include "blas.cuh"

#ifdef HAVE_CUBLAS
static void blas_transpose(const float *in, float *out, int rows, int cols)
{
    require_blas(cublasSgeam(blas(), CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &ONE, in, cols, &ZERO,
                             out, rows, out, rows));
}
#endif

static void prepare(Problem *problem, Data data)
{
    size_t count = (size_t)problem->size[0] * problem->size[1];
    problem->input[0] = random_reals<float>(count, 1, data);
    problem->output_bytes = count * sizeof(float);
    problem->work = 2.0 * (double)problem->output_bytes;
}

static void call(EntryPoint entry, const Problem *problem)
{
    ((void (*)(const float *, float *, int, int))entry)((const float *)problem->input[0],
                                                        (float *)problem->output, problem->size[0],
                                                        problem->size[1]);
}

static __global__ void compare(const float *in, const float *out, size_t rows, size_t cols,
                               Tally *tally)
{
    FOR_EACH_INDEX(i, rows * cols)
        if (!(out[i % cols * rows + i / cols] == in[i]))
            atomicAdd(&tally->wrong, 1);
}

static void check(const Problem *problem, Tally *tally)
{
    compare<<<SWEEP_BLOCKS, SWEEP_THREADS>>>((const float *)problem->input[0],
                                             (const float *)problem->output, problem->size[0],
                                             problem->size[1], tally);
}

static const Case cases[] = {
    {"16384 x 16384", {16384, 16384}, DATA_UNIFORM},
    {"1024 x 1024", {1024, 1024}, DATA_UNIFORM},
    {"8192 x 8192", {8192, 8192}, DATA_UNIFORM},
    {"9001 x 15003", {9001, 15003}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_MEMORY, cases, "cublasSgeam", IF_CUBLAS(blas_transpose), prepare, call, check,
};
