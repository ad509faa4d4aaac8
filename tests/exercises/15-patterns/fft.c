#include "basics.h"
#include "oracle.c"

SUITE("n=8 batch=2", "n=2 batch=1", "n=4 batch=70..90", "n=32 batch=5", "n=64 batch=3..9",
      "n=512 batch=1", "n=2048 batch=1", "n=1024 batch=4 budget", SAMPLED("n=256 batch=1000000"),
      SAMPLED("n=2048 batch=131072"))
{
    int n = case_size("n"), batch = case_size("batch");
    float *in = INPUT(float, "in", batch, n, 2), *out = OUTPUT(float, "out", batch, n, 2);

    Signals signals;
    prepare_signals(&signals, in, n);
    expect_each(out, transformed_at, &signals);
    within(out, 1e-4 * sqrt(n), 0);
    CALL(in, out, n, batch);

    if (case_has("budget")) {
        const char *on_chip = "Keep the signal in shared memory through all the stages.";
        Measure loaded = counted_in(GLOBAL_LOAD_BYTES, in);
        loaded.value += counted_in(GLOBAL_LOAD_BYTES, out).value;
        loaded.what = "bytes loaded from in and out";
        at_most(per(counted(THREAD_INSTRUCTIONS), n * batch, "sample"), 2500,
                "Join transforms in pairs, in log2(n) stages of butterflies.");
        at_most(per(counted(GLOBAL_STORE_BYTES), n * batch, "sample"), 16, on_chip);
        at_most(per(loaded, n * batch, "sample"), 16, on_chip);
        spread_over_threads(n * batch, "samples", 64,
                            "Share a signal's butterflies among a block.");
    }
}
