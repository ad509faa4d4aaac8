#include "basics.h"
#include "oracle.c"

/* Toolkits differ in which code an oversized block gets. */
static void check_is_error(void *status, void *unused)
{
    (void)unused;
    if (*(const int *)received(status) == 0)
        reject(status, 0, "cudaSuccess was returned, although the launch was refused");
}

static double square_at(size_t i, const void *in)
{
    float result;
    square((const float *)in + i, &result, 1);
    return result;
}

SUITE("n=100 threads=64", "n=1 threads=1", "n=0 threads=128", "n=33000..36000 threads=32",
      "n=3000 threads=1024", "n=5000 threads=1025..4096 refused",
      SAMPLED(LONGEST " threads=1..1024"))
{
    int n = case_size("n"), threads = case_size("threads");
    float *in = INPUT(float, "in", n), *out;
    int *status = RETURNS(int);

    if (case_has("refused")) {
        out = in_out(INPUT(float, "out", n));
        allow_finding("launch-config");
        compare_with(status, check_is_error, NULL);
    } else {
        out = OUTPUT(float, "out", n);
        if (case_is_sampled())
            expect_each(out, square_at, in);
        else
            square(in, out, n);
    }
    CALL(in, out, n, threads);
    if (n > 0 && !case_has("refused")) {
        double used = counted(BLOCK_THREADS).value;
        technique(used == threads, "The number of blocks comes first: <<<blocks, threads>>>.",
                  "the blocks had %.0f threads, and %d were asked for", used, threads);
    }
}
