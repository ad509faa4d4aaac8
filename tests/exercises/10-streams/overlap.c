#include "judge/suite.h"
#include "oracle.c"

/* A launch that works on a chunk lies between an upload and a download; an idle one need not. */
static bool is_a_stage(const Operation *launch, const Operation *log, size_t count)
{
    bool fed = false, drained = false;
    for (const Operation *op = log; op < log + count; op++) {
        fed |= op->kind == OP_COPY_TO_DEVICE && ordered_before(op, launch);
        drained |= op->kind == OP_COPY_TO_HOST && ordered_before(launch, op);
    }
    return launch->kind == OP_LAUNCH && fed && drained;
}

static bool overlaps_a_kernel(const Operation *copy, const Operation *log, size_t count)
{
    for (const Operation *op = log; op < log + count; op++)
        if (op->kind == OP_LAUNCH && !ordered_before(op, copy) && !ordered_before(copy, op) &&
            is_a_stage(op, log, count))
            return true;
    return false;
}

static void check_overlap(OperationKind direction, const char *name)
{
    size_t count, bytes = 0, overlapped = 0;
    const Operation *log = operations(&count);
    for (const Operation *op = log; op < log + count; op++)
        if (op->kind == direction) {
            bytes += op->bytes;
            if (op->is_pinned && overlaps_a_kernel(op, log, count))
                overlapped += op->bytes;
        }
    technique(overlapped > 0 && 3 * overlapped >= bytes,
              "Give each chunk's copies and launch one stream of its own, and wait only when all "
              "the chunks are queued.",
              "%zu of the %zu bytes %s can overlap a kernel, and a third must", overlapped, bytes,
              name);
}

SUITE("n=1001", "n=1", "n=5", "n=4096", "n=20000..30000 budget", "n=2000000")
{
    int n = case_size("n");
    float *in = on_pinned_host(INPUT(float, "in", n));
    float *out = on_pinned_host(OUTPUT(float, "out", n));

    overlap(in, out, n);
    within(out, 0, 8 * FLOAT_ROUNDING);
    CALL(in, out, n);

    if (case_has("budget")) {
        must_come_from_device(out, "mul.f32|mul.f64|fma");
        check_overlap(OP_COPY_TO_DEVICE, "uploaded");
        check_overlap(OP_COPY_TO_HOST, "downloaded");
    }
}
