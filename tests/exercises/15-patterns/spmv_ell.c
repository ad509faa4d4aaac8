#include "basics.h"
#include "oracle.c"

/* The first row is full and the second empty. A sampled matrix has no padding. */
static void fill_ell(int *columns, float *values, int rows, int width)
{
    for (size_t at = 0; at < period(columns); at++)
        columns[at] = case_is_sampled() ? (int)(at % rows) : random_int(0, rows - 1);
    for (int row = 1; row < rows && !case_is_sampled(); row++) {
        for (int slot = row == 1 ? 0 : random_int(width / 2, width); slot < width; slot++) {
            columns[slot * rows + row] = -1;
            values[slot * rows + row] = NAN;
        }
    }
}

/* One in eight belongs to the first row. Each adds to the error that its row is allowed. */
static void fill_extras(Entry *extras, int count, int rows, int width, double *allowed)
{
    for (int i = 0; i < count; i++) {
        int row = random_int(0, 7) ? random_int(0, rows - 1) : 0;
        extras[i] = (Entry){row, random_int(0, rows - 1), (float)random_real(-1, 1)};
        allowed[row]++;
    }
    for (int row = 0; row < rows; row++)
        allowed[row] = sum_tolerance(allowed[row] + width, allowed[row] + width);
}

SUITE("rows=40 width=3 extras=50", "rows=1 width=1 extras=0", "rows=257..400 width=32 extras=0",
      "rows=33 width=2 extras=1100", "rows=2000 width=8 extras=1500 budget",
      LARGE("rows=300001 width=2 extras=400001"), SAMPLED("rows=10000000 width=32 extras=0"))
{
    int rows = case_size("rows"), width = case_size("width"), count = case_size("extras");
    int *columns = INPUT(int, "columns", width, rows);
    float *values = INPUT(float, "values", width, rows);
    Entry *extras = INPUT(Entry, "extras", count);
    float *x = INPUT(float, "x", rows), *y = OUTPUT(float, "y", rows);

    Product product = {columns, values, x, rows, width};
    fill_ell(columns, values, rows, width);
    if (case_is_sampled()) {
        for (size_t i = 0; i < period(extras); i++) /* for the benchmark: they add nothing */
            extras[i] = (Entry){random_int(0, rows - 1), random_int(0, rows - 1), 0};
        expect_each(y, ell_row, &product);
        within(y, sum_tolerance(width, width), 0);
    } else {
        fill_extras(extras, count, rows, width, tolerances(y));
        spmv_ell(&product, extras, count, y);
    }
    CALL(columns, values, rows, width, extras, count, x, y);

    if (case_has("budget")) {
        const char *by_rows = "Give each row a thread, which adds up its slots in a register.";
        const char *by_entries = "Give each extra a thread, in a launch of their own.";
        at_most(per(counted_in(GLOBAL_LOAD_SECTORS, values), rows * width, "slot"), 0.25, by_rows);
        at_most(per(counted_in(GLOBAL_LOAD_SECTORS, columns), rows * width, "slot"), 0.25, by_rows);
        at_most(per(counted(GLOBAL_ATOMICS), count, "extra"), 2, by_rows);
        at_most(per(counted_in(GLOBAL_LOAD_BYTES, extras), count, "extra"), 2 * sizeof(Entry),
                by_entries);
        spread_over_threads(rows * width + count, "entries", 64,
                            "Give each row a thread, and then each extra.");
    }
}
