#include "12-tensor-cores/tensor_cores.h"

SUITE("m=260 n=264 k=136 blocks=2", "m=1 n=8 k=8 blocks=132", "m=520..600 n=8 k=8 blocks=3",
      "m=70 n=136 k=520..568/8 blocks=2 budget", LARGE("m=2200 n=520 k=8 blocks=5"),
      LARGE("m=8 n=8 k=8192 blocks=2"), SAMPLED("m=100000 n=10000 k=8 blocks=10000"),
      SAMPLED("m=10000 n=100000 k=8 blocks=10000"))
{
    int m = case_size("m"), n = case_size("n"), k = case_size("k"), blocks = case_size("blocks");
    Half *a = INPUT(Half, "a", m, k), *bt = INPUT(Half, "bt", n, k), *c = OUTPUT(Half, "c", m, n);

    Factors factors = {a, bt, n, k, .are_halves = true, .is_b_transposed = true};
    expect_rounded_product(&factors, c, m);
    CALL(a, bt, c, m, n, k, blocks);

    launched_once_within(blocks);
    if (case_has("budget")) {
        multiplies_with_wgmma(c);
        at_most(warps_with_both_roles(), 0, "Leave all the loads to a warp that never multiplies.");
        at_least(per(overlapped_bulk_bytes(), 2.0 * (m + n) * k, "byte of a and bt"), 0.3,
                 "Let the producer fill later stages of a ring while one is being multiplied.");
    }
}
