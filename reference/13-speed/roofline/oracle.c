#include <math.h>

static double saved(double growth, double deposit, int months)
{
    double balance = 0;
    for (int month = 0; month < months; month++)
        balance = balance * growth + deposit;
    return balance;
}

static double least_microseconds(double n, double months)
{
    return fmax(12 * n / 3.35e6, 2 * months * n / 67e6);
}
