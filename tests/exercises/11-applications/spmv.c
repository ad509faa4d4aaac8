#include "basics.h"
#include "oracle.c"

SUITE("rows=6 cols=50 shortest=0 longest=40", "rows=1 cols=1 length=1",
      "rows=130..200 cols=20 shortest=0 longest=3", "rows=5 cols=1200 shortest=300 longest=1000",
      "rows=64..80 cols=500 shortest=80 longest=120 budget",
      LARGE("rows=100000 cols=100000 shortest=0 longest=19"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    bool is_even = case_has("length"); /* as the benchmark's rows are */
    int shortest = case_size(is_even ? "length" : "shortest");
    int longest = case_size(is_even ? "length" : "longest");

    /* The second row is always the shortest, and the third the longest. */
    int *starts = INPUT(int, "starts", rows + 1);
    starts[0] = 0;
    for (int row = 0; row < rows; row++) {
        int length = row == 1 ? shortest : row == 2 ? longest : random_int(shortest, longest);
        starts[row + 1] = starts[row] + length;
    }

    int entries = starts[rows];
    int *columns = INPUT(int, "columns", entries);
    float *values = INPUT(float, "values", entries);
    float *x = INPUT(float, "x", cols), *y = OUTPUT(float, "y", rows);
    double *allowed = tolerances(y);
    for (int row = 0; row < rows; row++) {
        int length = starts[row + 1] - starts[row];
        /* One column from each of `length` bands, so they rise and never repeat. */
        for (int i = 0; i < length; i++)
            columns[starts[row] + i] = random_int(i * cols / length, (i + 1) * cols / length - 1);
        allowed[row] = sum_tolerance(length, length);
    }

    spmv(starts, columns, values, x, y, rows);
    CALL(starts, columns, values, x, y, rows);

    if (case_has("budget")) {
        const char *advice = "Give each row a warp, whose lanes read neighbouring entries.";
        at_most(per(counted_in(GLOBAL_LOAD_SECTORS, values), entries, "entry"), 0.5, advice);
        spread_over_threads(rows, "rows", 1, advice);
    }
}
