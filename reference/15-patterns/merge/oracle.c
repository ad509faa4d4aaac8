static void merge(const int *a, int m, const int *b, int n, int *out)
{
    for (int i = 0, j = 0; i + j < m + n;)
        *out++ = j == n || (i < m && a[i] <= b[j]) ? a[i++] : b[j++];
}
