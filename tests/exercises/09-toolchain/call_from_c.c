#include "judge/suite.h"
#include "oracle.c"

enum { CUDA_ERROR_MEMORY_ALLOCATION = 2 };

SUITE("n=100", "n=0", "n=1 claiming_2_to_the_40", "n=1", "n=3000..5000 budget", LARGE("n=2000000"))
{
    int n = case_size("n");
    bool too_large = case_has("claiming_2_to_the_40");
    float factor = (float)random_real(2, 9);
    float *in = on_host(INPUT(float, "in", n));
    float *out = on_host(too_large ? in_out(INPUT(float, "out", n)) : OUTPUT(float, "out", n));

    *RETURNS(int) = too_large ? CUDA_ERROR_MEMORY_ALLOCATION : 0;
    if (!too_large)
        call_from_c(in, factor, out, n);
    CALL(in, factor, out, too_large ? (size_t)1 << 40 : (size_t)n);

    at_most(counted(LEAKED_ALLOCATIONS), 0, "Call cudaFree on every way out.");
    if (case_has("budget"))
        must_come_from_device(out, "mul.f32|mul.f64|fma");
}
