#include "ladder.h"

static void loads_vectors(const float *matrix)
{
    double loads = counted_in(GLOBAL_LOADS, matrix).value;
    at_least(per(counted_in(GLOBAL_LOAD_BYTES, matrix), loads, "load"), 12,
             "When a matrix's width is a multiple of 4, load its tile as float4s.");
}

SUITE(MATMUL_CASES, TILE_BUDGET_CASE, LARGEST_CASES)
{
    Product product = judge_matmul();

    if (case_has("budget")) {
        reuses_registers(product);
        loads_vectors(product.a);
        loads_vectors(product.b);
        must_feed(product.c, "ld.global.v4|ld.global.v2.u64|ld.global.v2.b64|cp.async", 0.9,
                  "Fill the tiles from the float4s that you load.");
    }
}
