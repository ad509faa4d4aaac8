/* The sums start as zeros. */
static void segmented_reduce(const int *values, const int *segments, int n, int *sums)
{
    for (int i = 0; i < n; i++)
        sums[segments[i]] += values[i];
}
