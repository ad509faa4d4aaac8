#include "ladder.h"

/* The edges are part of this lesson, so the budget holds for ragged sizes. */
SUITE(MATMUL_CASES, LONG_CASES, "m=121..127 n=121..127 k=61..63 budget", LARGEST_CASES)
{
    Product product = judge_matmul();

    if (case_has("budget")) {
        stages_tiles(product);
        wastes_few_sectors(product, 3.5);
    }
}
