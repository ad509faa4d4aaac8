#include "ladder.h"

SUITE(MATMUL_CASES, LONG_CASES, "m=256 n=256 k=8 budget", LARGEST_CASES)
{
    Product product = judge_matmul();

    if (case_has("budget")) {
        at_most(per(counted(GLOBAL_LOAD_SECTORS), product.multiply_adds / 32, "32 multiply-adds"),
                7, "Take the column from threadIdx.x, in a block at least 8 threads wide.");
        gives_each_element_a_thread(product);
    }
}
