#include "judge/suite.h"
#include "oracle.c"

SUITE("n=20 counting", "n=1", "n=129", "n=600..900", LARGE("n=100000"))
{
    int n = case_size("n");
    int *in = INPUT(int, "in", n), *roots = OUTPUT(int, "roots", n);
    for (int i = 0; i < n; i++) {
        /* Squares and their neighbours are where a root goes wrong. */
        int root = random_int(1, 31622);
        in[i] = i % 4 == 3 ? random_int(0, 1000000000) : root * root + i % 4 - 1;
        if (case_has("counting"))
            in[i] = i;
    }

    if (n > 100)
        in[n - 1] = 1000000000;
    integer_roots(in, roots, n);
    CALL(in, roots, n);
}
