#include "basics.h"
#include "oracle.c"

#include <stdlib.h>
#include <string.h>

static Measure own_waits(void)
{
    size_t count;
    const Operation *log = operations(&count);
    Measure waits = {.what = "waits for the device"};
    for (const Operation *op = log; op < log + count; op++) {
        bool is_copy = op->kind == OP_COPY_TO_DEVICE || op->kind == OP_COPY_TO_HOST;
        bool is_given = op->file && strstr(op->file, "framework.cu");
        if ((op->kind == OP_SYNCHRONIZE || (is_copy && !op->is_async)) && !is_given)
            waits = (Measure){waits.value + 1, waits.what, op->file, op->line};
    }
    return waits;
}

SUITE("rows=5 cols=7 row_stride=1 col_stride=5", "rows=1 cols=1 row_stride=1 col_stride=1",
      "rows=0 cols=3 row_stride=3 col_stride=1", "rows=3 cols=0 row_stride=1 col_stride=1",
      "rows=9 cols=33 row_stride=0 col_stride=1", "rows=17 cols=16 row_stride=-16 col_stride=-1",
      "rows=30..50 cols=40..60 row_stride=130..150 col_stride=2 budget",
      LARGE("rows=1000000 cols=1 row_stride=2 col_stride=1"),
      LARGE("rows=1 cols=1000000 row_stride=1 col_stride=-1"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    int row_stride = case_size("row_stride"), col_stride = case_size("col_stride");
    int down = rows ? (rows - 1) * row_stride : 0, across = cols ? (cols - 1) * col_stride : 0;
    int count = abs(down) + abs(across) + 1;
    int first = (down < 0 ? -down : 0) + (across < 0 ? -across : 0);
    float *values = INPUT(float, "values", count), *storage = SCRATCH(float, "in", count);
    float *out = SCRATCH(float, "out", rows, cols), *result = OUTPUT(float, "out", rows, cols);
    float factor = (float)random_real(2, 9);

    call_from_python(values + first, rows, cols, row_stride, col_stride, factor, result);
    *RETURNS(int) = 0;
    CALL(values, storage, count, first, rows, cols, row_stride, col_stride, factor, out, result);

    at_most(own_waits(), 0, "Queue the kernel in the caller's stream, and return at once.");
    if (case_has("budget"))
        spread_beyond_a_warp();
}
