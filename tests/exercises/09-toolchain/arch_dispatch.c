#include "judge/suite.h"
#include "oracle.c"

/* A real GPU's build has targets of its own, so there any target will do. */
static void check_arch(void *arch, void *unused)
{
    (void)unused;
    int got = *(const int *)received(arch), target = *(int *)arch;
    if (on_real_gpu() && (got < 500 || got % 10 != 0))
        reject(arch, 0, "%d is not a value of __CUDA_ARCH__", got);
    if (!on_real_gpu() && got != target)
        reject(arch, 0, "got %d, but the code that ran was built with __CUDA_ARCH__ = %d", got,
               target);
}

SUITE("rows=3 compute=80", "rows=3 compute=75", "rows=1 compute=80", "rows=40..70 compute=75",
      "rows=40..70 compute=80 budget", LARGE("rows=10000 compute=80"))
{
    int rows = case_size("rows"), compute = case_size("compute");
    unsigned *in = INPUT(unsigned, "in", rows, WARP), *sums = OUTPUT(unsigned, "sums", rows);
    int *arch = OUTPUT(int, "arch", 1);

    if (compute != 80)
        simulate_arch(compute);
    fill_random(in, 0, 100000);
    sum_rows(in, sums, rows);
    *arch = compute * 10;
    compare_with(arch, check_arch, NULL);
    CALL(in, sums, arch, rows);

    if (case_has("budget"))
        must_feed(sums, "redux", 1,
                  "Use __reduce_add_sync under #if __CUDA_ARCH__ >= 800, in device code: host "
                  "code always takes the #else.");
}
