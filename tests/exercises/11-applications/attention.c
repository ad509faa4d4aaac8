#include "basics.h"
#include "oracle.c"

SUITE("m=5 n=45", "m=1 n=1", "m=4 n=20 extreme", "m=130..140 n=3", "m=2 n=600..700",
      "m=64 n=192 budget")
{
    int m = case_size("m"), n = case_size("n");
    float *q = INPUT(float, "q", m, DIM), *k = INPUT(float, "k", n, DIM);
    float *v = INPUT(float, "v", n, DIM), *out = OUTPUT(float, "out", m, DIM);

    /* One large product moves all of a query's scores to about 200, or to about -200. */
    double shift = case_has("extreme") ? 200 : 0;
    fill_random(q, -4, 4);
    if (case_has("extreme")) {
        for (int i = 0; i < m * DIM; i += DIM)
            q[i] = (float)((i / DIM % 2 ? -shift : shift) * sqrt(DIM));
        for (int j = 0; j < n * DIM; j += DIM)
            k[j] = 1;
    }

    /* An error in a score is a relative error in its weight, and no value is larger than 1. */
    attention(q, k, v, out, m, n);
    within(out, 2 * sum_tolerance(DIM, shift + 4 * sqrt(DIM)) + sum_tolerance(4 * n, 1), 0);
    CALL(q, k, v, out, m, n);

    if (case_has("budget")) {
        const char *online = "Keep a running maximum, sum and mix, and never store the scores.";
        at_most(per(counted(GLOBAL_STORE_BYTES), m * DIM, "output element"), 16, online);
        at_most(counted(STACK_BYTES), 512, online);
        at_most(per(counted(GLOBAL_LOAD_BYTES), m * n, "pair of a query and a key"), 128,
                "Load a tile of keys and values into shared memory, for many queries to use.");
        spread_over_threads(m, "queries", 4, "Give each query a thread or a warp of its own.");
    }
}
