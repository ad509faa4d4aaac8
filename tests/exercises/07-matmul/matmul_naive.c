#include "ladder.h"

SUITE(MATMUL_CASES, LONG_CASES, "m=256 n=256 k=4 budget")
{
    Product product = judge_matmul();

    if (case_has("budget"))
        spread_over_threads(product.outputs, "elements of c", 160,
                            "Give each element of c a thread of its own.");
}
