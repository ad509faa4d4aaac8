// The table of totals has room for 4096 chunks, and a chunk is never longer than 4096.
// expect: out-of-bounds

enum { WARP = 32, THREADS = 256, ITEMS = 4, TILE = THREADS * ITEMS, MAX_CHUNKS = 4096 };

__device__ unsigned chunk_totals[MAX_CHUNKS];

__device__ unsigned sum_before(unsigned value, unsigned *total)
{
    __shared__ unsigned warp_totals[THREADS / WARP];
    int lane = threadIdx.x % WARP;
    int warp = threadIdx.x / WARP;

    unsigned running = value;
    for (int distance = 1; distance < WARP; distance *= 2) {
        unsigned earlier = __shfl_up_sync(0xffffffff, running, distance);
        if (lane >= distance)
            running += earlier;
    }
    if (lane == WARP - 1)
        warp_totals[warp] = running;
    __syncthreads();

    *total = 0;
    for (int other = 0; other < THREADS / WARP; other++) {
        *total += warp_totals[other];
        if (other < warp)
            running += warp_totals[other];
    }
    __syncthreads();
    return running - value;
}

__device__ void scan_range(const unsigned *in, unsigned *out, int count, unsigned carry)
{
    for (int tile = 0; tile < count; tile += TILE) {
        int first = tile + threadIdx.x * ITEMS;
        unsigned running[ITEMS], sum = 0, total;
        for (int i = 0; i < ITEMS; i++) {
            sum += first + i < count ? in[first + i] : 0;
            running[i] = sum;
        }
        unsigned before = carry + sum_before(sum, &total);
        for (int i = 0; i < ITEMS; i++)
            if (first + i < count)
                out[first + i] = before + running[i];
        carry += total;
    }
}

__global__ void total_chunks(const unsigned *in, int n, int chunk)
{
    int start = blockIdx.x * chunk;
    unsigned sum = 0, total;
    for (int i = threadIdx.x; i < min(chunk, n - start); i += THREADS)
        sum += in[start + i];
    sum_before(sum, &total);
    if (threadIdx.x == 0)
        chunk_totals[blockIdx.x] = total;
}

__global__ void scan_totals(int chunks)
{
    scan_range(chunk_totals, chunk_totals, chunks, 0);
}

__global__ void scan_chunks(const unsigned *in, unsigned *out, int n, int chunk)
{
    int start = blockIdx.x * chunk;
    unsigned carry = blockIdx.x > 0 ? chunk_totals[blockIdx.x - 1] : 0;
    scan_range(in + start, out + start, min(chunk, n - start), carry);
}

extern "C" void scan_device(const int *in, int *out, int n)
{

    int chunk = 4 * TILE;
    int chunks = (n - 1) / chunk + 1;
    total_chunks<<<chunks, THREADS>>>((const unsigned *)in, n, chunk);
    scan_totals<<<1, THREADS>>>(chunks);
    scan_chunks<<<chunks, THREADS>>>((const unsigned *)in, (unsigned *)out, n, chunk);
}
