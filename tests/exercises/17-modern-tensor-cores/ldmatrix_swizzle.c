#include "fragments.h"

SUITE("m=70 n=72 k=128 budget", FRAGMENT_CASES)
{
    int m = case_size("m"), n = case_size("n"), k = case_size("k");
    Half *a = INPUT(Half, "a", m, k), *bt = INPUT(Half, "bt", n, k), *c = OUTPUT(Half, "c", m, n);

    Factors factors = {a, bt, n, k, .are_halves = true, .is_b_transposed = true};
    expect_rounded_product(&factors, c, m);
    CALL(a, bt, c, m, n, k);

    if (case_has("budget")) {
        comes_through_ldmatrix(a, bt, c, (double)m * n * k);
        at_most(counted(BANK_CONFLICTS), 0, SWIZZLE_ADVICE);
    }
}
