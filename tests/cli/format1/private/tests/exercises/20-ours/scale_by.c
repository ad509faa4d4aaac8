/* judge/suite.h describes all that a suite may use, and basics.h adds some common budgets. */
#include "basics.h"
#include "oracle.c"

SUITE("n=100", "n=1", "n=1025", "n=5000..9000 budget")
{
    int n = case_size("n");
    float *in = INPUT(float, "in", n), *out = OUTPUT(float, "out", n);

    oracle(in, out, n);
    CALL(in, out, n);

    if (case_has("budget"))
        spread_over_threads(n, "elements", 8, "Give each element a thread of its own.");
}
