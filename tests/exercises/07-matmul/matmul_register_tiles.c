#include "ladder.h"

SUITE(MATMUL_CASES, TILE_BUDGET_CASE)
{
    Product product = judge_matmul();

    if (case_has("budget"))
        reuses_registers(product);
}
