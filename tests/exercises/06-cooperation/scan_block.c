#include "judge/suite.h"
#include "oracle.c"

SUITE("rows=2 cols=45", "rows=1 cols=1", "rows=3 cols=8", "rows=2 cols=33", "rows=3 cols=513..1023",
      "rows=2 cols=1024 budget")
{
    int rows = case_size("rows"), cols = case_size("cols");
    int *in = INPUT(int, "in", rows, cols), *out = OUTPUT(int, "out", rows, cols);

    scan_block(in, out, rows, cols);
    CALL(in, out, rows, cols);

    if (case_has("budget"))
        at_most(counted(BUSIEST_WARP), 1500,
                "No thread should walk along the row. Double the distance at each step.");
}
