// Small tiles, one thread that looks back, and states that are kept apart from the sums.

constexpr int B = 512;

struct Tile {
    int state, own, prefix;
};

__device__ void announce(int *state, int value)
{
    __threadfence();
    atomicExch(state, value);
}

__global__ void scan(const int *in, int *out, int n, Tile *tiles, int *ticket)
{
    __shared__ int id, before, warps[B / 32];
    int t = threadIdx.x;
    if (t == 0)
        id = atomicAdd(ticket, 1);
    __syncthreads();
    int i = id * B + t, x = i < n ? in[i] : 0;
    for (int d = 1; d < 32; d *= 2) {
        int y = __shfl_up_sync(~0u, x, d);
        x += t % 32 >= d ? y : 0;
    }
    if (t % 32 == 31)
        warps[t / 32] = x;
    __syncthreads();
    for (int w = 0; w < t / 32; w++)
        x += warps[w];

    if (t == B - 1) {
        tiles[id].own = x;
        announce(&tiles[id].state, 1);
        int sum = 0;
        for (int j = id - 1, state = 0; j >= 0 && state != 2; j--) {
            while ((state = atomicAdd(&tiles[j].state, 0)) == 0)
                ;
            __threadfence();
            sum += state == 2 ? tiles[j].prefix : tiles[j].own;
        }
        tiles[id].prefix = sum + x;
        announce(&tiles[id].state, 2);
        before = sum;
    }
    __syncthreads();
    if (i < n)
        out[i] = before + x;
}

extern "C" void scan_lookback(const int *in, int *out, int n)
{
    int count = (n + B - 1) / B;
    Tile *tiles;
    cudaMalloc(&tiles, (count + 1) * sizeof(Tile));
    cudaMemset(tiles, 0, (count + 1) * sizeof(Tile));
    scan<<<count, B>>>(in, out, n, tiles, &tiles[count].state);
    cudaFree(tiles);
}
