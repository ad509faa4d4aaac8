#include "basics.h"
#include "oracle.c"

typedef struct {
    const Half *q, *k, *v;
    int m, n;
} Problem;

/* Queries are counted over all heads. */
static void attend_query(const Problem *p, size_t query, double *mix)
{
    size_t first_key = query / p->m * p->n * DIM;
    attend(&p->q[query * DIM], &p->k[first_key], &p->v[first_key], mix, p->n);
}

static double mix_at(size_t i, const void *problem)
{
    double mix[DIM];
    attend_query(problem, i / DIM, mix);
    return mix[i % DIM];
}

/* One large product moves a query's scores by up to 500, and the next query's the other way. Scores
 * that lie far apart overflow unless the maximum keeps up with them. */
static void shift_scores(Half *q, Half *k, int queries, int keys)
{
    for (int i = 0; i < queries; i++)
        q[i * DIM] = half_nearest((i % 2 ? -480 : 480) * sqrt(DIM));
    for (int j = 0; j < keys; j++)
        k[j * DIM] =
            half_nearest(case_has("scattered") ? random_int(-2, 2) / (j < 130 ? 4.0 : 2.0) : 1);
}

SUITE("heads=2 m=20 n=75", "heads=1 m=1 n=1", "heads=1 m=18 n=20 shifted",
      "heads=1 m=12 n=270..300 shifted scattered", "heads=1 m=193..270 n=3",
      "heads=1 m=128 n=256 budget", LARGE("heads=1 m=2 n=32768"), SAMPLED("heads=512 m=32768 n=3"))
{
    int heads = case_size("heads"), m = case_size("m"), n = case_size("n");
    Half *q = INPUT(Half, "q", heads, m, DIM), *k = INPUT(Half, "k", heads, n, DIM);
    Half *v = INPUT(Half, "v", heads, n, DIM), *out = OUTPUT(Half, "out", heads, m, DIM);
    fill_random(q, -6, 6);
    if (case_has("shifted"))
        shift_scores(q, k, heads * m, heads * n);

    Problem problem = {q, k, v, m, n};
    if (case_is_sampled())
        expect_each(out, mix_at, &problem);
    for (int query = 0; query < heads * m && !case_is_sampled(); query++) {
        double mix[DIM];
        attend_query(&problem, query, mix);
        for (int d = 0; d < DIM; d++)
            out[query * DIM + d] = half_nearest(mix[d]);
    }
    within(out, 0x1p-8, 0);
    CALL(q, k, v, out, heads, m, n);

    if (case_has("budget")) {
        const char *tensor = "Make both the scores and the mix with mma.";
        const char *online = "Keep a running maximum, sum and mix, and never store the scores.";
        const char *pair = "pair of a query and a key";
        Measure ordinary = executed("fma|mad.f32|mul.f32|mul.f64|mul.f16|mul.f16x2");
        ordinary.what = "ordinary multiplications";
        must_pass_through(out, k, "mma|wmma.mma", tensor);
        must_pass_through(out, v, "mma|wmma.mma", tensor);
        at_most(per(ordinary, m * n, pair), 48, tensor);
        at_most(per(counted(GLOBAL_STORE_BYTES), m * DIM, "output element"), 6, online);
        at_most(counted(STACK_BYTES), 512, online);
        at_most(per(counted(GLOBAL_LOAD_BYTES), m * n, pair), 12,
                "Load a tile of keys and values into shared memory, for several warps to use.");
    }
}
