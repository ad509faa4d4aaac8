#include "basics.h"
#include "oracle.c"

SUITE("rows=1 cols=40", "rows=2 cols=1", "rows=5 cols=2", "rows=1 cols=128 descending",
      "rows=1 cols=33 descending", "rows=3..5 cols=97..127 budget")
{
    int rows = case_size("rows"), cols = case_size("cols");
    int *in = INPUT(int, "in", rows, cols), *out = OUTPUT(int, "out", rows, cols);
    if (case_has("descending")) /* needs every phase */
        for (int col = 1; col < cols; col++)
            in[col] = in[col - 1] - random_int(1, 9);

    sort_rows(in, out, rows, cols);
    CALL(in, out, rows, cols);

    if (case_has("budget")) {
        comes_from_shared_memory(out, "Sort the row in the __shared__ array.");
        spread_over_threads(rows * cols, "elements", 4,
                            "Keep a thread for each element, and order them with barriers.");
    }
}
