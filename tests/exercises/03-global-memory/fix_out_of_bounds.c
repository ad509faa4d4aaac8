#include "judge/suite.h"
#include "oracle.c"

SUITE("n=100", "n=1", "n=2", "n=7 negative", "n=128", "n=129 negative", "n=2000..3000")
{
    int n = case_size("n");
    float *in = INPUT(float, "in", n), *out = OUTPUT(float, "out", n);
    if (case_has("negative"))
        fill_random(in, -1000, -1);

    moving_max(in, out, n);
    CALL(in, out, n);
}
