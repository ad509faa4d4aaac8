#include "basics.h"
#include "oracle.c"

/* Random steps that add up to about count, some of them over empty segments. In a skewed case,
 * they all come in the first and last twentieths of the array. */
static void fill_segments(int *segments, int n, int count)
{
    bool is_skewed = case_has("skewed");
    double chance = (is_skewed ? 10.0 : 1.0) * count / n / 1.25;
    for (int i = 0, segment = 0; i < n; i++) {
        bool may_step = !is_skewed || i < n / 20 || i >= n - n / 20;
        if (may_step && random_real(0, 1) < chance)
            segment += random_int(0, 3) ? 1 : 2;
        segments[i] = segment < count ? segment : count - 1;
    }
}

/* Values that a float would round, in segments whose numbers agree in their low 16 bits. */
static void fill_wide(int *values, int *segments, int n)
{
    for (int i = 0; i < n; i++) {
        values[i] = random_int(-(1 << 27), 1 << 27);
        segments[i] = i / 7 << 16;
    }
}

/* An array that repeats itself is in order only if it is constant. Its values cancel in pairs. */
static void fill_repeating(int *values, int *segments, int count)
{
    for (size_t i = 0; i < period(segments); i++)
        segments[i] = count - 1;
    values[period(values) - 1] = 0;
    for (size_t i = 1; i < period(values); i += 2)
        values[i] = -values[i - 1];
}

static double only_the_last(size_t segment, const void *values)
{
    size_t n = case_size("n");
    bool is_left_over = segment + 1 == (size_t)case_size("count") && n % period(values) % 2 == 1;
    return is_left_over ? ((const int *)values)[n - 1] : 0;
}

SUITE("n=100 count=12", "n=1 count=1", "n=33 count=300", "n=1025..3000 count=1",
      "n=2049..3000 count=1000", "n=40000 count=125 skewed", LARGE("n=2100001 count=300000"),
      LARGE("n=35 count=300000 wide"), SAMPLED(LONGEST " count=1000000000 constant"))
{
    int n = case_size("n"), count = case_size("count");
    int *values = INPUT(int, "values", n), *segments = INPUT(int, "segments", n);
    int *sums = OUTPUT(int, "sums", count);

    if (case_has("constant")) {
        fill_repeating(values, segments, count);
        expect_each(sums, only_the_last, values);
    } else if (case_is_sampled()) { /* the benchmark's, which is only timed */
        for (size_t i = 0; i < period(segments); i++)
            segments[i] = (int)(i * count / n);
    } else {
        if (case_has("wide"))
            fill_wide(values, segments, n);
        else
            fill_segments(segments, n, count);
        segmented_reduce(values, segments, n, sums);
    }
    CALL(values, segments, n, sums, count);

    if (case_has("skewed")) {
        Measure atomics = executed("atom|red");
        atomics.what = "atomics";
        at_most(counted(BUSIEST_WARP), 5000, "Share out the elements, not the segments.");
        at_most(per(atomics, n, "element"), 1 / 6.0,
                "Add up each run within the warp, and let its last lane make the atomic.");
        read_side_by_side(values, n);
    }
}
