#include "ladder.h"

SUITE(MATMUL_CASES, LONG_CASES, "m=256 n=256 k=8 budget", LARGEST_CASES)
{
    Product product = judge_matmul();

    if (case_has("budget"))
        gives_each_element_a_thread(product);
}
