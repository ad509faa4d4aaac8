#include "basics.h"
#include "oracle.c"

/* What one term may lose, even with a fast rsqrtf or powf. */
enum { ROUNDINGS_IN_A_TERM = 64 };

typedef struct {
    const float *bodies;
    int n;
} Problem;

static double acceleration_at(size_t i, const void *data)
{
    const Problem *p = data;
    double magnitude;
    return acceleration(p->bodies, p->n, (int)(i / 3), (int)(i % 3), &magnitude);
}

SUITE("n=40", "n=1", "n=2", "n=257..300", "n=512 budget", LARGE("n=1100..1200"),
      SAMPLED("n=1000000"))
{
    int n = case_size("n");
    float *bodies = INPUT(float, "bodies", n, 4);
    float *accelerations = OUTPUT(float, "accelerations", n, 3);
    for (size_t mass = 3; mass < period(bodies); mass += 4)
        bodies[mass] = (float)random_real(0.5, 2);

    Problem problem = {bodies, n};
    if (case_is_sampled()) {
        expect_each(accelerations, acceleration_at, &problem);
        within(accelerations, sum_tolerance(n, 2.0 * n), 0); /* a term is about 1 on average */
    } else {
        double *allowed = tolerances(accelerations), magnitude;
        for (int i = 0; i < 3 * n; i++) {
            accelerations[i] = (float)acceleration(bodies, n, i / 3, i % 3, &magnitude);
            allowed[i] = sum_tolerance(n + ROUNDINGS_IN_A_TERM, magnitude);
        }
    }
    CALL(bodies, accelerations, n);

    if (case_has("budget")) {
        at_most(per(counted(GLOBAL_LOAD_BYTES), n * n, "pair"), 2,
                "Load a tile of bodies into shared memory once, for the whole block to use.");
        spread_over_threads(n, "bodies", 8, "Give each body a thread of its own.");
    }
}
