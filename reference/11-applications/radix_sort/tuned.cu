/* One launch for each 8 bits, after Adinets and Merrill's Onesweep (2022).
 *
 * A first launch counts the digits of every pass at once. In a pass, a block sorts its tile by one
 * digit in shared memory, and learns where each digit's run belongs by decoupled look-back, as in
 * scan_device. So a pass reads each key once and writes it once, in runs. */

enum {
    WARP = 32,
    THREADS = 512,
    ROWS = 20, /* keys for each thread: more would spill */
    LOOK = 4,  /* reports that are fetched together */
    WARPS = THREADS / WARP,
    TILE = THREADS * ROWS,
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    MAX_PASSES = 32 / DIGIT_BITS,
    COUNTING_THREADS = 512,
};

/* A state and a count share one word, so that they are published together without a fence. */
const unsigned OWN_TOTAL = 1u << 30, WHOLE_PREFIX = 2u << 30, COUNT = OWN_TOTAL - 1;

struct Totals {
    unsigned digits[MAX_PASSES][DIGITS];
    unsigned tickets[MAX_PASSES * WARP];
};

/* Sixteen copies of the counts keep lanes out of each other's banks. Two passes share a word, so
 * a block may count at most 16 x 65535 keys. */
__global__ void __launch_bounds__(COUNTING_THREADS)
    count_digits(const unsigned *keys, Totals *totals, unsigned mask, int n)
{
    enum { COPIES = 16 };
    __shared__ unsigned counts[2][DIGITS][COPIES];
    for (int i = threadIdx.x; i < 2 * DIGITS * COPIES; i += COUNTING_THREADS)
        (&counts[0][0][0])[i] = 0;
    __syncthreads();

    auto count = [&](unsigned key) {
#pragma unroll
        for (int pass = 0; pass < MAX_PASSES; pass++) {
            unsigned digit = (key & mask) >> pass * DIGIT_BITS & (DIGITS - 1);
            atomicAdd(&counts[pass / 2][digit][threadIdx.x % COPIES], 1u << pass % 2 * 16);
        }
    };
    int first = blockIdx.x * COUNTING_THREADS + threadIdx.x;
#pragma unroll 4
    for (int i = first; i < n / 4; i += gridDim.x * COUNTING_THREADS) {
        uint4 four = __ldg((const uint4 *)keys + i);
        count(four.x), count(four.y), count(four.z), count(four.w);
    }
    if (first < n % 4)
        count(keys[n - 1 - first]);
    __syncthreads();

    int pair = threadIdx.x / DIGITS, digit = threadIdx.x % DIGITS;
    unsigned low = 0, high = 0;
    for (int copy = 0; copy < COPIES; copy++) {
        unsigned both = counts[pair][digit][(copy + digit / 2) % COPIES];
        low += both & 0xffff;
        high += both >> 16;
    }
    atomicAdd(&totals->digits[2 * pair][digit], low);
    atomicAdd(&totals->digits[2 * pair + 1][digit], high);
}

/* The sum of value over the digits before this thread's. The whole block calls it. */
__device__ unsigned sum_before(unsigned value, unsigned *warp_totals)
{
    unsigned sum = value;
#pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        unsigned earlier = __shfl_up_sync(0xffffffff, sum, distance);
        sum += threadIdx.x % WARP >= distance ? earlier : 0;
    }
    if (threadIdx.x % WARP == WARP - 1)
        warp_totals[threadIdx.x / WARP] = sum;
    __syncthreads();
#pragma unroll
    for (int warp = 0; warp < DIGITS / WARP - 1; warp++)
        sum += warp < threadIdx.x / WARP ? warp_totals[warp] : 0;
    return sum - value;
}

/* Eight votes are faster than one match instruction. In C, each would take a select as well. */
__device__ unsigned lanes_with_same(unsigned digit)
{
    unsigned peers = 0xffffffff;
#pragma unroll
    for (int bit = 0; bit < DIGIT_BITS; bit++) {
        unsigned alike;
        asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0;"
                     "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                     : "=r"(alike)
                     : "r"(digit & 1 << bit));
        peers &= alike;
    }
    return peers;
}

/* Keys with this thread's digit in all earlier tiles. Several reports are fetched at a time, since
 * each takes a trip to L2. Tile 0 always reports a whole prefix. */
__device__ unsigned look_back(const volatile unsigned *reports, int tile)
{
    unsigned sum = 0;
    for (int other = tile - 1;;) {
        unsigned fetched[LOOK];
#pragma unroll
        for (int i = 0; i < LOOK; i++)
            fetched[i] = reports[max(other - i, 0) * DIGITS];
#pragma unroll
        for (int i = 0; i < LOOK && fetched[i] != 0; i++, other--) {
            sum += fetched[i] & COUNT;
            if (fetched[i] & WHOLE_PREFIX)
                return sum;
        }
    }
}

