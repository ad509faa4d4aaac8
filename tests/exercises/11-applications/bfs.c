#include "basics.h"
#include "oracle.c"

enum { LAYER = 8, REPEATS = 4 };

static int degree_of(int vertex, int source, int degree)
{
    if (case_has("hub") && vertex == source) /* one thread may find more than shared memory holds */
        return case_size("n");
    if (case_has("ring") || case_has("layers") || vertex == source)
        return degree;
    return random_int(0, degree);
}

/* In layers, every vertex has several edges to each vertex of the next. So the lanes of one warp
 * find a vertex together, whether they share out the frontier or one vertex's edges. In a random
 * graph, no edge leads to the vertex after the source. */
static void connect(const int *starts, int *targets, int source, int n)
{
    bool ring = case_has("ring") || n == 1, layers = case_has("layers");
    for (int v = 0; v < n; v++)
        for (int edge = starts[v]; edge < starts[v + 1]; edge++) {
            int target = ring     ? v + 1
                         : layers ? (v / LAYER + 1) * LAYER + (edge - starts[v]) / REPEATS
                                  : source + random_int(2, n);
            targets[edge] = target % n;
        }
}

static unsigned last_grid_blocks(void)
{
    const Operation *launch = last_operation(OP_LAUNCH);
    return launch ? launch->grid[0] * launch->grid[1] * launch->grid[2] : 0;
}

SUITE("n=40 degree=4", "n=1 degree=1", "n=70 degree=1 ring", "n=300..400 degree=30",
      "n=32 degree=32 layers", "n=2000 degree=6 budget", LARGE("n=1000 degree=1 ring"),
      LARGE("n=100000 degree=6 wide"), LARGE("n=30000 degree=2 hub"))
{
    int n = case_size("n"), degree = case_size("degree"), source = random_int(0, n - 1);
    int *starts = INPUT(int, "starts", n + 1);
    starts[0] = 0;
    for (int v = 0; v < n; v++)
        starts[v + 1] = starts[v] + degree_of(v, source, degree);
    int *targets = INPUT(int, "targets", starts[n]), *levels = OUTPUT(int, "levels", n);
    connect(starts, targets, source, n);

    int depth = bfs(starts, targets, source, levels, SCRATCH(int, "the queue", n), n);
    host_may_read(16 * ((size_t)depth + 1));
    allow_check_then_set(levels);
    CALL(starts, targets, source, levels, n);

    if (case_has("budget") || case_has("layers"))
        at_most(per(counted_in(GLOBAL_LOADS, targets), starts[n], "edge"), 2,
                "Only the vertices of the current level should walk their edges, and each once. "
                "In a list, let atomicCAS pick the one thread that appends a vertex.");
    const char *spread = "Expand the whole frontier at once, with a launch for each level.";
    if (case_has("wide"))
        at_least(counted(GRID_BLOCKS), 2, spread);
    if (case_has("budget")) {
        technique(counted(LAUNCHES).value >= depth - 1 || last_grid_blocks() > 1, spread,
                  "a single block searches several levels, while the rest of the GPU is idle");
        at_least(counted(GRID_THREADS), 64, spread);
        at_most(counted(BUSIEST_WARP), 10000, spread);
        at_most(per(counted(LAUNCHES), depth, "level"), 8,
                "Copy a flag back, and stop at the first level that finds nothing new.");
    }
}
