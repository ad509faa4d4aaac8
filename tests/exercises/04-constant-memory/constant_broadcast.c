#include "basics.h"
#include "oracle.c"

SUITE("n=100", "n=1", "n=257", "n=4000..6000 budget")
{
    int n = case_size("n");
    float *curve = on_host(INPUT(float, "curve", TERMS));
    float *gains = on_host(INPUT(float, "gains", SENSORS));
    unsigned char *sensor = INPUT(unsigned char, "sensor", n);
    float *x = INPUT(float, "x", n), *y = OUTPUT(float, "y", n);

    constant_broadcast(curve, gains, sensor, x, y, tolerances(y), n);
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
    }
}
