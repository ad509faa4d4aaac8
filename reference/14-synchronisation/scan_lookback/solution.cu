// A block holds its tile in registers while one warp finds the sum of the tiles before it, from
// what their blocks have published. Each element is read once and written once.
// Sums are unsigned, because unsigned overflow is defined: it wraps round.

enum { WARP = 32, THREADS = 256, WARPS = THREADS / WARP, ITEMS = 16, TILE = THREADS * ITEMS };
enum { MAX_TILES = 1000000000 / TILE + 1 };

// The state is in the upper half and the sum in the lower, so they are published as one.
typedef unsigned long long Report;
enum State { NOTHING_YET, OWN_TOTAL, WHOLE_PREFIX };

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

// Waits until the tile has said something. Before the first tile, the whole prefix is 0.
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

// The sum of all the tiles before this one. A warp reads 32 reports at once, the nearest in lane 0.
__device__ unsigned look_back(int tile)
{
    int lane = threadIdx.x % WARP;
    unsigned sum = 0, prefixes = 0;
    for (int other = tile - 1 - lane; prefixes == 0; other -= WARP) {
        Report report = await_report(other);
        prefixes = __ballot_sync(0xffffffff, report >> 32 == WHOLE_PREFIX);
        if (prefixes == 0 || lane < __ffs(prefixes)) // as far as the nearest whole prefix
            sum += (unsigned)report;
    }
    return last_lane(warp_scan(sum));
}

// Called by the whole block. Tiles go out in the order in which blocks start.
__device__ int take_tile(void)
{
    __shared__ int tile;
    if (threadIdx.x == 0)
        tile = atomicAdd(&board.next_tile, 1);
    __syncthreads();
    return tile;
}

// Called by the whole block, with the tile's total. Returns the sum of all the tiles before it.
__device__ unsigned sum_before_tile(int tile, unsigned total)
{
    __shared__ unsigned before;
    if (threadIdx.x < WARP) {
        if (threadIdx.x == 0)
            publish(tile, OWN_TOTAL, total);
        unsigned sum = look_back(tile);
        if (threadIdx.x == 0) {
            publish(tile, WHOLE_PREFIX, sum + total);
            before = sum;
        }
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

    // Each warp scans its own stretch of the tile, 32 neighbours at a time.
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
