#include "basics.h"
#include "oracle.c"

#include <string.h>

SUITE("n=1000", "n=1", "n=15", "n=8192", "n=20001..20015", "n=70001 equal", "n=600000 budget",
      LARGE("n=20000769 equal"), SAMPLED(LONGEST))
{
    int n = case_size("n");
    unsigned char *in = INPUT(unsigned char, "in", n);
    unsigned *bins = OUTPUT(unsigned, "bins", 256);

    if (case_has("equal"))
        memset(in, 255, n); /* more than a counter of 16 bits can hold */
    for (int i = 0; case_has("budget") && i < n; i++)
        in[i] = 'a' + in[i] % 32;
    int length = (int)period(in);
    histogram(in, bins, length);
    for (int bin = 0; bin < 256; bin++)
        bins[bin] *= n / length;
    histogram(in, bins, n % length);
    CALL(in, bins, n);

    /* Only so long an array tells a block for every few bytes from a grid that fills the GPU. */
    if (case_is_sampled())
        at_most(
            per(counted(GRID_BLOCKS), n / 1e6, "million bytes"), 1000,
            "A block that counts few bytes saves nothing. Launch fewer, with a grid-stride loop.");
    if (case_has("budget")) {
        at_most(per(counted(GLOBAL_ATOMICS), n, "byte"), 0.5,
                "Count in shared memory, and give each block enough bytes to be worth its merge.");
        must_feed(bins, "ld.shared|atom.shared", 32.0 / 256,
                  "Give each block a histogram of its own in shared memory.");
        spread_over_threads(n, "bytes", 4096, "Launch more threads.");
        read_side_by_side(in, n);
    }
}
