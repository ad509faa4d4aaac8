#include "ladder.h"

SUITE(MATMUL_CASES, "m=16 n=16 k=16", LARGEST_CASES)
{
    judge_matmul();
}
