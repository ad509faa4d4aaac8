/* Adding up values by key, and looking keys up. The peer sorts the keys, and searches them. */
#include "array.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

enum { KEYS, VALUES, QUERIES, TABLE };
enum { SLOT_BYTES = 8 };

static size_t scratch_bytes;

static __global__ void search(const unsigned *keys, const int *values, int n,
                              const unsigned *queries, int *answers, size_t m)
{
    FOR_EACH_INDEX (j, m) {
        int sum = 0;
        const unsigned *key = thrust::lower_bound(thrust::seq, keys, keys + n, queries[j]);
        for (; key < keys + n && *key == queries[j]; key++)
            sum += values[key - keys];
        answers[j] = sum;
    }
}

/* The sorted pairs take the table's room: every case has as many slots as keys, or more. */
static void sort_and_search(const unsigned *keys, const int *values, int n, const unsigned *queries,
                            int *answers, int m, void *table, int)
{
    unsigned *sorted_keys = (unsigned *)table;
    int *sorted_values = (int *)table + n;
    REQUIRE(cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, keys, sorted_keys, values,
                                            sorted_values, n));
    search<<<m / SWEEP_THREADS + 1, SWEEP_THREADS>>>(sorted_keys, sorted_values, n, queries,
                                                     answers, m);
}

/* Drawn from as many even numbers as there are keys, so some repeat and some are missing. */
static __global__ void fill(unsigned *array, size_t count, unsigned choices, unsigned seed)
{
    FOR_EACH_INDEX (i, count)
        array[i] = random_bits(random_bits(i, seed) % choices, 1) << 1;
}

static __global__ void fill_values(int *values, size_t n)
{
    FOR_EACH_INDEX (i, n)
        values[i] = (int)(random_bits(i, 4) % 1000) + 1;
}

static void call(EntryPoint entry, const Problem *problem)
{
    void *const *input = problem->input;
    call_with(entry, (const unsigned *)input[KEYS], (const int *)input[VALUES], problem->size[0],
              (const unsigned *)input[QUERIES], (int *)problem->output, problem->size[1],
              input[TABLE], problem->size[2]);
}

static void prepare(Problem *problem, Data)
{
    int n = problem->size[0], m = problem->size[1];
    unsigned *keys = (unsigned *)case_alloc(n * sizeof(unsigned));
    unsigned *queries = (unsigned *)case_alloc(m * sizeof(unsigned));
    int *values = (int *)case_alloc(n * sizeof(int));
    fill<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(keys, n, n, 2);
    fill<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(queries, m, n, 3);
    fill_values<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(values, n);
    REQUIRE(cub::DeviceRadixSort::SortPairs(NULL, scratch_bytes, (const unsigned *)keys, keys,
                                            (const int *)values, values, n));
    scratch = case_alloc(scratch_bytes);

    set_inputs(problem, keys, values, queries, case_alloc((size_t)problem->size[2] * SLOT_BYTES));
    problem->output_bytes = m * sizeof(int);
    problem->output = problem->expected = case_alloc(problem->output_bytes);
    call((EntryPoint)sort_and_search, problem);
    problem->work = 2.0 * sizeof(int) * (n + m);
}

static const Case cases[] = {
    {"2^20 keys and queries", {1 << 20, 1 << 20, 1 << 21}, DATA_UNIFORM},
    {"2^25 keys and queries", {1 << 25, 1 << 25, 1 << 26}, DATA_UNIFORM},
    {"10^6 keys, 5 x 10^7 queries", {1000000, 50000000, 1 << 21}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_MEMORY, cases, "CUB sort, then search", (EntryPoint)sort_and_search,
    prepare,      call,  check_exactly<int>,
};
