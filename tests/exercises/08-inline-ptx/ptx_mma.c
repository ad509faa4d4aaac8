#include "judge/suite.h"
#include "oracle.c"

SUITE("m=16 n=8 k=16", "m=16 n=8 k=48", "m=32 n=24 k=16",
      "m=48..80/16 n=24..56/8 k=32..96/16 budget")
{
    int m = case_size("m"), n = case_size("n"), k = case_size("k");
    Half *a = INPUT(Half, "a", m, k), *b = INPUT(Half, "b", k, n);
    float *c = OUTPUT(float, "c", m, n);
    double *allowed = tolerances(c);

    /* Tensor cores truncate where an ordinary addition rounds, which doubles the error. */
    ptx_mma(a, b, c, allowed, m, n, k);
    for (int i = 0; i < m * n; i++)
        allowed[i] = 2 * sum_tolerance(k, allowed[i]);
    CALL(a, b, c, m, n, k);

    if (case_has("budget"))
        must_feed(c, "asm mma", 1, "Let mma do the multiplying, and store its four results.");
}
