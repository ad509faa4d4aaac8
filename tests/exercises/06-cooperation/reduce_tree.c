#include "summing.h"

SUITE("n=100", "n=1", "n=33", "n=300 signed", "n=512 tree", "n=1025..3000", "n=70000 grid",
      LARGE("n=16785409"), SAMPLED(LONGEST))
{
    int n = case_size("n");
    float *in = INPUT(float, "in", n), *total = OUTPUT(float, "total", 1);

    fill_with_quarters(in, n);

    *total = total_of(in, n);
    CALL(in, total, n);

    if (case_has("tree")) {
        const char *additions = "add.f32|add.f64";
        Measure lanes = executed(additions);
        lanes.what = "lanes at work";
        comes_from_shared_memory(total, "Join the threads' sums in a __shared__ array.");
        at_least(per(lanes, executed_by_warps(additions).value, "addition"), 4,
                 "Add in pairs, with half as many threads at each step, not in one thread's loop.");
    }
    if (case_has("grid")) {
        const char *spread = "Let many blocks each sum a share, then sum their sums.";
        at_least(counted(GRID_BLOCKS), 4, spread);
        at_most(counted(BUSIEST_WARP), 4000, spread);
        at_most(per(executed("atom|red"), n, "element"), 1.0 / 16,
                "Atomics on one address take turns. Use a tree.");
        read_side_by_side(in, n);
    }
}
