#include "oracle.c"
#include "whose_kernels.h"

#include <limits.h>

SUITE("rows=2 cols=300", "rows=1 cols=1", "rows=3 cols=33 lowest", "rows=1 cols=1100..1400 budget",
      LARGE("rows=5 cols=100000"), LARGE("rows=2000 cols=3"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    int *levels = INPUT(int, "levels", rows, cols), *highs = OUTPUT(int, "highs", rows, cols);

    /* A rising trend keeps records coming, and a flood now and then outlasts a tile. */
    for (int i = 0; i < rows * cols; i++) {
        int col = i % cols, flood = col % 9001 == 500 ? 3000 : 0;
        levels[i] = case_has("lowest") ? INT_MIN + random_int(0, col)
                                       : col - 700 + random_int(-20, 20) + flood;
    }
    cub_block(levels, highs, rows, cols);
    CALL(levels, highs, rows, cols);

    at_most(launches_by(true), 0, "Use CUB's block-wide parts, inside a kernel of your own.");
    if (case_has("budget"))
        must_feed(highs, "cub:scan *", 0.5, "Let cub::BlockScan do the scanning.");
}
