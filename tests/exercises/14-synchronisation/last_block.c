#include "../06-cooperation/summing.h"

typedef struct {
    bool is_known;
    float value;
} FirstSum;

/* Called for each order in which the simulator runs the blocks. */
static void check_repeatable(void *out, void *data)
{
    FirstSum *first = data;
    float got = *(const float *)received(out), expected = *(const float *)out;
    int n = case_size("n");
    if (!(fabsf(got - expected) <= sum_tolerance(n, n)))
        reject(out, 0, "the sum is %.9g, but should be %.9g", got, expected);
    else if (first->is_known && got != first->value)
        reject(out, 0, "the sum is %.9g, but was %.9g with the blocks in another order", got,
               first->value);
    *first = (FirstSum){true, got};
}

SUITE("n=20001..20003", "n=1", "n=31", "n=1024", "n=70000 budget", "n=100000..110000 reals",
      LARGE("n=4198401"), SAMPLED(LONGEST))
{
    int n = case_size("n");
    float *in = INPUT(float, "in", n), *out = OUTPUT(float, "out", 1);

    FirstSum first = {0};
    if (case_has("reals"))
        compare_with(out, check_repeatable, &first);
    else
        fill_with_quarters(in, n);
    *out = total_of(in, n);
    CALL(in, out, n);

    at_most(counted(LAUNCHES), 1, "Let the block with the last ticket add up the blocks' sums.");
    if (case_has("budget")) {
        Measure adds = executed("atom.f32|red.f32|atom.f64|red.f64");
        adds.what = "floating-point atomics";
        at_most(adds, 0, "They add in the order of arrival. Store each block's sum instead.");
        at_most(per(counted(GLOBAL_ATOMICS), n / 16.0, "16 elements"), 1,
                "One thread takes a ticket for its whole block.");
        at_least(counted(GRID_BLOCKS), 4, "Let many blocks each sum a share.");
        read_side_by_side(in, n);
    }
}
