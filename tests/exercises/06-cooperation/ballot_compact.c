#include "judge/suite.h"
#include "oracle.c"

SUITE("rows=3 cols=45", "rows=1 cols=1", "rows=4 cols=32", "rows=5 cols=7",
      "rows=2 cols=70 none_and_all", "rows=9..14 cols=200..300 budget")
{
    int rows = case_size("rows"), cols = case_size("cols");
    int *in = INPUT(int, "in", rows, cols), *out = in_out(INPUT(int, "out", rows, cols));
    int *counts = OUTPUT(int, "counts", rows);

    fill_random(in, -20, 20);
    if (case_has("none_and_all"))
        for (int col = 0; col < cols; col++) {
            in[col] = -col;
            in[cols + col] = col + 1;
        }

    ballot_compact(in, out, counts, rows, cols);
    CALL(in, out, counts, rows, cols);

    /* About half of out is written. */
    if (case_has("budget"))
        must_feed(out, "vote.ballot", 0.3,
                  "Find each value's place by counting bits in the result of __ballot_sync.");
}
