#include "basics.h"
#include "oracle.c"

/* The sums need all of an int's bits, yet no stretch of the array overflows one. */
static void leap_about(int *in, int n)
{
    for (int i = 0, sum = 0; i < n; sum += in[i++])
        in[i] = random_int(-INT32_MAX / 2, INT32_MAX / 2) - sum;
}

typedef struct {
    const int *sums;
    size_t count;
} Period;

/* Makes the input's period add up to zero. Its sums then repeat too, and never overflow. */
static Period scan_period(int *in)
{
    int count = (int)period(in), *sums = SCRATCH(int, "the sums of a period", count);
    scan_device(in, sums, count);
    in[count - 1] -= sums[count - 1];
    sums[count - 1] = 0;
    return (Period){sums, count};
}

static double sum_at(size_t i, const void *data)
{
    const Period *first = data;
    return first->sums[i % first->count];
}

SUITE("n=2500", "n=1", "n=31", "n=1024", "n=1025..3000 extreme", "n=16385..17000", "n=70000 budget",
      LARGE("n=16781313"), SAMPLED(LONGEST))
{
    int n = case_size("n");
    int *in = INPUT(int, "in", n), *out = OUTPUT(int, "out", n);

    if (case_has("extreme"))
        leap_about(in, n);
    Period first;
    if (case_is_sampled()) {
        first = scan_period(in);
        expect_each(out, sum_at, &first);
    } else {
        scan_device(in, out, n);
    }
    CALL(in, out, n);

    if (case_has("budget")) {
        const char *share_out = "Give each tile of the array a block of its own.";
        Measure traffic = counted(GLOBAL_LOAD_BYTES);
        traffic.value += counted(GLOBAL_STORE_BYTES).value;
        traffic.what = "bytes of global loads and stores";
        at_most(per(traffic, n, "element"), 28,
                "Scan each tile within its block, and pass only the totals between launches.");
        at_least(counted(GRID_BLOCKS), 2, share_out);
        spread_over_threads(n, "elements", 512, share_out);
    }
}
