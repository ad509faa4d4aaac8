#include "basics.h"
#include "oracle.c"

SUITE("n=2500", "n=1", "n=31", "n=1024", "n=1025", "n=16385..17000", "n=70000 budget")
{
    int n = case_size("n");
    int *in = INPUT(int, "in", n), *out = OUTPUT(int, "out", n);

    scan_device(in, out, n);
    CALL(in, out, n);

    if (case_has("budget")) {
        const char *share_out = "Give each tile of the array a block of its own.";
        Measure traffic = counted(GLOBAL_LOAD_BYTES);
        traffic.value += counted(GLOBAL_STORE_BYTES).value;
        traffic.what = "bytes of global loads and stores";
        at_most(per(traffic, n, "element"), 28,
                "Scan each tile within its block, and pass only the totals between launches.");
        at_least(counted(GRID_BLOCKS), 2, share_out);
        spread_over_threads(n, "elements", 512, share_out);
    }
}
