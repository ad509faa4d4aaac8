#include "summing.h"

SUITE("n=300", "n=1", "n=31", "n=1024", "n=1025..1100 reals", "n=20001..20003", "n=50000 budget",
      LARGE("n=16785409"), SAMPLED(LONGEST))
{
    int n = case_size("n");
    float *in = INPUT(float, "in", n), *out = OUTPUT(float, "out", 1);

    if (case_has("reals"))
        within(out, sum_tolerance(n, n), 0);
    else
        fill_with_quarters(in, n);
    *out = total_of(in, n);
    CALL(in, out, n);

    if (case_has("budget")) {
        Measure writes = counted(SHARED_STORES);
        writes.value += counted(SHARED_ATOMICS).value;
        must_feed(out, "shfl", 1, "Add across each warp with __shfl_down_sync.");
        at_most(per(writes, counted(GRID_THREADS).value, "thread"), 0.5,
                "Shuffle first, so that only one lane of each warp writes to shared memory.");
        at_most(per(counted(GLOBAL_ATOMICS), n / 16.0, "16 elements"), 1,
                "Let one thread add the whole block's sum to *out.");
        spread_over_threads(n, "elements", 512, "Launch more threads.");
        read_side_by_side(in, n);
    }
}
