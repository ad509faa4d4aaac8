#include "judge/suite.h"
#include "oracle.c"

SUITE("n=40", "n=1", "n=33 negative", "n=33 repeats", "n=200..300 budget")
{
    int n = case_size("n");
    float *samples = INPUT(float, "samples", SAMPLES, n), *top = OUTPUT(float, "top", KEEP, n);

    if (case_has("negative"))
        fill_random(samples, -9000, -1000);
    if (case_has("repeats"))
        for (int i = 0; i < SAMPLES * n; i++)
            samples[i] = (float)random_int(1, 30);

    register_pressure(samples, top, n);
    CALL(samples, top, n);

    if (case_has("budget")) {
        const char *fewer = "Keep fewer values alive: only the best four so far matter.";
        at_most(counted(SPILL_BYTES), 0, fewer);
        at_most(counted(STACK_BYTES), 0,
                "Index arrays only with constants, or with the counters of loops that unroll.");
        at_most(counted(REGISTERS), 56, fewer);
        at_most(per(counted_in(GLOBAL_LOAD_BYTES, samples), SAMPLES * n, "sample"),
                2 * sizeof(float), "Find all four in one pass over the samples.");
    }
}
