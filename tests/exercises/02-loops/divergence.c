#include "basics.h"
#include "oracle.c"

typedef struct {
    const unsigned *in;
    int rounds;
} Problem;

static double result_at(size_t i, const void *data)
{
    const Problem *p = data;
    unsigned pair[2];
    divergence(&p->in[i - i % 2], pair, (int)(i % 2) + 1, p->rounds);
    return pair[i % 2];
}

SUITE("n=128 rounds=5", "n=1 rounds=3", "n=2 rounds=0", "n=33 rounds=1", "n=257 rounds=7",
      "n=2049..2999 rounds=2", "n=1024..2048/512 rounds=100..120 budget", LARGE("n=70 rounds=1000"),
      SAMPLED(LONGEST " rounds=3"))
{
    int n = case_size("n"), rounds = case_size("rounds");
    unsigned *in = INPUT(unsigned, "in", n), *out = OUTPUT(unsigned, "out", n);

    Problem problem = {in, rounds};
    if (case_is_sampled())
        expect_each(out, result_at, &problem);
    else
        divergence(in, out, n, rounds);
    CALL(in, out, n, rounds);

    if (case_has("budget")) {
        Measure issued = counted(WARP_INSTRUCTIONS), lanes = issued;
        lanes.value = counted(THREAD_INSTRUCTIONS).value;
        lanes.what = "active lanes";
        at_least(per(lanes, issued.value, "instruction"), 24,
                 "Deal out the elements so that all the lanes of a warp call the same function.");
        at_most(per(issued, n / 32.0 * rounds, "round of 32 elements"), 10,
                "A warp should run only the function that its elements need, not both.");
        spread_beyond_a_warp();
    }
}
