// Merge two sorted arrays. The lesson is in README.md.

enum { THREADS = 128, ITEMS = 7, TILE = THREADS * ITEMS };

// How many of the first k outputs come from a.
__device__ int co_rank(int k, const int *a, int m, const int *b, int n)
{
    // TODO: a binary search.
    return 0;
}

__global__ void merge_tiles(const int *a, int m, const int *b, int n, int *out)
{
    // TODO: find this tile's two pieces, load them, merge ITEMS in each thread, and store the tile.
}

extern "C" void merge(const int *a, int m, const int *b, int n, int *out)
{
    merge_tiles<<<(m + n + TILE - 1) / TILE, THREADS>>>(a, m, b, n, out);
}
