/* A banded sparse matrix, in hybrid ELL and COO form, times a vector. */
#include "reals.cuh"

struct Entry {
    int row, column;
    float value;
};

enum { COLUMNS, VALUES, EXTRAS, X };
enum { DIAGONALS_APART = 100 };

/* As in the matrix of a mesh, each slot is a diagonal, which is padded where it leaves the matrix.
 */
static __global__ void fill_ell(int *columns, const float *values, const float *x, size_t rows,
                                size_t width, Expected *y)
{
    FOR_EACH_INDEX (row, rows) {
        y[row] = expect(0, 1);
        for (size_t slot = 0; slot < width; slot++) {
            size_t at = slot * rows + row, column = row + slot * DIAGONALS_APART;
            columns[at] = column < rows ? (int)column : -1;
            y[row].value += column < rows ? values[at] * x[column] : 0;
        }
    }
}

static __global__ void fill_extras(Entry *extras, size_t count, const float *x, int rows,
                                   Expected *y)
{
    FOR_EACH_INDEX (i, count) {
        Entry entry = {(int)(random_bits(i, 3) % rows), (int)(random_bits(i, 4) % rows), 0.5f};
        extras[i] = entry;
        atomicAdd(&y[entry.row].value, entry.value * x[entry.column]);
    }
}

static void prepare(Problem *problem, Data data)
{
    size_t rows = problem->size[0], width = problem->size[1], count = problem->size[2];
    int *columns = (int *)case_alloc(rows * width * sizeof(int));
    Entry *extras = (Entry *)case_alloc(count * sizeof(Entry));
    float *values = random_reals<float>(rows * width, 1, data);
    float *x = random_reals<float>(rows, 2, data);
    Expected *y = expect_reals<float>(problem, rows);
    fill_ell<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(columns, values, x, rows, width, y);
    fill_extras<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(extras, count, x, (int)rows, y);

    set_inputs(problem, columns, values, extras, x);
    problem->work = (double)(rows * width * (sizeof(int) + sizeof(float)) + count * sizeof(Entry) +
                             2 * problem->output_bytes);
}

static void call(EntryPoint entry, const Problem *problem)
{
    void *const *input = problem->input;
    call_with(entry, (const int *)input[COLUMNS], (const float *)input[VALUES], problem->size[0],
              problem->size[1], (const Entry *)input[EXTRAS], problem->size[2],
              (const float *)input[X], (float *)problem->output);
}

static const Case cases[] = {
    {"10^7 rows of 16, 10^5 extras", {10000000, 16, 100000}, DATA_UNIFORM},
    {"10^5 rows of 7, 10^3 extras", {100000, 7, 1000}, DATA_UNIFORM},
    {"5000011 rows of 27, 10^6 extras", {5000011, 27, 1000000}, DATA_UNIFORM},
    {},
};

const Workload workload = {LIMIT_MEMORY, cases, "device copy",     device_copy,
                           prepare,      call,  check_reals<float>};
