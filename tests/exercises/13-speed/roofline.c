#include "judge/suite.h"
#include "oracle.c"

typedef struct {
    const float *growth, *deposit;
    int months;
} Accounts;

static double balance_at(size_t i, const void *data)
{
    const Accounts *accounts = data;
    return saved(accounts->growth[i], accounts->deposit[i], accounts->months);
}

SUITE("n=300 months=12", "n=1 months=1", "n=257 months=2", "n=33 months=120",
      "n=500..900 months=5..20", "n=20..40 months=200..300", SAMPLED("n=50000000 months=36 timed"),
      SAMPLED("n=100000000 months=600"))
{
    int n = case_size("n"), months = case_size("months");
    float *growth = INPUT(float, "growth", n), *deposit = INPUT(float, "deposit", n);
    float *balance = OUTPUT(float, "balance", n);
    double *prediction = RETURNS(double);

    fill_random(growth, 1, 1.01);
    fill_random(deposit, 1, 1000);
    growth[0] = 1; /* no interest, where the formula for the sum divides by zero */
    Accounts accounts = {growth, deposit, months};
    expect_each(balance, balance_at, &accounts);
    within(balance, 0, 1e-4);
    *prediction = least_microseconds(n, months);
    within(prediction, 0, 0.01);
    CALL(growth, deposit, balance, n, months);

    if (case_has("timed"))
        time_at_most(600, "Do all the months in one kernel, with the balance in a variable: load "
                          "each input once, and store once.");
}
