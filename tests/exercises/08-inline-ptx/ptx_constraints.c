#include "judge/suite.h"
#include "oracle.c"

SUITE("n=40", "n=1", "n=200 wide", "n=600..900 budget", LARGE("n=100000"))
{
    int n = case_size("n");
    unsigned *a = INPUT(unsigned, "a", n), *b = INPUT(unsigned, "b", n);
    float *x = INPUT(float, "x", n);
    uint64_t *totals = in_out(INPUT(uint64_t, "totals", n));
    Half *halves = OUTPUT(Half, "halves", n);
    float *levels = OUTPUT(float, "levels", n);

    fill_random(x, -3, 3);
    for (int i = 0; case_has("wide") && i < n; i++) /* down to where halves round to zero */
        x[i] = ldexpf((float)random_int(-60000, 60000), -random_int(0, 40));
    ptx_constraints(a, b, x, totals, halves, levels, n);
    CALL(a, b, x, totals, halves, levels, n);

    if (case_has("budget")) {
        const char *advice = "Return the result of that instruction, written in an asm statement.";
        must_pass_through(totals, a, "asm mad.wide", advice);
        must_pass_through(halves, x, "asm cvt.f16", advice);
        must_pass_through(levels, x, "asm fma.sat|asm mad.sat", advice);
    }
}
