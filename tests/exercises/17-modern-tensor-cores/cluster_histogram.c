#include "basics.h"
#include "oracle.c"

/* So few that merging them costs little, however many clusters there are. */
enum { FEW_VALUES = 8 };

SUITE("n=9000 spread", "n=0", "n=10001..10999 few", LARGE("n=1"), LARGE("n=900001"),
      LARGE("n=20000769 same"), SAMPLED(LONGEST))
{
    int n = case_size("n");
    unsigned short *keys = INPUT(unsigned short, "keys", n);
    unsigned *bins = OUTPUT(unsigned, "bins", BINS);

    for (int i = 0; i < n && case_has("few"); i++)
        keys[i] = (unsigned short)(random_int(0, FEW_VALUES - 1) * (BINS - 1) / (FEW_VALUES - 1));
    for (int i = 0; i < n && case_has("same"); i++)
        keys[i] = keys[0];
    if (!case_is_sampled())
        cluster_histogram(keys, bins, n);
    CALL(keys, bins, n);

    if (case_has("spread")) {
        must_feed(bins, "mapa", 0.05,
                  "Give each block of a cluster a slice of the bins, and reach the slices of the "
                  "others with map_shared_rank.");
        at_most(per(counted_in(GLOBAL_LOAD_BYTES, keys), n, "key"), 3,
                "Read each key once, and count it in whichever block owns its bin.");
        spread_beyond_a_warp();
    } else if (case_has("few")) {
        at_most(per(counted(GLOBAL_ATOMICS), n, "key"), 0.5,
                "Count in shared memory, and then add only the bins that are not zero.");
    }
}
