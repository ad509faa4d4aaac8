#include "judge/suite.h"
#include "oracle.c"

/* The long rows are evenly spread, from the last one back. The others have up to `short` values. */
static int lay_out(int *starts, int rows)
{
    int long_rows = case_size("long"), spacing = long_rows ? rows / long_rows : 1;
    starts[0] = 0;
    for (int row = 0; row < rows; row++) {
        int from_end = rows - 1 - row;
        bool is_long = from_end % spacing == 0 && from_end / spacing < long_rows;
        int shortest = case_has("full") && row % 2 ? case_size("short") : 0;
        starts[row + 1] = starts[row] + (is_long ? case_size("length")
                                                 : random_int(shortest, case_size("short")));
    }
    return starts[rows];
}

static void check_nesting(const int *values, int rows)
{
    at_most(counted(LAUNCHES), 1, "Launch one kernel from the host, and the rest from kernels.");
    at_most(counted(BUSIEST_WARP), 5000, "Give each long row to a child grid of many threads.");
    at_least(counted_in(CHILD_LOAD_BYTES, values),
             case_size("long") * case_size("length") * (double)sizeof(int) / 2,
             "Give each long row to a child grid, launched by the thread that finds it.");
    at_most(counted(CHILD_LAUNCHES), rows / 10.0,
            "A launch costs more than a short row does. Let a thread sum such a row itself.");
}

SUITE("rows=5 short=6 long=1 length=300", "rows=1 short=0 long=0", "rows=1 short=0 long=1 length=1",
      "rows=257 short=64 long=2 length=65", "rows=3 short=0 long=3 length=1025 negative",
      "rows=300 short=3 long=0", "rows=300 short=16 long=2 length=15000..17000 budget",
      LARGE("rows=100000 short=8 long=500 length=257"), LARGE("rows=8000 short=64 long=0 full"),
      LARGE("rows=2 short=0 long=1 length=2000000"))
{
    int rows = case_size("rows");
    int *starts = INPUT(int, "starts", rows + 1);
    int *values = INPUT(int, "values", lay_out(starts, rows));
    int *sums = OUTPUT(int, "sums", rows), *largest = OUTPUT(int, "largest", 1);
    if (case_has("negative"))
        fill_random(values, -1000, -1);

    nested_launch(values, starts, sums, largest, rows);
    CALL(values, starts, sums, largest, rows);

    if (case_has("budget"))
        check_nesting(values, rows);
}
