/* Budgets that many suites share: the launch's shape, the spread of the work, and coalescing. */
#ifndef WARPSCHOOL_TESTS_BASICS_H
#define WARPSCHOOL_TESTS_BASICS_H

#include "judge/suite.h"

/* The longest array is one past a multiple of 4096, which is where a float rounds it to. So a grid
 * that is counted in floats, or forgets its last block, falls short. */
#define LONGEST "n=999997441"

static inline void launched_once_as(int blocks, int threads)
{
    const char *advice = "Launch once, with <<<blocks, threads>>>.";
    double used_blocks = counted(GRID_BLOCKS).value, used_threads = counted(BLOCK_THREADS).value;

    at_most(counted(LAUNCHES), 1, advice);
    technique(used_blocks == blocks && used_threads == threads, advice,
              "the launch was <<<%.0f, %.0f>>>, and <<<%d, %d>>> was asked for", used_blocks,
              used_threads, blocks, threads);
}

static inline void launched_once_within(int blocks)
{
    const char *advice = "Launch once, with at most `blocks` blocks that loop over the tiles.";
    at_most(counted(LAUNCHES), 1, advice);
    at_most(counted(GRID_BLOCKS), blocks, advice);
}

/* NULL if there was none. */
static inline const Operation *last_operation(OperationKind kind)
{
    size_t count;
    const Operation *log = operations(&count);
    while (count-- > 0)
        if (log[count].kind == kind)
            return &log[count];
    return NULL;
}

/* The host's first wait that covers its last launch, or NULL. */
static inline const Operation *wait_for_last_launch(void)
{
    size_t count;
    const Operation *log = operations(&count), *launch = last_operation(OP_LAUNCH);
    for (const Operation *op = launch; launch && op < log + count; op++)
        if (op->kind == OP_SYNCHRONIZE && ordered_before(launch, op))
            return op;
    return NULL;
}

/* Threads count by how long they ran beside the busiest warp, so launching idle ones is no help. */
static inline double busy_threads(void)
{
    return counted(THREAD_INSTRUCTIONS).value / fmax(counted(BUSIEST_WARP).value, 1);
}

static inline void spread_over_threads(double items, const char *what, double limit,
                                       const char *advice)
{
    at_most(per((Measure){.value = items, .what = what}, busy_threads(), "busy thread"), limit,
            advice);
}

/* For exercises about something else: vector_add's lesson still holds. */
static inline void spread_beyond_a_warp(void)
{
    at_least((Measure){.value = busy_threads(), .what = "busy threads"}, 48,
             "Give each element a thread of its own, in as many blocks as it takes.");
}

/* Refuses only a sector for every element, which is what a chunk for each thread costs. A short
 * run for each thread is fair: the cache keeps its sectors until the thread has used them. */
static inline void read_side_by_side(const void *input, double elements)
{
    enum { SHORT_RUN_BYTES = 64 };
    if (counted_in(GLOBAL_LOAD_BYTES, input).value <= SHORT_RUN_BYTES * counted(GRID_THREADS).value)
        return;
    at_most(per(counted_in(GLOBAL_LOAD_SECTORS, input), elements, "element"), 0.75,
            "Let neighbouring threads read neighbouring elements, as a grid-stride loop does.");
}

/* By the element, not by the request: that suits any access width, and extra requests that happen
 * to be cheap cannot improve it. */
static inline Measure per_32(Measure measure, double elements)
{
    return per(measure, elements / 32, "32 elements");
}

static inline Measure sectors_moved(void)
{
    Measure loads = counted(GLOBAL_LOAD_SECTORS), stores = counted(GLOBAL_STORE_SECTORS);
    Measure both = loads.value >= stores.value ? loads : stores;
    both.value = loads.value + stores.value;
    both.what = "sectors loaded and stored";
    return both;
}

/* What a table costs that is kept in global memory. The arrays end with NULL. */
static inline Measure bytes_loaded_besides(const char *what, const void *const *arrays)
{
    Measure rest = counted(GLOBAL_LOAD_BYTES);
    rest.what = what;
    for (; *arrays; arrays++)
        rest.value -= counted_in(GLOBAL_LOAD_BYTES, *arrays).value;
    return rest;
}
#define TABLE_BYTES(...)                                              \
    bytes_loaded_besides("bytes of tables loaded from global memory", \
                         (const void *[]){__VA_ARGS__, NULL})

static inline void comes_from_constant_memory(const void *output, const char *advice)
{
    must_feed(output, "ld.const", 0.9, advice);
}

static inline void comes_from_shared_memory(const void *output, const char *advice)
{
    must_feed(output, "ld.shared", 0.75, advice);
}

#endif
