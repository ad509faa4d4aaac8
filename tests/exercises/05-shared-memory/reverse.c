#include "basics.h"
#include "oracle.c"

SUITE("rows=2 cols=70", "rows=3 cols=1", "rows=1 cols=2", "rows=40 cols=7", "rows=2 cols=1024",
      "rows=1 cols=1023", "rows=5..9 cols=300..900 budget")
{
    int rows = case_size("rows"), cols = case_size("cols");
    int *data = in_out(INPUT(int, "data", rows, cols));

    reverse(data, rows, cols);
    CALL(data, rows, cols);

    if (case_has("budget")) {
        comes_from_shared_memory(data, "Copy the row into a __shared__ array, and back from it.");
        spread_over_threads(rows * cols, "elements", 32, "Give each column a thread of its own.");
    }
}
