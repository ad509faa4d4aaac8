#include "basics.h"
#include "oracle.c"
#include "whose_kernels.h"

/* `run` is the mean number of sales in a day. */
SUITE("n=100 run=8", "n=0 run=1", "n=1 run=1", "n=300..400 run=1000 shared",
      LARGE("n=20000..30000 run=1"), LARGE("n=1000000 run=5000 budget"))
{
    int n = case_size("n"), run = case_size("run");
    int *day = INPUT(int, "day", n), *quantity = INPUT(int, "quantity", n);
    int *price = INPUT(int, "price", n), *days = OUTPUT(int, "days", n);
    long long *takings = OUTPUT(long long, "takings", n);

    fill_random(quantity, -100, 1000);
    fill_random(price, 1, 1000000);
    for (int i = 0, today = random_int(0, 99); i < n; i++) {
        day[i] = today;
        today += random_int(1, run) == 1 ? random_int(1, 3) : 0;
    }
    int count = *RETURNS(int) = thrust_pipeline(day, quantity, price, days, takings, n);
    only_first(days, count);
    only_first(takings, count);
    CALL(day, quantity, price, days, takings, n);

    at_most(launches_by(false), 0, "Let Thrust's algorithms do all the work.");
    at_most(counted(LEAKED_ALLOCATIONS), 0, "Free what you allocate.");
    if (case_has("shared"))
        at_least(
            (Measure){.value = busy_threads(), .what = "busy threads"}, 16,
            "A loop inside a functor runs in one thread. Give the algorithms the whole range.");
    if (case_has("budget"))
        at_most(per(counted(PEAK_ALLOCATED_BYTES), n, "sale"), 2,
                "Do not store the amounts. Give reduce_by_key a transform iterator, which works "
                "them out as they are read.");
}
