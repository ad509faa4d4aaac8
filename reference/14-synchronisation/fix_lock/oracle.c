typedef struct {
    int from, to, amount;
} Transfer;

typedef struct {
    int balance, lines;
} Account;

typedef struct {
    int from_line, to_line;
} Receipt;

/* The accounts end up the same in any order. */
static void make_transfers(const Transfer *transfers, Account *accounts, int n)
{
    for (const Transfer *t = transfers; t < transfers + n; t++) {
        accounts[t->from].balance -= t->amount;
        accounts[t->to].balance += t->amount;
        accounts[t->from].lines++;
        accounts[t->to].lines++;
    }
}
