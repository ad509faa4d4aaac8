#include "basics.h"
#include "oracle.c"

/* Values that rise at random from low to at most high. */
static void fill_rising(int *array, int count, double low, double high)
{
    for (int i = 0; i < count; i++) {
        low = fmin(low + random_real(0, 2 * (high - low) / (count - i)), high);
        array[i] = (int)low;
    }
}

static void fill_both(int *a, int m, int *b, int n)
{
    double range = case_has("repeats") ? 3 : 2e9; /* a difference can overflow */
    if (case_is_sampled()) { /* an array that repeats itself is in order only if it is constant */
        fill_rising(a, (int)period(a), 1, 1);
        fill_rising(b, (int)period(b), 0, 0);
    } else {
        fill_rising(a, m, case_has("apart") ? 0 : -range, range);
        fill_rising(b, n, -range, case_has("apart") ? 0 : range);
    }
    if (case_has("extreme")) {
        a[0] = b[0] = INT32_MIN;
        a[m - 1] = b[n - 2] = b[n - 1] = INT32_MAX;
    }
}

static double zeros_then_ones(size_t i, const void *zeros)
{
    return i >= (size_t) * (const int *)zeros;
}

SUITE("m=40 n=25", "m=1 n=0", "m=0 n=33", "m=3000 n=7 extreme", "m=2000..3000 n=2000..3000 repeats",
      "m=2500 n=4100 apart", "m=9000 n=11000 budget", LARGE("m=1200001 n=900000"),
      SAMPLED("m=600000000 n=399997441"))
{
    int m = case_size("m"), n = case_size("n");
    int *a = INPUT(int, "a", m), *b = INPUT(int, "b", n), *out = OUTPUT(int, "out", m + n);

    fill_both(a, m, b, n);
    if (case_is_sampled())
        expect_each(out, zeros_then_ones, &n);
    else
        merge(a, m, b, n, out);
    CALL(a, m, b, n, out);

    if (case_has("budget")) {
        at_most(per_32(counted(GLOBAL_LOAD_SECTORS), m + n), 20,
                "Search global memory only for a tile's ends, and merge in shared memory.");
        at_most(
            per_32(counted(GLOBAL_STORE_SECTORS), m + n), 16,
            "Collect the tile in shared memory, and let neighbours store neighbouring elements.");
        at_most(per(counted(THREAD_INSTRUCTIONS), m + n, "output"), 1500,
                "Find each co-rank by binary search.");
        spread_over_threads(m + n, "outputs", 64, "Give each thread a few outputs of a tile.");
    }
}
