#include "judge/suite.h"
#include "oracle.c"

SUITE("n=40 degree=4", "n=1 degree=1", "n=70 degree=1 ring", "n=300..400 degree=30",
      "n=2000 degree=6 budget")
{
    int n = case_size("n"), degree = case_size("degree"), source = random_int(0, n - 1);
    bool ring = case_has("ring");

    int *starts = INPUT(int, "starts", n + 1);
    starts[0] = 0;
    for (int v = 0; v < n; v++)
        starts[v + 1] = starts[v] + (ring || v == source ? degree : random_int(0, degree));

    /* Outside a ring, no edge leads to the vertex after the source. */
    int *targets = INPUT(int, "targets", starts[n]), *levels = OUTPUT(int, "levels", n);
    for (int edge = 0; edge < starts[n]; edge++)
        targets[edge] = (ring || n == 1 ? edge + 1 : source + random_int(2, n)) % n;

    int depth = bfs(starts, targets, source, levels, n);
    host_may_read(16 * ((size_t)depth + 1));
    allow_check_then_set(levels);
    CALL(starts, targets, source, levels, n);

    if (case_has("budget")) {
        const char *spread = "Expand the whole frontier at once, with a launch for each level.";
        at_most(per(counted_in(GLOBAL_LOADS, targets), starts[n], "edge"), 2,
                "Only the vertices of the current level should walk their edges.");
        at_least(counted(GRID_THREADS), 64, spread);
        at_most(counted(BUSIEST_WARP), 10000, spread);
    }
}
