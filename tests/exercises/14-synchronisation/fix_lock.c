#include "basics.h"
#include "oracle.c"

#include <stdlib.h>

static void draw_transfers(Transfer *transfers, int n, int accounts)
{
    bool is_apart = case_has("apart"), is_one_way = case_has("one-way");
    for (int i = 0; i < n; i++) {
        int from = is_apart ? 2 * i : random_int(0, accounts - 1 - is_one_way);
        int to = is_apart     ? from + 1
                 : is_one_way ? random_int(from + 1, accounts - 1)
                              : (from + random_int(1, accounts - 1)) % accounts;
        transfers[i] = (Transfer){from, to, random_int(1, 100)};
    }
}

/* Replays any transfer whose receipt shows the next line of both statements, until none does. */
static void check_one_order(void *output, void *data)
{
    const Transfer *transfers = data;
    const Receipt *receipts = received(output);
    int n = case_size("n"), left = n;
    int *lines = calloc(case_size("accounts"), sizeof *lines),
        *waiting = calloc(n, sizeof *waiting);
    for (int i = 0; i < n; i++)
        waiting[i] = i;
    for (int before = n + 1; left < before;) {
        before = left;
        left = 0;
        for (int place = 0; place < before; place++) {
            int i = waiting[place];
            int *from = &lines[transfers[i].from], *to = &lines[transfers[i].to];
            if (receipts[i].from_line == *from && receipts[i].to_line == *to) {
                ++*from;
                ++*to;
            } else {
                waiting[left++] = i;
            }
        }
    }
    int stuck = waiting[0];
    free(lines);
    free(waiting);
    if (left > 0)
        reject(output, 2 * (size_t)stuck,
               "no order of the transfers gives transfer %d lines %d and %d. Are both accounts "
               "locked at once?",
               stuck, receipts[stuck].from_line, receipts[stuck].to_line);
}

SUITE("n=40 accounts=12 one-way", "n=1 accounts=2", "n=40 accounts=2", "n=260..300 accounts=60",
      "n=1024 accounts=2048 apart", LARGE("n=100000 accounts=100000"))
{
    int n = case_size("n"), count = case_size("accounts");
    Transfer *transfers = (Transfer *)INPUT(int, "transfers", n, 3);
    Account *accounts = (Account *)INPUT(int, "accounts", count, 2);
    Receipt *receipts = (Receipt *)OUTPUT(int, "receipts", n, 2);

    draw_transfers(transfers, n, count);
    for (int i = 0; i < count; i++)
        accounts[i].lines = 0;
    make_transfers(transfers, in_out(accounts), n);
    compare_with(receipts, check_one_order, transfers);
    CALL(transfers, accounts, receipts, n, count);

    if (case_has("apart")) {
        Measure accesses = counted(GLOBAL_ATOMICS);
        accesses.value += counted(GLOBAL_LOADS).value;
        accesses.what = "global loads and atomics";
        at_most(per(accesses, n, "transfer"), 20, "Give each account a lock of its own.");
        at_most(counted_in(GLOBAL_ATOMICS, accounts), 0,
                "An atomic changes one word, and a transfer changes four. Hold both locks.");
        spread_over_threads(n, "transfers", 8, "Keep a thread for each transfer.");
    }
}
