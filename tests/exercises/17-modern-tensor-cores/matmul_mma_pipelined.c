#include "fragments.h"

SUITE("m=70 n=72 k=200", "m=128 n=128 k=512 budget", FRAGMENT_CASES)
{
    int m = case_size("m"), n = case_size("n"), k = case_size("k");
    Half *a = INPUT(Half, "a", m, k), *bt = INPUT(Half, "bt", n, k), *c = OUTPUT(Half, "c", m, n);

    Factors factors = {a, bt, n, k, .are_halves = true, .is_b_transposed = true};
    expect_rounded_product(&factors, c, m);
    CALL(a, bt, c, m, n, k);

    if (case_has("budget")) {
        /* Per mma that ran, so that a tile which overhangs the matrices is not held against it. */
        double products =
            executed_by_warps("mma.m16n8k16").value + executed_by_warps("mma.m16n8k8").value / 2;
        Measure overlapped = counted(OVERLAPPED_FMAS);
        overlapped.what = "products made with a copy in flight";

        comes_through_ldmatrix(a, bt, c, (double)m * n * k);
        at_least(per(overlapped, executed("mma").value, "mma"), 0.4,
                 "Start copying a later tile before you multiply this one, and wait only after.");
        at_most(per(counted(GLOBAL_LOAD_BYTES), (double)m * n * k, "term of the product"), 0.08,
                "Give a block at least 64 x 64 of c.");
        at_most(per(counted(SHARED_LOAD_BYTES), products, "mma"), 288,
                "Give a warp at least 32 x 32 of c, and load each fragment once for all of it.");
        at_most(per(counted(BANK_CONFLICTS), products, "mma"), 0.25, SWIZZLE_ADVICE);
    }
}
