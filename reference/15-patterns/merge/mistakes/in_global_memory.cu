// Right, but every lane reads and writes sectors of its own.
// expect: technique: sectors loaded

enum { THREADS = 128, ITEMS = 15, TILE = THREADS * ITEMS };

__device__ int co_rank(int k, const int *a, int m, const int *b, int n)
{
    int low = max(0, k - n), high = min(k, m);
    while (low < high) {
        int i = low + (high - low) / 2;
        if (a[i] <= b[k - i - 1])
            low = i + 1;
        else
            high = i;
    }
    return low;
}

__device__ void merge_run(int k, const int *a, int m, const int *b, int n, int *out)
{
    int i = co_rank(k, a, m, b, n), j = k - i;
    for (int end = min(k + ITEMS, m + n); k < end; k++)
        out[k] = j == n || (i < m && a[i] <= b[j]) ? a[i++] : b[j++];
}

__global__ void merge_tiles(const int *a, int m, const int *b, int n, int *out)
{
    int first = (blockIdx.x * THREADS + threadIdx.x) * ITEMS;
    if (first < m + n)
        merge_run(first, a, m, b, n, out);
}

extern "C" void merge(const int *a, int m, const int *b, int n, int *out)
{
    merge_tiles<<<(m + n + TILE - 1) / TILE, THREADS>>>(a, m, b, n, out);
}
