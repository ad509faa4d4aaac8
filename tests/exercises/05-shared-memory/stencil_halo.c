#include "basics.h"
#include "oracle.c"

SUITE("n=300", "n=1", "n=7", "n=1024", "n=1027", "n=4000..6000 budget")
{
    int n = case_size("n");
    float *in = INPUT(float, "in", n), *out = OUTPUT(float, "out", n);

    window_sums(in, out, n);
    within(out, sum_tolerance(2 * WINDOW, WINDOW), 0); /* with room for a sliding sum */
    CALL(in, out, n);

    if (case_has("budget")) {
        const char *advice = "Load the block's inputs and their halo into a __shared__ tile once, "
                             "and read the windows from there.";
        at_most(per(counted(GLOBAL_LOAD_BYTES), n, "output"), 12, advice);
        comes_from_shared_memory(out, advice);
    }
}
