#include "ladder.h"

SUITE(MATMUL_CASES, "m=128 n=128 k=128 budget", LARGEST_CASES)
{
    Product product = judge_matmul();

    if (case_has("budget")) {
        reuses_registers(product);
        must_feed(product.c, "cp.async", 0.9, "Fill the tiles with start_copy.");
        at_least(per_multiply_add(counted(OVERLAPPED_FMAS), product), 0.4,
                 "Start the next tile's copies before multiplying this one, and wait for them "
                 "only afterwards.");
    }
}
