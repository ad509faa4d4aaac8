#include "basics.h"
#include "oracle.c"

SUITE("n=100 keys=5", "n=1 keys=1", "n=70 keys=1", "n=40 keys=300", "n=1500..2000 keys=60 budget",
      LARGE("n=100000 keys=100000"))
{
    int n = case_size("n"), key_count = case_size("keys");
    int *keys = INPUT(int, "keys", n);
    unsigned *factors = INPUT(unsigned, "factors", n);
    unsigned *products = INPUT(unsigned, "products", key_count);

    fill_random(keys, 0, key_count - 1);
    fill_random(factors, 1, PRIME - 1);
    fill_random(products, 1, PRIME - 1);
    if (key_count > n) /* the ends of the range */
        for (int i = 0; i < n; i += 2)
            factors[i] = i % 4 ? PRIME - 1 : 0;
    in_out(products);

    atomic_cas(keys, factors, products, n);
    CALL(keys, factors, products, n);

    if (case_has("budget")) {
        const char *advice = "Update each product with a loop around atomicCAS.";
        at_most(counted_in(GLOBAL_STORES, products), 0, advice);
        at_least(executed("atom.cas"), 1, advice);
        spread_over_threads(n, "elements", 64, "Give each element a thread of its own.");
    }
}
