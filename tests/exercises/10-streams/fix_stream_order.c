#include "judge/suite.h"
#include "oracle.c"

enum { KERNELS = 4 };

static void check_order(void)
{
    size_t count, launched = 0;
    const Operation *log = operations(&count), *launches[KERNELS], *wait = NULL;
    for (const Operation *op = log; op < log + count; op++) {
        if (op->kind == OP_SYNCHRONIZE && launched > 0 && launched < KERNELS)
            wait = op;
        if (op->kind == OP_LAUNCH && launched++ < KERNELS)
            launches[launched - 1] = op;
    }

    technique(launched == KERNELS, "Keep the four launches, and add events between them.",
              "there were %zu launches", launched);
    if (launched != KERNELS)
        return;
    technique(!wait, "Let the stream do the waiting, with cudaStreamWaitEvent.",
              "the host waits between the launches, on line %u", wait ? wait->line : 0);
    technique(!ordered_before(launches[1], launches[2]),
              "Keep them in different streams, and record x's event before either is launched.",
              "the kernel on line %u cannot start until the one on line %u has finished",
              launches[2]->line, launches[1]->line);
}

SUITE("n=100", "n=1", "n=3000..5000 budget", LARGE("n=100000"))
{
    int n = case_size("n");
    int *in = INPUT(int, "in", n), *out = OUTPUT(int, "out", n);

    fix_stream_order(in, out, n);
    CALL(in, out, n);

    if (case_has("budget"))
        check_order();
}
