#include "basics.h"
#include "oracle.c"

static void shape_values(float *in, int n)
{
    bool ties = case_has("ties"), close = case_has("close"), wide = case_has("wide");
    for (int i = 0; i < n; i++) {
        if (ties)
            in[i] = (float)random_int(-3, 3);
        else if (close) /* only the last digits tell them apart */
            in[i] = -1 - (float)random_int(0, 700) * 0x1p-23F;
        else if (wide)
            in[i] = i % 50 ? ldexpf(in[i], random_int(-90, 120)) : copysignf(INFINITY, in[i]);
    }
}

/* One element of each period stands above the rest, so a long array has k of those. */
static double the_peak(size_t index, const void *in)
{
    (void)index;
    return *(const float *)in;
}

SUITE("n=100 k=5", "n=1 k=1", "n=300 k=300 wide", "n=1025..2000 k=800..1000 wide",
      "n=700 k=250 ties", "n=1500 k=100..900 close", "n=30000 k=1000 budget",
      LARGE("n=4400001 k=70001"), SAMPLED(LONGEST " k=100"))
{
    int n = case_size("n"), k = case_size("k");
    float *in = INPUT(float, "in", n), *out = OUTPUT(float, "out", k);

    if (case_is_sampled()) {
        in[0] = 2;
        expect_each(out, the_peak, in);
    } else {
        shape_values(in, n);
        top_k(in, n, out, k, SCRATCH(float, "the sorted array", n));
        any_order(out);
    }
    host_may_read(32768); /* the counts, if the host chooses the digits */
    CALL(in, n, out, k);

    if (case_has("budget")) {
        const char *digits = "Find the kth largest by counting digits of several bits each.";
        const char *spread = "Let many blocks each count a share.";
        at_most(per(counted(GLOBAL_LOAD_BYTES), n, "element"), 12 * sizeof(float), digits);
        at_most(per(counted(GLOBAL_STORE_BYTES), n, "element"), 2 * sizeof(float), digits);
        at_most(per(counted(THREAD_INSTRUCTIONS), n, "element"), 2000, digits);
        at_most(per(counted(GLOBAL_ATOMICS), n, "element"), 0.5,
                "Count in shared memory, give each block many elements, and add only the bins "
                "that are not zero.");
        at_least(counted(GRID_BLOCKS), 4, spread);
        at_most(counted(BUSIEST_WARP), 30000, spread);
    }
}
