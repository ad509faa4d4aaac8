// A first launch finds the tiles' ends. In a small tile, every output has a search of its own.

enum { TILE = 256 };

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

__global__ void split(const int *a, int m, const int *b, int n, int *ends, int tiles)
{
    int tile = blockIdx.x * blockDim.x + threadIdx.x;
    if (tile <= tiles)
        ends[tile] = co_rank(min(tile * TILE, m + n), a, m, b, n);
}

__global__ void pick(const int *a, const int *b, const int *ends, int *out, int total)
{
    __shared__ int x[TILE], y[TILE];
    int t = threadIdx.x, start = blockIdx.x * TILE, a_start = ends[blockIdx.x];
    int xs = ends[blockIdx.x + 1] - a_start, ys = min(TILE, total - start) - xs;
    if (t < xs)
        x[t] = a[a_start + t];
    if (t < ys)
        y[t] = b[start - a_start + t];
    __syncthreads();
    if (t < xs + ys) {
        int i = co_rank(t, x, xs, y, ys), j = t - i;
        out[start + t] = min(i < xs ? x[i] : INT_MAX, j < ys ? y[j] : INT_MAX);
    }
}

extern "C" void merge(const int *a, int m, const int *b, int n, int *out)
{
    int tiles = (m + n + TILE - 1) / TILE, *ends;
    cudaMalloc(&ends, (tiles + 1) * sizeof(int));
    split<<<tiles / 64 + 1, 64>>>(a, m, b, n, ends, tiles);
    pick<<<tiles, TILE>>>(a, b, ends, out, m + n);
    cudaFree(ends);
}
