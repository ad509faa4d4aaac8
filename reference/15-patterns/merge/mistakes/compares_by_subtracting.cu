// The difference of two ints that are far apart does not fit in an int.
// expect: out-of-bounds

enum { THREADS = 128, ITEMS = 15, TILE = THREADS * ITEMS };

__device__ int co_rank(int k, const int *a, int m, const int *b, int n)
{
    int low = max(0, k - n), high = min(k, m);
    while (low < high) {
        int i = low + (high - low) / 2;
        if ((int)((unsigned)a[i] - b[k - i - 1]) <= 0)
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
    __shared__ int ends[2], pieces[TILE], merged[TILE];
    int start = blockIdx.x * TILE, count = min(TILE, m + n - start);

    if (threadIdx.x < 2)
        ends[threadIdx.x] = co_rank(start + threadIdx.x * count, a, m, b, n);
    __syncthreads();
    int a_start = ends[0], b_start = start - a_start, from_a = ends[1] - a_start;

    for (int i = threadIdx.x; i < count; i += THREADS)
        pieces[i] = i < from_a ? a[a_start + i] : b[b_start + i - from_a];
    __syncthreads();

    int first = threadIdx.x * ITEMS;
    if (first < count)
        merge_run(first, pieces, from_a, pieces + from_a, count - from_a, merged);
    __syncthreads();

    for (int i = threadIdx.x; i < count; i += THREADS)
        out[start + i] = merged[i];
}

extern "C" void merge(const int *a, int m, const int *b, int n, int *out)
{
    merge_tiles<<<(m + n + TILE - 1) / TILE, THREADS>>>(a, m, b, n, out);
}
