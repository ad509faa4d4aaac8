#include "basics.h"
#include "oracle.c"
#include "scores.h"

static double mix_at(size_t i, const void *sequence)
{
    float mix[DIM];
    attend_to_past(sequence, i / DIM, mix);
    return mix[i % DIM];
}

/* A ratio holds for any size of block. To load each key just once is beyond reproach. */
static void skips_the_future(const float *k, int n)
{
    size_t third = (size_t)n / 3 * DIM;
    Measure early = bytes_loaded_from(k, 0, third), late = bytes_loaded_from(k, 2 * third, third);
    if (late.value <= (double)(third * sizeof(float)))
        return;
    late.what = "loads of the last third of the keys";
    at_most(per(late, early.value, "load of the first third"), 0.75,
            "End a block's loop over tiles at the last key that any of its queries can see.");
}

SUITE("n=45 heads=1", "n=1 heads=1", "n=10 heads=3", "n=2 heads=40", "n=20 heads=2 extreme",
      "n=70 heads=1 scattered", "n=129..140 heads=2 climbing", "n=384 heads=1 budget",
      LARGE("n=520..600 heads=2"), LARGE("n=3 heads=128"), SAMPLED("n=100000 heads=100"))
{
    int n = case_size("n"), heads = case_size("heads"), vectors = n * heads;
    float *q = INPUT(float, "q", n, heads, DIM), *k = INPUT(float, "k", n, heads, DIM);
    float *v = INPUT(float, "v", n, heads, DIM), *out = OUTPUT(float, "out", n, heads, DIM);

    fill_queries(q, vectors, DIM);
    for (int i = 0; scores_are_shifted() && i < vectors; i++)
        k[i * DIM] = share_of_shift(i / heads, n);

    Sequence sequence = {q, k, v, heads};
    if (case_is_sampled())
        expect_each(out, mix_at, &sequence);
    else
        for (int i = 0; i < vectors; i++)
            attend_to_past(&sequence, i, &out[i * DIM]);
    within(out, mix_tolerance(n, DIM), 0);
    CALL(q, k, v, out, n, heads);

    if (case_has("budget")) {
        const char *online = "Keep a running maximum, sum and mix, and never store the scores.";
        at_most(per(counted(GLOBAL_STORE_BYTES), n * DIM, "output element"), 16, online);
        at_most(counted(STACK_BYTES), 512, online);
        at_most(per(counted(GLOBAL_LOAD_BYTES), n * (n + 1.0) / 2, "visible pair"), 128,
                "Load a tile of keys and values into shared memory, for many queries to use.");
        spread_over_threads(n, "queries", 8, "Give each query a thread or a warp of its own.");
        skips_the_future(k, n);
    }
}