__global__ void __launch_bounds__(THREADS, 2)
    sweep(const unsigned *from, unsigned *to, Totals *totals, unsigned *all_reports, int pass,
          unsigned digit_mask, bool must_be_stable, int n)
{
    __shared__ unsigned sorted[TILE], warp_totals[2][WARPS];
    __shared__ unsigned shifts[DIGITS]; /* from a place in the tile to one in the output */
    __shared__ int ticket;
    extern __shared__ unsigned places[][DIGITS]; /* each warp's next one, for each digit */
    int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    auto digit_of = [=](unsigned key) { return key >> pass * DIGIT_BITS & digit_mask; };

    /* Tiles are numbered as blocks start, so a block waits only for those that are running. */
    if (threadIdx.x == 0)
        ticket = atomicAdd(&totals->tickets[pass * WARP], 1);
#pragma unroll
    for (int digit = lane; digit < DIGITS; digit += WARP)
        places[warp][digit] = 0;
    __syncthreads();
    int tile = ticket, count = min(n - tile * TILE, TILE);

    /* The last tile is padded with keys that sort last. */
    unsigned keys[ROWS];
    int first = warp * ROWS * WARP + lane;
    from += tile * TILE + first;
    if (count == TILE) {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            keys[row] = __ldcs(&from[row * WARP]);
    } else {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            keys[row] = first + row * WARP < count ? from[row * WARP] : 0xffffffff;
    }
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        atomicAdd(&places[warp][digit_of(keys[row])], 1);
    __syncthreads();

    /* A thread for each digit publishes its total early, and turns the warps' counts into places.
     */
    bool has_digit = threadIdx.x < DIGITS;
    volatile unsigned *reports = all_reports + threadIdx.x;
    unsigned total = 0, before_tile = 0;
    if (has_digit) {
#pragma unroll
        for (int w = 0; w < WARPS; w++)
            total += places[w][threadIdx.x];
        if (tile > 0)
            reports[tile * DIGITS] = OWN_TOTAL | total;
    }
    if (tile == 0) {
        before_tile = sum_before(has_digit ? totals->digits[pass][threadIdx.x] : 0, warp_totals[1]);
        if (has_digit)
            reports[0] = WHOLE_PREFIX | (before_tile + total);
    }
    unsigned start = sum_before(total, warp_totals[0]);
    if (has_digit) {
        unsigned place = start;
#pragma unroll
        for (int w = 0; w < WARPS; w++) {
            unsigned own = places[w][threadIdx.x];
            places[w][threadIdx.x] = place;
            place += own;
        }
    }
    __syncthreads();

    if (must_be_stable || count < TILE) {
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            unsigned digit = digit_of(keys[row]), peers = lanes_with_same(digit), place = 0;
            int last = 31 - __clz(peers), rank = __popc(peers & ((1u << lane) - 1));
            if (lane == last)
                place = atomicAdd(&places[warp][digit], rank + 1);
            sorted[__shfl_sync(0xffffffff, place, last) + rank] = keys[row];
            __syncwarp();
        }
    } else {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            sorted[atomicAdd(&places[warp][digit_of(keys[row])], 1)] = keys[row];
    }

    if (has_digit) {
        if (tile > 0) {
            before_tile = look_back(reports, tile);
            reports[tile * DIGITS] = WHOLE_PREFIX | (before_tile + total);
        }
        shifts[threadIdx.x] = before_tile - start;
    }
    __syncthreads();

#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        unsigned i = row * THREADS + threadIdx.x, key = sorted[i];
        if (i < count)
            to[shifts[digit_of(key)] + i] = key;
    }
}

/* It keeps its memory between calls, as a library's caller would. */
static cudaMemPool_t make_pool(void)
{
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    cudaGetDevice(&properties.location.id);
    cudaMemPool_t pool;
    cudaMemPoolCreate(&pool, &properties);
    unsigned long long keep_all = ~0ull;
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all);
    return pool;
}

extern "C" void radix_sort(const unsigned *in, unsigned *out, int bits, int n)
{
    static cudaMemPool_t pool = make_pool();
    int tiles = (n - 1) / TILE + 1, passes = (bits - 1) / DIGIT_BITS + 1;
    size_t cleared = sizeof(Totals) + sizeof(unsigned) * passes * tiles * DIGITS;
    Totals *totals;
    if (cudaMallocFromPoolAsync(&totals, cleared + sizeof(unsigned) * n, pool, 0) != cudaSuccess)
        return; /* the caller finds the error with cudaGetLastError */
    cudaMemsetAsync(totals, 0, cleared);
    unsigned *reports = (unsigned *)(totals + 1), *spare = reports + passes * tiles * DIGITS;

    unsigned mask = 0xffffffff >> (32 - bits);
    int counters = max(min(n / 8192 + 1, 4 * 132), n >> 19);
    count_digits<<<counters, COUNTING_THREADS>>>(in, totals, mask, n);
    int places_bytes = WARPS * DIGITS * sizeof(unsigned);
    cudaFuncSetAttribute(sweep, cudaFuncAttributeMaxDynamicSharedMemorySize, places_bytes);
    for (int pass = 0; pass < passes; pass++) {
        /* Keys that agree in all 32 bits are alike, so their first order does not matter. */
        bool must_be_stable = pass > 0 || bits < 32;
        unsigned *to = (passes - pass) % 2 ? out : spare;
        sweep<<<tiles, THREADS, places_bytes>>>(in, to, totals, reports + pass * tiles * DIGITS,
                                                pass, mask >> pass * DIGIT_BITS & (DIGITS - 1),
                                                must_be_stable, n);
        in = to;
    }
    cudaFreeAsync(totals, 0);
}
