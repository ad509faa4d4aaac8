/* A sparse matrix times a vector. The sizes are rows, columns and the entries in every row. */
#include "reals.cuh"

static __global__ void work_out(int *starts, int *columns, const float *values, const float *x,
                                Expected *y, int rows, int cols, int length)
{
    FOR_EACH_INDEX (row, rows) {
        Sum sum;
        /* One column from each of `length` bands, so they rise and never repeat. */
        for (int i = 0, band = cols / length; i < length; i++) {
            size_t entry = row * length + i;
            columns[entry] = i * band + (int)(random_bits(entry, 3) % band);
            sum.add((double)values[entry] * x[columns[entry]]);
        }
        y[row] = expect(sum.value, sum.magnitude);
    }
    FOR_EACH_INDEX (row, rows + 1)
        starts[row] = (int)row * length;
}

static void prepare(Problem *problem, Data data)
{
    int rows = problem->size[0], cols = problem->size[1], length = problem->size[2];
    int *starts = (int *)case_alloc((rows + 1) * sizeof(int));
    int *columns = (int *)case_alloc(rows * length * sizeof(int));
    float *values = random_reals<float>(rows * length, 1, data),
          *x = random_reals<float>(cols, 2, data);
    Expected *y = expect_reals<float>(problem, rows);
    work_out<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(starts, columns, values, x, y, rows, cols, length);
    set_inputs(problem, starts, columns, values, x);
    problem->work = 8.0 * rows * length + 8.0 * rows + 4.0 * cols;
}

static void call(EntryPoint entry, const Problem *p)
{
    call_with(entry, p->input[0], p->input[1], p->input[2], p->input[3], p->output, p->size[0]);
}

static const Case cases[] = {
    {"10000 rows of 99", {10000, 10000, 99}, DATA_UNIFORM},
    {"100000 rows of 9", {100000, 100000, 9}, DATA_UNIFORM},
    {"999 rows of 1000", {999, 100000, 1000}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_MEMORY, cases, "cudaMemcpy", device_copy, prepare, call, check_reals<float>,
};
