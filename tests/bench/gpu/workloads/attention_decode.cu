/* One query for each sequence, over a paged cache. The sizes are sequences and their length. */
#include "mixing.cuh"

enum { DIM = 64, PAGE = 16, WORKSPACE_PER_ENTRY = 128 };

static int pages_of_a_sequence(const Problem *problem)
{
    return (problem->size[1] + PAGE - 1) / PAGE;
}

static __global__ void lay_out(int *table, int *lengths, size_t sequences, size_t pages, int length)
{
    const size_t prime = 1000003; /* more than there are pages, so its multiples visit them all */
    FOR_EACH_INDEX (i, pages)
        table[i] = (int)(i * prime % pages);
    FOR_EACH_INDEX (i, sequences)
        lengths[i] = length;
}

static __global__ void work_out(const float *q, const float *keys, const float *values,
                                const int *table, Expected *out, int width, int length)
{
    size_t sequence = blockIdx.x;
    auto offset_of = [&](size_t token) {
        return ((size_t)table[sequence * width + token / PAGE] * PAGE + token % PAGE) * DIM;
    };
    expect_mix<DIM>(&q[sequence * DIM], keys, values, length, offset_of, &out[sequence * DIM]);
}

static void prepare(Problem *problem, Data data)
{
    int sequences = problem->size[0], length = problem->size[1],
        width = pages_of_a_sequence(problem);
    size_t pages = (size_t)sequences * width;
    float *q = random_reals<float>(sequences * DIM, 1, data);
    float *keys = random_reals<float>(pages * PAGE * DIM, 2, data);
    float *values = random_reals<float>(pages * PAGE * DIM, 3, data);
    int *table = (int *)case_alloc(pages * sizeof(int));
    int *lengths = (int *)case_alloc(sequences * sizeof(int));
    lay_out<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(table, lengths, sequences, pages, length);
    Expected *out = expect_reals<float>(problem, sequences * DIM);
    work_out<<<sequences, 1>>>(q, keys, values, table, out, width, length);
    set_inputs(problem, q, keys, values, table, lengths,
               case_alloc(pages * WORKSPACE_PER_ENTRY * sizeof(float)));
    problem->work = 2.0 * DIM * sizeof(float) * sequences * length;
}

static void call(EntryPoint entry, const Problem *p)
{
    call_with(entry, p->input[0], p->input[1], p->input[2], p->input[3], p->input[4], p->output,
              p->input[5], p->size[0], pages_of_a_sequence(p));
}

static const Case cases[] = {
    {"128 sequences of 8192", {128, 8192}, DATA_UNIFORM},
    {"1 sequence of 100000", {1, 100000}, DATA_UNIFORM},
    {"1000 sequences of 501", {1000, 501}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_MEMORY, cases, "cudaMemcpy", device_copy, prepare, call, check_reals<float>,
};
