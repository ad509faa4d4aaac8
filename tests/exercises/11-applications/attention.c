#include "basics.h"
#include "oracle.c"

/* Scores that lie far apart overflow unless the maximum keeps up with them. */
static float share_of_shift(int key, int n)
{
    if (case_has("scattered"))
        return (float)random_int(-2, 2) / 2 * (key < 40 ? 0.5F : 1);
    return case_has("climbing") ? 2.0F * (float)key / (float)n - 1 : 1;
}

typedef struct {
    const float *q, *k, *v;
    int n;
} Problem;

static double mix_at(size_t i, const void *data)
{
    const Problem *p = data;
    float row[DIM];
    attention(&p->q[i - i % DIM], p->k, p->v, row, 1, p->n);
    return row[i % DIM];
}

SUITE("m=5 n=45", "m=1 n=1", "m=4 n=20 extreme", "m=6 n=150 scattered", "m=4 n=150 climbing",
      "m=130..140 n=3", "m=2 n=600..700", "m=64 n=192 budget", LARGE("m=2 n=13000"),
      SAMPLED("m=100000 n=3"), SAMPLED("m=100000 n=100000"))
{
    int m = case_size("m"), n = case_size("n");
    float *q = INPUT(float, "q", m, DIM), *k = INPUT(float, "k", n, DIM);
    float *v = INPUT(float, "v", n, DIM), *out = OUTPUT(float, "out", m, DIM);

    /* One large product moves a query's scores by up to 500, with the next query's opposite. */
    bool is_shifted = case_has("extreme") || case_has("scattered") || case_has("climbing");
    double shift = is_shifted ? 500 : 0;
    fill_random(q, -4, 4);
    if (is_shifted) {
        for (int i = 0; i < m * DIM; i += DIM)
            q[i] = (float)((i / DIM % 2 ? -shift : shift) * sqrt(DIM));
        for (int j = 0; j < n; j++)
            k[j * DIM] = share_of_shift(j, n);
    }

    /* An error in a score is a relative error in its weight, and no value is larger than 1. */
    Problem problem = {q, k, v, n};
    if (case_is_sampled())
        expect_each(out, mix_at, &problem);
    else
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
