#include "judge/suite.h"
#include "oracle.c"

SUITE("n=40 start=4 length=5", "n=1 start=31 length=1", "n=33 start=0 length=32",
      "n=33 start=7 length=0", "n=600..900 start=1..15 length=2..16 budget",
      LARGE("n=100000 start=3 length=20"))
{
    int n = case_size("n"), start = case_size("start"), length = case_size("length");
    unsigned *in = INPUT(unsigned, "in", n);
    unsigned *counts = OUTPUT(unsigned, "counts", n), *reversed = OUTPUT(unsigned, "reversed", n);
    unsigned *fields = OUTPUT(unsigned, "fields", n), *swapped = OUTPUT(unsigned, "swapped", n);

    if (n > 2) {
        in[n - 2] = 0;
        in[n - 1] = UINT32_MAX;
    }
    ptx_bit_ops(in, start, length, counts, reversed, fields, swapped, n);
    CALL(in, start, length, counts, reversed, fields, swapped, n);

    if (case_has("budget")) {
        const char *advice = "Return the result of that instruction, written in an asm statement.";
        must_pass_through(counts, in, "asm popc", advice);
        must_pass_through(reversed, in, "asm brev", advice);
        must_pass_through(fields, in, "asm bfe", advice);
        must_pass_through(swapped, in, "asm prmt", advice);
    }
}
