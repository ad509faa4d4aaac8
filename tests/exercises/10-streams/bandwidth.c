#include "judge/suite.h"
#include "oracle.c"

#include <string.h>

enum { PAGEABLE, PINNED, KINDS };

static void check_rates(void *rates, void *unused)
{
    (void)unused;
    const float *got = received(rates);
    for (int kind = 0; kind < KINDS; kind++)
        if (!(got[kind] > 0 && isfinite(got[kind])))
            reject(rates, kind, "%g is not a rate", got[kind]);
}

static const Operation *last_record(const Operation *log, const Operation *query, uint64_t event)
{
    const Operation *record = NULL;
    for (const Operation *op = log; op < query; op++)
        if (op->kind == OP_EVENT_RECORD && op->event == event)
            record = op;
    return record;
}

/* The bytes uploaded between a query's two events; 0 if any came from the other kind of memory. */
static size_t bytes_timed(const Operation *log, const Operation *query, int kind)
{
    const Operation *start = last_record(log, query, query->event);
    const Operation *stop = last_record(log, query, query->end_event);
    size_t bytes = 0;
    for (const Operation *op = start; start && stop && op < stop; op++)
        if (op->kind == OP_COPY_TO_DEVICE && ordered_before(start, op) &&
            ordered_before(op, stop)) {
            if (op->is_pinned != (kind == PINNED))
                return 0;
            bytes += op->bytes;
        }
    return bytes;
}

/* A learner may time several copies, and report any one of them or an average. */
static void check_measured(float rate, int kind)
{
    size_t count;
    const Operation *log = operations(&count);
    double lowest = HUGE_VAL, highest = 0;
    for (const Operation *op = log; op < log + count; op++) {
        size_t bytes = op->kind == OP_ELAPSED_TIME ? bytes_timed(log, op, kind) : 0;
        if (bytes > 0) {
            lowest = fmin(lowest, gigabytes_per_second(bytes, op->milliseconds));
            highest = fmax(highest, gigabytes_per_second(bytes, op->milliseconds));
        }
    }

    technique(highest > 0,
              "Record an event before the copy and one after it, in the same stream. Pinned "
              "memory comes from cudaMallocHost.",
              "no copy from %s memory was timed between two events",
              kind == PINNED ? "pinned" : "pageable");
    if (highest > 0)
        technique(rate >= 0.98 * lowest && rate <= 1.02 * highest,
                  "The time is in milliseconds, and a GB is 10^9 bytes.",
                  "rates[%d] is %g, but your events measured %g GB/s", kind, rate, highest);
}

SUITE("bytes=1000", "bytes=1", "bytes=200000..300000 budget", LARGE("bytes=4000000"))
{
    size_t bytes = case_size("bytes");
    unsigned char *host = on_host(INPUT(unsigned char, "host", bytes));
    unsigned char *device = OUTPUT(unsigned char, "device", bytes);
    float *rates = on_host(OUTPUT(float, "rates", KINDS));

    memcpy(device, host, bytes);
    compare_with(rates, check_rates, NULL);
    CALL(host, device, rates, bytes);

    if (case_has("budget")) {
        const float *got = received(rates);
        check_measured(got[PAGEABLE], PAGEABLE);
        check_measured(got[PINNED], PINNED);
        at_most(counted(LEAKED_ALLOCATIONS), 0, "Give pinned memory back with cudaFreeHost.");
    }
}
