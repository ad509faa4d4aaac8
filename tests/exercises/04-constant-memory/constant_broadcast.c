#include "basics.h"
#include "oracle.c"

typedef struct {
    const float *curve, *gains, *x;
    const unsigned char *sensor;
} Problem;

static double reading_at(size_t i, const void *data)
{
    const Problem *p = data;
    float y;
    double error;
    constant_broadcast(p->curve, p->gains, &p->sensor[i], &p->x[i], &y, &error, 1);
    return y;
}

SUITE("n=100", "n=1", "n=257", "n=4000..6000 budget", SAMPLED(LONGEST))
{
    int n = case_size("n");
    float *curve = on_host(INPUT(float, "curve", TERMS));
    float *gains = on_host(INPUT(float, "gains", SENSORS));
    unsigned char *sensor = INPUT(unsigned char, "sensor", n);
    float *x = INPUT(float, "x", n), *y = OUTPUT(float, "y", n);

    Problem problem = {curve, gains, x, sensor};
    if (case_is_sampled()) {
        expect_each(y, reading_at, &problem);
        within(y, sum_tolerance(2 * TERMS + 8, TERMS), 0);
    } else {
        constant_broadcast(curve, gains, sensor, x, y, tolerances(y), n);
    }
    CALL(curve, gains, sensor, x, y, n);

    if (case_has("budget")) {
        const char *advice =
            "The whole warp reads the same term of the curve: make it __constant__.";
        Measure repeats = counted(CONSTANT_PASSES);
        repeats.value -= counted(CONSTANT_REQUESTS).value;
        repeats.what = "repeated passes of the constant cache";
        at_most(per_32(repeats, n), 2,
                "A table whose index differs between lanes belongs in global memory.");
        comes_from_constant_memory(y, advice);
        at_most(per(TABLE_BYTES(sensor, x, y), n, "element"), 16, advice);
        spread_beyond_a_warp();
    }
}
