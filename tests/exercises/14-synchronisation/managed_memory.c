#include "basics.h"
#include "oracle.c"

static void check_prefetches(size_t sample_bytes)
{
    size_t count, copied = 0, prefetched = 0;
    const Operation *log = operations(&count), *launch = last_operation(OP_LAUNCH);
    for (const Operation *op = log; op < log + count; op++) {
        if (op->kind == OP_COPY_TO_DEVICE || op->kind == OP_COPY_TO_HOST)
            copied += op->bytes;
        if (op->kind == OP_PREFETCH && launch && op < launch)
            prefetched += op->bytes;
    }
    technique(copied == 0, "The host can read and write managed memory directly.",
              "cudaMemcpy and its kin move %zu bytes to or from the host", copied);
    technique(prefetched >= sample_bytes,
              "Call prefetch_to_gpu on the samples, between filling them in and the launch.",
              "%zu bytes are prefetched after they are filled in, and the samples have %zu",
              prefetched, sample_bytes);
}

SUITE("count=3 shortest=20 longest=100", "count=1 shortest=1 longest=1",
      "count=20..40 shortest=1 longest=700 budget", LARGE("count=10000 shortest=1 longest=20"),
      LARGE("count=1 shortest=2000000 longest=2000000"))
{
    int count = case_size("count"), total = 0;
    int *lengths = on_host(INPUT(int, "lengths", count));
    for (int track = 0; track < count; track++)
        total += lengths[track] = random_int(case_size("shortest"), case_size("longest"));
    float *in = on_host(INPUT(float, "in", total)), *out = on_host(OUTPUT(float, "out", total));
    float *peaks = on_host(OUTPUT(float, "peaks", count));

    normalise(in, lengths, out, peaks, count);
    within(out, 0, 8 * FLOAT_ROUNDING);
    CALL(in, lengths, out, peaks, count);

    at_most(counted(LEAKED_ALLOCATIONS), 0, "Call cudaFree for every cudaMallocManaged.");
    if (case_has("budget")) {
        must_come_from_device(out, "div.f32|mul.f32|div.f64|mul.f64");
        check_prefetches(total * sizeof(float));
    }
}
