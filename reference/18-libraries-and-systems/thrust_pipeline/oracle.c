static int thrust_pipeline(const int *day, const int *quantity, const int *price, int *days,
                           long long *takings, int n)
{
    int count = 0;
    long long total = 0;
    for (int i = 0; i < n; i++) {
        total += (long long)quantity[i] * price[i];
        if (i == n - 1 || day[i + 1] != day[i]) {
            days[count] = day[i];
            takings[count++] = total;
        }
    }
    return count;
}
