/* A stable sort of random keys by their lowest bits. */
#include "../measure.cuh"

#include <cub/device/device_radix_sort.cuh>

/* Allocated with the inputs, so that CUB is not timed allocating. */
static void *scratch;
static size_t scratch_bytes;

static void cub_sort(const unsigned *in, unsigned *out, int bits, int n)
{
    REQUIRE(cub::DeviceRadixSort::SortKeys(scratch, scratch_bytes, in, out, n, 0, bits));
}

static __global__ void fill(unsigned *keys, size_t n)
{
    FOR_EACH_INDEX (i, n)
        keys[i] = random_bits(i, 1);
}

static void prepare(Problem *problem, Data)
{
    int n = problem->size[0], bits = problem->size[1];
    problem->output_bytes = n * sizeof(unsigned);
    unsigned *in = (unsigned *)case_alloc(problem->output_bytes);
    unsigned *sorted = (unsigned *)case_alloc(problem->output_bytes);
    fill<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(in, n);

    scratch = NULL;
    cub_sort(in, sorted, bits, n); /* only says how much scratch it needs */
    scratch = case_alloc(scratch_bytes);
    cub_sort(in, sorted, bits, n);
    problem->input[0] = in;
    problem->expected = sorted;
    problem->work = 2.0 * (double)problem->output_bytes;
}

static void call(EntryPoint entry, const Problem *p)
{
    call_with(entry, p->input[0], p->output, p->size[1], p->size[0]);
}

/* Only the first is within the exercise's contract. */
static const Case cases[] = {
    {"65536 keys", {1 << 16, 32}, DATA_UNIFORM},
    {"2^20 keys", {1 << 20, 32}, DATA_UNIFORM},
    {"2^26 keys", {1 << 26, 32}, DATA_UNIFORM},
    {"10000019 keys, by 21 bits", {10000019, 21}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_MEMORY, cases, "cub::DeviceRadixSort",  (EntryPoint)cub_sort,
    prepare,      call,  check_exactly<unsigned>,
};
