#include "basics.h"
#include "oracle.c"

/* The last case is too long for a grid of a fixed size, even 1024 blocks of 1024. */
SUITE("n=100", "n=1", "n=0", "n=31", "n=1024", "n=1025", "n=3000..4000 budget",
      "n=1050000..1060000")
{
    int n = case_size("n");
    float *a = INPUT(float, "a", n), *b = INPUT(float, "b", n), *c = OUTPUT(float, "c", n);

    vector_add(a, b, c, n);
    CALL(a, b, c, n);

    if (case_has("budget")) {
        const char *advice =
            "Give each element a thread of its own, in as many blocks as it takes.";
        spread_over_threads(n, "elements", 128, advice);
        at_most(per(counted_in(GLOBAL_STORES, c), n, "element"), 3, advice);
    }
}
