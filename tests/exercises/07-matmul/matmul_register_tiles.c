#include "ladder.h"

SUITE(MATMUL_CASES, TILE_BUDGET_CASE, LARGEST_CASES)
{
    Product product = judge_matmul();

    if (case_has("budget"))
        reuses_registers(product);
}
