/* What copying and transposing a matrix of floats share. */
#ifndef WARPSCHOOL_MATRIX_CUH
#define WARPSCHOOL_MATRIX_CUH

#include "../measure.cuh"

// clang-format off
#define MATRIX_CASES                                 \
    {"16384 x 16384", {16384, 16384}, DATA_UNIFORM}, \
    {"1024 x 1024", {1024, 1024}, DATA_UNIFORM},     \
    {"8192 x 8192", {8192, 8192}, DATA_UNIFORM}
// clang-format on

static void prepare_matrix(Problem *problem, Data data)
{
    size_t count = (size_t)problem->size[0] * problem->size[1];
    problem->input[0] = random_reals<float>(count, 1, data);
    problem->output_bytes = count * sizeof(float);
    problem->work = 2.0 * (double)problem->output_bytes;
}

static inline void call_on_matrix(EntryPoint entry, const Problem *problem)
{
    ((void (*)(const float *, float *, int, int))entry)((const float *)problem->input[0],
                                                        (float *)problem->output, problem->size[0],
                                                        problem->size[1]);
}

template <bool TRANSPOSED>
__global__ void compare(const float *in, const float *out, size_t rows, size_t cols, Tally *tally)
{
    FOR_EACH_INDEX (i, rows * cols)
        if (!(out[TRANSPOSED ? i % cols * rows + i / cols : i] == in[i]))
            atomicAdd(&tally->wrong, 1);
}

template <bool TRANSPOSED> void check_matrix(const Problem *problem, Tally *tally)
{
    compare<TRANSPOSED><<<SWEEP_BLOCKS, SWEEP_THREADS>>>((const float *)problem->input[0],
                                                         (const float *)problem->output,
                                                         problem->size[0], problem->size[1], tally);
}

#endif
