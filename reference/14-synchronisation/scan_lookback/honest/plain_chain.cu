// The lesson's simplest way: each tile waits for the whole prefix of the one before.

enum { WARP = 32, THREADS = 256, WARPS = THREADS / WARP, ITEMS = 16, TILE = THREADS * ITEMS };
enum { MAX_TILES = 1000000000 / TILE + 1 };

typedef unsigned long long Report;
enum State { NOTHING_YET, WHOLE_PREFIX };

struct Board {
    int next_tile;
    volatile Report reports[MAX_TILES];
};
__device__ Board board;

__device__ unsigned warp_scan(unsigned value)
{
    for (int distance = 1; distance < WARP; distance *= 2) {
        unsigned earlier = __shfl_up_sync(0xffffffff, value, distance);
        if (threadIdx.x % WARP >= distance)
            value += earlier;
    }
    return value;
}

__device__ unsigned last_lane(unsigned value)
{
    return __shfl_sync(0xffffffff, value, WARP - 1);
}

__device__ void publish(int tile, State state, unsigned sum)
{
    board.reports[tile] = (Report)state << 32 | sum;
}

__device__ Report await_report(int tile)
{
    if (tile < 0)
        return (Report)WHOLE_PREFIX << 32;
    Report report;
    do
        report = board.reports[tile];
    while (report >> 32 == NOTHING_YET);
    return report;
}

__device__ int take_tile(void)
{
    __shared__ int tile;
    if (threadIdx.x == 0)
        tile = atomicAdd(&board.next_tile, 1);
    __syncthreads();
    return tile;
}

__device__ unsigned sum_before_tile(int tile, unsigned total)
{
    __shared__ unsigned before;
    if (threadIdx.x == 0) {
        before = (unsigned)await_report(tile - 1);
        publish(tile, WHOLE_PREFIX, before + total);
    }
    __syncthreads();
    return before;
}

__global__ void scan_tiles(const unsigned *in, unsigned *out, int n)
{
    __shared__ unsigned warp_totals[WARPS];
    int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    int tile = take_tile();
    int first = tile * TILE + warp * WARP * ITEMS + lane;

    unsigned items[ITEMS], carry = 0;
    for (int i = 0; i < ITEMS; i++)
        items[i] = first + i * WARP < n ? in[first + i * WARP] : 0;
    for (int i = 0; i < ITEMS; i++) {
        items[i] = carry + warp_scan(items[i]);
        carry = last_lane(items[i]);
    }
    if (lane == 0)
        warp_totals[warp] = carry;
    __syncthreads();

    unsigned before = 0, total = 0;
    for (int other = 0; other < WARPS; other++) {
        before += other < warp ? warp_totals[other] : 0;
        total += warp_totals[other];
    }
    before += sum_before_tile(tile, total);
    for (int i = 0; i < ITEMS; i++)
        if (first + i * WARP < n)
            out[first + i * WARP] = before + items[i];
}

extern "C" void scan_lookback(const int *in, int *out, int n)
{
    int tiles = (n - 1) / TILE + 1;
    void *address;
    cudaGetSymbolAddress(&address, board);
    cudaMemsetAsync(address, 0, offsetof(Board, reports) + tiles * sizeof(Report));
    scan_tiles<<<tiles, THREADS>>>((const unsigned *)in, (unsigned *)out, n);
}
