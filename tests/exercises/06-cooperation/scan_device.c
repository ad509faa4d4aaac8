#include "scanning.h"

SUITE("n=2500", "n=1", "n=31", "n=1024", "n=1025..3000 extreme", "n=16385..17000", "n=70000 budget",
      LARGE("n=16781313"), SAMPLED(LONGEST))
{
    int n = case_size("n");
    int *in = INPUT(int, "in", n), *out = OUTPUT(int, "out", n);
    call_scan(in, out, n);

    if (case_has("budget")) {
        Measure traffic = counted(GLOBAL_LOAD_BYTES);
        traffic.value += counted(GLOBAL_STORE_BYTES).value;
        traffic.what = "bytes of global loads and stores";
        at_most(per(traffic, n, "element"), 28,
                "Scan each tile within its block, and pass only the totals between launches.");
        spread_over_tiles(n);
    }
}
