/* Rotary position embedding, in place. The sizes are tokens and heads. */
#include "reals.cuh"

enum { DIM = 64, PAIRS = DIM / 2, CONTEXT = 2048 };

static __global__ void work_out(const float *x, int *positions, Expected *out, size_t tokens,
                                size_t heads)
{
    FOR_EACH_INDEX (i, tokens * heads * PAIRS) {
        size_t first = i / PAIRS * DIM + i % PAIRS, position = i / PAIRS / heads % CONTEXT;
        double angle = position * pow(10000.0, -(double)(i % PAIRS) / PAIRS);
        double a = x[first], b = x[first + PAIRS];
        double scale = 1 + angle / 100; /* a float's error grows with the angle that it holds */
        out[first] = expect(a * cos(angle) - b * sin(angle), scale);
        out[first + PAIRS] = expect(a * sin(angle) + b * cos(angle), scale);
    }
    FOR_EACH_INDEX (token, tokens)
        positions[token] = (int)(token % CONTEXT);
}

static void prepare(Problem *problem, Data data)
{
    size_t tokens = problem->size[0], heads = problem->size[1], count = tokens * heads * DIM;
    float *x = random_reals<float>(count, 1, data);
    int *positions = (int *)case_alloc(tokens * sizeof(int));
    Expected *out = expect_reals<float>(problem, count);
    work_out<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(x, positions, out, tokens, heads);
    problem->initial = x;
    problem->input[0] = positions;
    problem->work = 2.0 * (double)problem->output_bytes;
}

static void call(EntryPoint entry, const Problem *p)
{
    call_with(entry, p->output, p->input[0], p->size[0], p->size[1]);
}

static const Case cases[] = {
    {"32768 tokens, 32 heads", {32768, 32}, DATA_UNIFORM},
    {"1024 tokens, 12 heads", {1024, 12}, DATA_UNIFORM},
    {"50021 tokens, 25 heads", {50021, 25}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_MEMORY, cases, "cudaMemcpy", device_copy, prepare, call, check_reals<float>,
};
