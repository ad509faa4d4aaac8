#include "oracle.c"
#include "splitting.h"

enum { MOST_SLICES = 256 };

/* In so long a sum, fair rounding could hide a lost term. Small whole numbers add up exactly. */
static void make_whole(float *values)
{
    for (size_t i = 0, count = period(values); i < count; i++)
        values[i] = (float)(int)(3 * values[i]);
}

SUITE("m=5 n=7 k=300", "m=1 n=1 k=1", "m=35 n=3 k=9 positive", "m=2 n=33..70 k=65",
      "m=3 n=4 k=4099..6000 whole", "m=16 n=16 k=16384 whole budget",
      LARGE("m=256 n=256 k=37 whole"), LARGE("m=2 n=3 k=299999 whole"),
      SAMPLED("m=256 n=256 k=1000000"))
{
    int m = case_size("m"), n = case_size("n"), k = case_size("k");
    float *a = INPUT(float, "a", m, k), *b = INPUT(float, "b", k, n);
    float *bias = INPUT(float, "bias", n), *c = OUTPUT(float, "c", m, n);
    float *workspace = SCRATCH(float, "workspace", MOST_SLICES, m, n);

    bool is_whole = case_has("whole");
    if (case_has("positive") || k == 1) /* so that the ReLU hides nothing */
        fill_random(bias, k, k + 1);
    if (is_whole) {
        make_whole(a);
        make_whole(b);
        make_whole(bias);
    }

    int compared = case_is_sampled() ? 0 : m * n; /* the large cases have the values */
    only_first(c, compared);
    double *allowed = tolerances(c), magnitude;
    for (int i = 0; i < compared; i++) {
        c[i] = (float)activation(&a[i / n * k], &b[i % n], bias[i % n], n, k, &magnitude);
        allowed[i] = is_whole ? 0 : sum_tolerance(k + 1, magnitude);
    }
    CALL(a, b, bias, c, workspace, m, n, k);

    if (case_has("budget")) {
        Measure loaded = counted_in(GLOBAL_LOAD_BYTES, a);
        loaded.value += counted_in(GLOBAL_LOAD_BYTES, b).value;
        loaded.what = "bytes of a and b loaded";
        at_most(per(loaded, m * n * k, "multiply-add"), 1.5,
                "Within a slice, work in tiles as before, so that each load serves many outputs.");
        spread_over_blocks(10, "Cut k into slices, and give each slice a block of its own.");
        at_most(counted(LAUNCHES), 2,
                "Apply the bias and the ReLU in the kernel that adds up the "
                "slices. To clear c, use cudaMemset.");
    }
}
