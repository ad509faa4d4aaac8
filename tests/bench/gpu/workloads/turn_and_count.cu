/* A quarter turn of an image, and a histogram of it. The output is the image and then the counts.
 */
#include "each_element.cuh"

enum { BANDS = 16, BAND_WIDTH = 256 };

struct TurnedAndCounted {
    const int *image, *counts;
    size_t rows, cols;

    __device__ double operator()(size_t i) const
    {
        return i < rows * cols ? image[i % rows * cols + cols - 1 - i / rows]
                               : counts[i - rows * cols];
    }
};

static __global__ void draw_and_count(int *image, int *counts, size_t pixels)
{
    FOR_EACH_INDEX (i, pixels) {
        image[i] = (int)(random_bits(i, 1) % (BANDS * BAND_WIDTH));
        atomicAdd(&counts[image[i] / BAND_WIDTH], 1);
    }
}

static void prepare(Problem *problem, Data)
{
    size_t pixels = (size_t)problem->size[0] * problem->size[1];
    problem->input[0] = case_alloc(pixels * sizeof(int));
    problem->expected = case_alloc(BANDS * sizeof(int));
    REQUIRE(cudaMemset(problem->expected, 0, BANDS * sizeof(int)));
    draw_and_count<<<SWEEP_BLOCKS, SWEEP_THREADS>>>((int *)problem->input[0],
                                                    (int *)problem->expected, pixels);
    problem->output_bytes = (pixels + BANDS) * sizeof(int);
    problem->work = 2.0 * (double)(pixels * sizeof(int));
}

static void call(EntryPoint entry, const Problem *problem)
{
    int rows = problem->size[0], cols = problem->size[1], *turned = (int *)problem->output;
    ((void (*)(const int *, int *, int *, int, int))entry)((const int *)problem->input[0], turned,
                                                           turned + rows * cols, rows, cols);
}

static void check(const Problem *problem, Tally *tally)
{
    TurnedAndCounted expected = {(const int *)problem->input[0], (const int *)problem->expected,
                                 (size_t)problem->size[0], (size_t)problem->size[1]};
    check_each<int>(problem, expected, 0, 0, tally);
}

static const Case cases[] = {
    {"4096 x 4096", {4096, 4096}, DATA_UNIFORM},
    {},
};

const Workload workload = {LIMIT_MEMORY, cases, "cudaMemcpy", device_copy, prepare, call, check};
