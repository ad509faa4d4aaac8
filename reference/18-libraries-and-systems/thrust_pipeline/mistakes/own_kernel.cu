// Right, but by one thread of a kernel of its own.
// expect: technique: kernels of your own

__device__ int day_count;

__global__ void add_up(const int *day, const int *quantity, const int *price, int *days,
                       long long *takings, int n)
{
    long long total = 0;
    day_count = 0;
    for (int i = 0; i < n; i++) {
        total += quantity[i] * price[i];
        if (i == n - 1 || day[i + 1] != day[i]) {
            days[day_count] = day[i];
            takings[day_count++] = total;
        }
    }
}

extern "C" int thrust_pipeline(const int *day, const int *quantity, const int *price, int *days,
                               long long *takings, int n)
{
    int count;
    add_up<<<1, 1>>>(day, quantity, price, days, takings, n);
    cudaMemcpyFromSymbol(&count, day_count, sizeof count);
    return count;
}
