#include "judge/suite.h"
#include "oracle.c"

SUITE("n=100", "n=1", "n=0", "n=31", "n=1024", "n=1025", "n=5000..9000 budget")
{
    int n = case_size("n");
    float *a = INPUT(float, "a", n), *b = INPUT(float, "b", n), *c = OUTPUT(float, "c", n);

    vector_add(a, b, c, n);
    CALL(a, b, c, n);

    if (case_has("budget"))
        at_most(per(counted(GLOBAL_STORES), counted(GRID_THREADS).value, "thread"), 8,
                "Launch enough blocks to give each element a thread of its own.");
}
