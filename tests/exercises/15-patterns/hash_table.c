#include "basics.h"
#include "oracle.c"

#include <string.h>

/* Every one of the different keys appears, and half of the queries ask for others. Keys
 * are multiples of an even number, so 0 is among them and the mark of an empty slot is not. */
static void fill_keys(unsigned *keys, unsigned *queries, int different)
{
    unsigned multiplier = case_has("budget") ? 1024 : 4 * (unsigned)random_bits() + 2;
    for (size_t i = 0; i < period(keys); i++)
        keys[i] =
            multiplier * (unsigned)(i < (size_t)different ? (int)i : random_int(0, different - 1));
    for (size_t j = 0; j < period(queries); j++)
        queries[j] = multiplier * (unsigned)(j == 0 ? 0 : random_int(0, 2 * different));
    /* In a large table that is full, each missing key would walk half of it. */
    if (case_has("present"))
        memcpy(queries, keys, period(queries) * sizeof *keys);
}

static double nothing(size_t index, const void *data)
{
    (void)index;
    (void)data;
    return 0;
}

SUITE("n=60 m=40 slots=64 different=20", "n=1 m=1 slots=2 different=1",
      "n=300..400 m=33 slots=8 different=3", "n=100 m=257..400 slots=64 different=63",
      "n=200 m=100 slots=128 different=127", "n=3000 m=3000 slots=4096 different=2048 budget",
      LARGE("n=4095 m=4095 slots=4096 different=4095 present"),
      LARGE("n=300001 m=300003 slots=524288 different=200000"),
      SAMPLED("n=100000000 m=100000000 slots=268435456"))
{
    int n = case_size("n"), m = case_size("m"), slots = case_size("slots");
    unsigned *keys = INPUT(unsigned, "keys", n), *queries = INPUT(unsigned, "queries", m);
    int *values = INPUT(int, "values", n), *answers = OUTPUT(int, "answers", m);
    Slot *table = SCRATCH(Slot, "table", slots);

    fill_keys(keys, queries, case_is_sampled() ? slots / 2 : case_size("different"));
    if (case_is_sampled()) {
        fill_random(values, 0, 0);
        expect_each(answers, nothing, NULL);
    } else {
        sum_by_key(keys, values, n, queries, answers, m);
    }
    CALL(keys, values, n, queries, answers, m, table, slots);

    if (case_has("budget")) {
        Measure accesses = counted(GLOBAL_LOADS);
        accesses.value += counted(GLOBAL_ATOMICS).value;
        accesses.what = "global loads and atomics";
        at_most(per(accesses, n + m, "key and query"), 16,
                "Start each walk from a hash that mixes all the key's bits, and stop at an empty "
                "slot.");
        spread_over_threads(n + m, "keys and queries", 64,
                            "Give each key a thread, and each query.");
    }
}
