#include "judge/suite.h"
#include "oracle.c"

static bool runs_beside_another(const Operation *launch, const Operation *log, size_t count)
{
    for (const Operation *op = log; op < log + count; op++)
        if (op->kind == OP_LAUNCH && op->gpu != launch->gpu &&
            (op->thread != launch->thread ||
             (!ordered_before(op, launch) && !ordered_before(launch, op))))
            return true;
    return false;
}

static double work_on(unsigned gpu, const Operation *log, size_t count)
{
    double work = 0;
    for (const Operation *op = log; op < log + count; op++)
        work += op->gpu == gpu ? op->work : 0;
    return work;
}

static void check_sharing(int n, int gpus)
{
    size_t count;
    const Operation *log = operations(&count);
    double all = 0, overlapped = 0, copied = 0;
    for (const Operation *op = log; op < log + count; op++) {
        all += op->work;
        if (op->kind == OP_LAUNCH && runs_beside_another(op, log, count))
            overlapped += op->work;
        if (op->kind >= OP_COPY_TO_DEVICE && op->kind <= OP_COPY_ON_DEVICE)
            copied += (double)op->bytes / sizeof(float);
    }
    for (int gpu = 0; gpu < gpus; gpu++) {
        double share = work_on((unsigned)gpu, log, count) / fmax(all, 1), least = 2.0 / 3 / gpus;
        technique(share >= least,
                  "Ask cudaGetDeviceCount how many there are, give each an equal slab, and call "
                  "cudaSetDevice before each launch.",
                  "device %d of %d does %.0f%% of the work, and must do %.0f%%", gpu, gpus,
                  100 * share, 100 * least);
        if (share < least)
            return;
    }
    technique(2 * overlapped >= all,
              "Queue a step for every device before the host waits, and every device's waits "
              "before any event is recorded again.",
              "%.0f%% of the work is free to run beside another device's, and half must be",
              100 * overlapped / all);
    at_most(counted(PEAK_ALLOCATED_BYTES), floor(1.5 * 2 * n * sizeof(float) / gpus),
            "Let each device hold only its own slab, and the halos.");
    at_most((Measure){.value = copied, .what = "floats copied"}, 4.0 * n,
            "Leave the slabs on their devices, and exchange only the edges.");
}

SUITE("n=301 steps=3", "n=64 steps=100", "n=513 steps=1", "n=5000..7000 steps=6..9 budget",
      "n=300 steps=4 gpus=1", "n=5000..7000 steps=5 gpus=3 budget", LARGE("n=65 steps=12 gpus=8"),
      LARGE("n=1000000 steps=2"))
{
    int n = case_size("n"), steps = case_size("steps"), gpus = 2;
    float *in = on_pinned_host(INPUT(float, "in", n));
    float *out = on_pinned_host(OUTPUT(float, "out", n));
    if (case_has("gpus"))
        simulate_gpus(gpus = case_size("gpus"));

    two_gpus(in, out, n, steps);
    within(out, 4 * steps * FLOAT_ROUNDING, 0);
    CALL(in, out, n, steps);

    if (case_has("budget")) {
        must_come_from_device(out, "add.f32|add.f64|mul.f32|mul.f64|fma");
        check_sharing(n, gpus);
    }
}
