/* The matmuls have one contract, and each rung of the ladder adds a budget to those before it. */
#ifndef WARPSCHOOL_TESTS_LADDER_H
#define WARPSCHOOL_TESTS_LADDER_H

#include "basics.h"
#include "oracle.c"

/* Past one tile of 128 in each direction, with every mixture of aligned and unaligned rows. */
#define MATMUL_CASES                                                                   \
    "m=37 n=45 k=35", "m=1 n=1 k=1", "m=3 n=261 k=8", "m=259 n=4 k=5", "m=5 n=6 k=99", \
        "m=129..140 n=132..140/4 k=12"

/* Each size in turn is too long for one block. With large tiles these would be slow to simulate. */
#define LONG_CASES "m=1030 n=2 k=3", "m=2 n=1030 k=3", "m=2 n=3 k=1030"

/* Whole tiles of every usual size, and enough of k to fill a pipeline. */
#define TILE_BUDGET_CASE "m=128 n=128 k=64 budget"

typedef struct {
    const float *a, *b, *c;
    double outputs, multiply_adds;
} Product;

static inline Product judge_matmul(void)
{
    int m = case_size("m"), n = case_size("n"), k = case_size("k");
    float *a = INPUT(float, "a", m, k), *b = INPUT(float, "b", k, n), *c = OUTPUT(float, "c", m, n);

    double *tolerance = tolerances(c);
    matmul(a, b, c, tolerance, m, n, k);
    for (int i = 0; i < m * n; i++)
        tolerance[i] = sum_tolerance(k + 1, tolerance[i]);
    CALL(a, b, c, m, n, k);
    return (Product){a, b, c, (double)m * n, (double)m * n * k};
}

static inline Measure per_multiply_add(Measure measure, Product product)
{
    return per(measure, product.multiply_adds, "multiply-add");
}

static inline void stages_tiles(Product product)
{
    const char *from_tiles = "Multiply the values in the __shared__ tiles.";
    at_most(per_multiply_add(counted(GLOBAL_LOAD_BYTES), product), 2.5,
            "Load each element of a tile once for the whole block, into shared memory.");
    must_feed(product.c, "ld.shared", 0.9, from_tiles);
    at_least(per_multiply_add(counted(SHARED_LOAD_BYTES), product), 0.25, from_tiles);
    spread_over_threads(product.outputs, "elements of c", 1024,
                        "Give each tile of c a block, whose threads share the work.");
}

static inline void reuses_registers(Product product)
{
    stages_tiles(product);
    at_most(per_multiply_add(counted(SHARED_LOAD_BYTES), product), 5.5,
            "Give each thread a patch of c, and use each value that it loads for a whole row or "
            "column of the patch.");
    at_most(per_multiply_add(counted(LOCAL_ACCESSES), product), 0.25,
            "An array stays in registers only if every index is known when compiling: give its "
            "loops constant bounds.");
}

#endif
