#include "judge/suite.h"
#include "oracle.c"

/* Returns how many of them lie inside the table. */
static int fill_indices(int *indices, int size, int n)
{
    const int edges[] = {0, size - 1, size, -1, INT32_MAX, INT32_MIN};
    int inside = 0;
    for (int i = 0; i < n; i++) {
        indices[i] = i < 6 ? edges[i] : random_int(-size / 2, size + size / 2);
        inside += is_inside(indices[i], size);
    }
    return inside;
}

/* With n a multiple of 32, the kernel's own bounds test splits no warp. */
SUITE("n=40 size=10", "n=1 size=1", "n=300..500 size=1", "n=1024 size=50..200 budget",
      LARGE("n=100000 size=100000"))
{
    int n = case_size("n"), size = case_size("size"), fallback = random_int(2000, 9000);
    int *table = INPUT(int, "table", size), *out = OUTPUT(int, "out", n);
    int *first = INPUT(int, "first", n), *second = INPUT(int, "second", n);
    int inside = fill_indices(first, size, n);
    inside += fill_indices(second, size, n);

    ptx_predicates(table, first, second, fallback, out, size, n);
    CALL(table, first, second, fallback, out, size, n);

    if (case_has("budget")) {
        const char *advice = "Guard the load itself: setp, then @p ld, in one asm statement.";
        must_feed(out, "asm ld", 0.6, advice);
        at_most(counted(DIVERGENT_BRANCHES), 0, advice);
        at_most(per(counted_in(GLOBAL_LOADS, table), inside, "valid index"), 1, advice);
    }
}
