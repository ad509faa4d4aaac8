#include "../06-cooperation/scanning.h"

SUITE("n=9000", "n=1", "n=31", "n=4096", "n=16385..17000 extreme", "n=70000 budget",
      LARGE("n=2101249"), SAMPLED(LONGEST))
{
    int n = case_size("n");
    int *in = INPUT(int, "in", n), *out = OUTPUT(int, "out", n);
    call_scan(in, out, n);

    if (case_has("budget")) {
        const char *one_pass = "Keep the tile in the block while it waits for the sum before it.";
        at_most(counted(LAUNCHES), 2, one_pass);
        at_most(per(counted_in(GLOBAL_LOAD_BYTES, in), n, "element"), 5, one_pass);
        at_most(per(counted_in(GLOBAL_LOAD_BYTES, out), n, "element"), 1, one_pass);
        at_most(per(counted(GLOBAL_STORE_BYTES), n, "element"), 6, one_pass);
        spread_over_tiles(n);
    }
}
