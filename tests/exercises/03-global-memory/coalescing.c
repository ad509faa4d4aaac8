#include "basics.h"
#include "oracle.c"

SUITE("rows=20 cols=40", "rows=1 cols=1", "rows=1100 cols=3", "rows=2 cols=1100",
      "rows=33..70 cols=33..70", "rows=64..128/32 cols=160..256/32 budget")
{
    int rows = case_size("rows"), cols = case_size("cols");
    float *in = INPUT(float, "in", rows, cols), *bias = INPUT(float, "bias", cols);
    float *out = OUTPUT(float, "out", rows, cols);

    add_bias(in, bias, out, rows, cols);
    CALL(in, bias, out, rows, cols);

    if (case_has("budget")) {
        const char *advice = "Let threadIdx.x run along a row, so that it picks the column.";
        at_most(per_32(counted(GLOBAL_LOAD_SECTORS), rows * cols), 16, advice);
        at_most(per_32(counted(GLOBAL_STORE_SECTORS), rows * cols), 8, advice);
    }
}
