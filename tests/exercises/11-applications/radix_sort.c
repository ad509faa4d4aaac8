#include "judge/suite.h"
#include "oracle.c"

SUITE("n=40 bits=1", "n=40 bits=2", "n=1 bits=5", "n=100 bits=32", "n=300 bits=4 ones",
      "n=70 bits=31 ones", "n=1025..1300 bits=9", "n=4096 bits=3 budget", LARGE("n=65536 bits=9"))
{
    int n = case_size("n"), bits = case_size("bits");
    unsigned *in = INPUT(unsigned, "in", n), *out = OUTPUT(unsigned, "out", n);

    /* Keys that look like padding, of either kind. */
    for (int i = 0; case_has("ones") && i < n; i++)
        in[i] = i % 4 == 0 ? UINT32_MAX : i % 4 == 1 ? 0 : in[i] | UINT32_MAX >> (32 - bits);
    if (!case_is_sampled()) /* only estimates of speed are, and they compare nothing */
        sort_by_low_bits(in, out, bits, n);
    CALL(in, out, bits, n);

    if (case_has("budget")) {
        const char *advice = "Count, scan and scatter: a key's place comes from a scan, not from "
                             "looking at all the other keys.";
        at_most(per(counted(GLOBAL_LOAD_BYTES), n * bits, "key and bit"), 128, advice);
        at_most(per(counted(THREAD_INSTRUCTIONS), n * bits, "key and bit"), 3000, advice);
        at_most(counted(BUSIEST_WARP), 30000, "Share the keys out among many blocks.");
    }
}
