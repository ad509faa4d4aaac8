#include "basics.h"
#include "oracle.c"

/* The frequency is an exponential, so its argument's rounding is a relative error in the angle.
 * That moves a point, at most sqrt(2) from the origin, along its circle. Fast intrinsics fit. */
static double turning_error(double angle, double frequency)
{
    return sqrt(2) * FLOAT_ROUNDING * (angle * (8 - 8 * log(frequency)) + 32);
}

SUITE("tokens=5 heads=3 last=40", "tokens=1 heads=1 last=1", "tokens=70..90 heads=1 last=500",
      "tokens=3 heads=128 last=100", "tokens=6 heads=5 last=100000",
      "tokens=9..12 heads=48 last=2000 budget", SAMPLED("tokens=100000 heads=128 last=2000"))
{
    int tokens = case_size("tokens"), heads = case_size("heads");
    int last = case_has("last") ? case_size("last") : tokens;
    float *x = in_out(INPUT(float, "x", tokens, heads, DIM));
    int *positions = INPUT(int, "positions", tokens);
    fill_random(positions, 0, last);
    positions[0] = last;

    Rotation rotation = {x, positions, heads};
    expect_each(x, rotated_at, &rotation);
    if (case_is_sampled()) {
        within(x, turning_error(last, 1), 0); /* the fastest pair's is the largest */
    } else {
        double *allowed = tolerances(x);
        for (int i = 0; i < tokens * heads * DIM; i++)
            allowed[i] = turning_error(angle_at(i, &rotation), frequency_at(i));
    }
    CALL(x, positions, tokens, heads);

    if (case_has("budget")) {
        const char *by_lanes = "Give each token a warp or a block, with a lane for each pair.";
        double elements = tokens * heads * DIM;
        at_most(per(counted(THREAD_INSTRUCTIONS), elements, "element"), 40,
                "The angle is the same in every head: work out its sine and cosine once.");
        at_most(per(counted_in(GLOBAL_LOAD_SECTORS, x), elements, "element"), 0.5, by_lanes);
        spread_over_threads(tokens, "tokens", 0.25, by_lanes);
    }
}
