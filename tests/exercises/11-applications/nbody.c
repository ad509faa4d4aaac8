#include "basics.h"
#include "oracle.c"

/* What one term may lose, even with a fast rsqrtf or powf. */
enum { ROUNDINGS_IN_A_TERM = 64 };

SUITE("n=40", "n=1", "n=2", "n=257..300", "n=512 budget")
{
    int n = case_size("n");
    float *bodies = INPUT(float, "bodies", n, 4);
    float *accelerations = OUTPUT(float, "accelerations", n, 3);
    double *allowed = tolerances(accelerations);

    for (int i = 0; i < n; i++)
        bodies[4 * i + 3] = (float)random_real(0.5, 2);
    nbody(bodies, accelerations, allowed, n);
    for (int i = 0; i < 3 * n; i++)
        allowed[i] = sum_tolerance(n + ROUNDINGS_IN_A_TERM, allowed[i]);
    CALL(bodies, accelerations, n);

    if (case_has("budget")) {
        at_most(per(counted(GLOBAL_LOAD_BYTES), n * n, "pair"), 2,
                "Load a tile of bodies into shared memory once, for the whole block to use.");
        spread_over_threads(n, "bodies", 8, "Give each body a thread of its own.");
    }
}
