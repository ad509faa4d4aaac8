/* One pass, by decoupled look-back (Merrill and Garland, 2016).
 *
 * A block keeps its tile in registers. It publishes the tile's total at once, then adds up what the
 * tiles before it have published, until it meets one that knows its whole prefix. Each element is
 * read once and written once. Tiles are numbered in the order in which blocks start, so a block
 * only ever waits for blocks that are already running. */

enum {
    WARP = 32,
    THREADS = 256,
    WARPS = THREADS / WARP,
    ROWS = 16, /* a warp holds this many rows, each of one uint4 in every lane */
    ROW = 4 * WARP,
    TILE = WARPS * ROWS * ROW,
    MAX_TILES = (1 << 30) / TILE + 1,
};

/* A state and a sum share one word, so that they are published together without a fence. */
typedef unsigned long long Report;
enum State { NOTHING_YET, OWN_TOTAL, WHOLE_PREFIX };

/* The first word hands out tile numbers. The tiles' reports follow. */
__device__ Report board[1 + MAX_TILES];

__device__ void publish(int tile, State state, unsigned sum)
{
    *(volatile Report *)&board[1 + tile] = (Report)state << 32 | sum;
}

__device__ unsigned warp_scan(unsigned value)
{
#pragma unroll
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

/* The sum of all tiles before `tile`. One warp reads 32 reports at a time, the nearest in lane 0.
 */
__device__ unsigned look_back(int tile)
{
    int lane = threadIdx.x % WARP;
    unsigned sum = 0;
    for (int other = tile - 1 - lane;; other -= WARP) {
        Report report = (Report)WHOLE_PREFIX << 32;
        do {
            if (other >= 0)
                report = *(volatile Report *)&board[1 + other];
        } while (__any_sync(0xffffffff, report >> 32 == NOTHING_YET));

        unsigned whole = __ballot_sync(0xffffffff, report >> 32 == WHOLE_PREFIX);
        if (whole == 0 || lane < __ffs(whole))
            sum += (unsigned)report;
        if (whole != 0)
            return last_lane(warp_scan(sum));
    }
}

__device__ uint4 load4(const unsigned *in, int i, int n)
{
    return make_uint4(i < n ? in[i] : 0, i + 1 < n ? in[i + 1] : 0, i + 2 < n ? in[i + 2] : 0,
                      i + 3 < n ? in[i + 3] : 0);
}

__device__ void store4(unsigned *out, int i, int n, uint4 v)
{
    unsigned values[4] = {v.x, v.y, v.z, v.w};
#pragma unroll
    for (int j = 0; j < 4; j++)
        if (i + j < n)
            out[i + j] = values[j];
}

__global__ void __launch_bounds__(THREADS, 3) scan_tiles(const unsigned *in, unsigned *out, int n)
{
    __shared__ int ticket;
    __shared__ unsigned warp_totals[WARPS], warp_prefixes[WARPS];
    int lane = threadIdx.x % WARP;
    int warp = threadIdx.x / WARP;

    if (threadIdx.x == 0)
        ticket = (int)atomicAdd(&board[0], 1);
    __syncthreads();
    int tile = ticket;
    int first = tile * TILE + warp * ROWS * ROW + 4 * lane;
    bool full = (tile + 1) * TILE <= n;

    uint4 v[ROWS];
    unsigned sum = 0;
    if (full) {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            v[row] = __ldcs((const uint4 *)&in[first + row * ROW]);
    } else {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            v[row] = load4(in, first + row * ROW, n);
    }
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        sum += v[row].x + v[row].y + v[row].z + v[row].w;
    sum = warp_scan(sum);
    if (lane == WARP - 1)
        warp_totals[warp] = sum;
    __syncthreads();

    if (warp == 0) {
        unsigned own = lane < WARPS ? warp_totals[lane] : 0;
        unsigned running = warp_scan(own);
        if (lane == WARP - 1)
            publish(tile, OWN_TOTAL, running);
        running += look_back(tile);
        if (lane == WARP - 1)
            publish(tile, WHOLE_PREFIX, running);
        if (lane < WARPS)
            warp_prefixes[lane] = running - own;
    }
    __syncthreads();

    unsigned carry = warp_prefixes[warp];
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        uint4 sums;
        sums.w = carry + warp_scan(v[row].x + v[row].y + v[row].z + v[row].w);
        sums.z = sums.w - v[row].w;
        sums.y = sums.z - v[row].z;
        sums.x = sums.y - v[row].y;
        carry = last_lane(sums.w);
        if (full)
            __stcs((uint4 *)&out[first + row * ROW], sums);
        else
            store4(out, first + row * ROW, n, sums);
    }
}

extern "C" void scan_device(const int *in, int *out, int n)
{
    int tiles = (n - 1) / TILE + 1;
    void *address;
    cudaGetSymbolAddress(&address, board);
    cudaMemsetAsync(address, 0, (1 + tiles) * sizeof(Report));
    scan_tiles<<<tiles, THREADS>>>((const unsigned *)in, (unsigned *)out, n);
}
