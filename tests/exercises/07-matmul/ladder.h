/* The matmuls have one contract, and each rung of the ladder adds a budget to those before it. */
#ifndef WARPSCHOOL_TESTS_LADDER_H
#define WARPSCHOOL_TESTS_LADDER_H

#include "basics.h"
#include "oracle.c"
#include "sizes.h"

/* Past one tile of 128 in each direction, with every mixture of aligned and unaligned rows. */
#define MATMUL_CASES                                                                   \
    "m=37 n=45 k=35", "m=1 n=1 k=1", "m=3 n=261 k=8", "m=259 n=4 k=5", "m=5 n=6 k=99", \
        "m=129..140 n=132..140/4 k=12"

/* Each size in turn is too long for one block. With large tiles these would be slow to simulate. */
#define LONG_CASES "m=1030 n=2 k=3", "m=2 n=1030 k=3", "m=2 n=3 k=1030"

#define LARGEST_CASES LARGE("m=2 n=3 k=16384"), LARGEST_PRODUCTS(4), LARGEST_FACTORS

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

    Factors factors = {a, b, n, k, .are_halves = false};
    if (case_is_sampled()) {
        expect_each(c, product_at, &factors);
        within(c, sum_tolerance(k + 1, k), 0);
    } else {
        double *tolerance = tolerances(c);
        matmul(a, b, c, tolerance, m, n, k);
        for (int i = 0; i < m * n; i++)
            tolerance[i] = sum_tolerance(k + 1, tolerance[i]);
    }
    CALL(a, b, c, m, n, k);
    return (Product){a, b, c, (double)m * n, (double)m * n * k};
}

static inline Measure per_multiply_add(Measure measure, Product product)
{
    return per(measure, product.multiply_adds, "multiply-add");
}

static inline void sums_in_registers(Product product)
{
    Measure writes = counted_in(GLOBAL_STORES, product.c);
    writes.value += counted_in(GLOBAL_ATOMICS, product.c).value;
    at_most(per_multiply_add(writes, product), 0.75,
            "Keep the sum in a local variable, and store it once.");
}

static inline void gives_each_element_a_thread(Product product)
{
    spread_over_threads(product.outputs, "elements of c", 160,
                        "Give each element of c a thread of its own.");
    sums_in_registers(product);
}

static inline double sectors_asked_again(const float *matrix)
{
    return counted_in(GLOBAL_LOAD_SECTORS, matrix).value - counted_in(FRESH_SECTORS, matrix).value;
}

/* 1 is perfect, and a sector for each float makes 8. A thread may take a few neighbouring floats
 * one by one, so a sector that its warp asks for again counts once. */
static inline void wastes_few_sectors(Product product, double limit)
{
    Measure fetched = counted(GLOBAL_LOAD_SECTORS);
    if (32 * fetched.value > limit * counted(GLOBAL_LOAD_BYTES).value)
        fetched.value -= sectors_asked_again(product.a) + sectors_asked_again(product.b);
    fetched.value *= 32;
    fetched.what = "bytes of sectors fetched";
    at_most(per(fetched, counted(GLOBAL_LOAD_BYTES).value, "byte loaded"), limit,
            "Fill the tiles with neighbouring lanes along a row of the matrix.");
}

static inline void loads_once_for_the_block(const float *matrix)
{
    at_most(per(counted_in(REPEATED_LOADS, matrix), counted_in(GLOBAL_LOADS, matrix).value, "load"),
            0.6, "Let one thread load each element, and the others take it from shared memory.");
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
    loads_once_for_the_block(product.a);
    loads_once_for_the_block(product.b);
    sums_in_registers(product);
    at_most(per(counted(SHARED_WAVEFRONTS), product.multiply_adds / 32, "32 multiply-adds"), 7,
            "These are bank conflicts. Let neighbouring lanes read along a row of a tile.");
}

static inline void reuses_registers(Product product)
{
    stages_tiles(product);
    wastes_few_sectors(product, 6);
    at_most(per_multiply_add(counted(SHARED_LOAD_BYTES), product), 5.5,
            "Give each thread a patch of c, and use each value that it loads for a whole row or "
            "column of the patch.");
    at_most(per_multiply_add(counted(LOCAL_ACCESSES), product), 0.25,
            "An array stays in registers only if every index is known when compiling: give its "
            "loops constant bounds.");
}

#endif
