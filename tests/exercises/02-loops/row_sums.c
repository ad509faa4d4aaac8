#include "basics.h"
#include "oracle.c"

SUITE("rows=40 cols=12", "rows=1 cols=1", "rows=5 cols=0", "rows=3 cols=1100", "rows=1100 cols=3",
      "rows=130..160 cols=300..340 budget")
{
    int rows = case_size("rows"), cols = case_size("cols");
    float *matrix = INPUT(float, "matrix", rows, cols), *sums = OUTPUT(float, "sums", rows);

    row_sums(matrix, sums, tolerances(sums), rows, cols);
    CALL(matrix, sums, rows, cols);

    if (case_has("budget")) {
        const char *advice = "Keep the total in a local variable, and store it once.";
        spread_over_threads(rows, "rows", 16, "Give each row a thread of its own.");
        at_most(per(counted(GLOBAL_STORES), rows * cols, "element"), 0.25, advice);
        at_most(per(counted(GLOBAL_ATOMICS), rows * cols, "element"), 0.25, advice);
    }
}
