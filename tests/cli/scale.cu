// Many answers in one build, for scale.sh. Each is right at small sizes and in index order.
#include <cstdlib>
#include <cstring>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void twice(const int *in, int *out, int n)
{
    for (int i = THREAD; i < n; i += gridDim.x * blockDim.x)
        out[i] = 2 * in[i];
}

__global__ void twice_once(const int *in, int *out, int n)
{
    int i = (blockIdx.y * gridDim.x) * blockDim.x + THREAD;
    if (i < n)
        out[i] = 2 * in[i];
}

__global__ void twice_by_float(const int *in, int *out, int n)
{
    int i = THREAD;
    if (i < n)
        out[i] = 2 * in[min((int)(float)i, n - 1)];
}

__global__ void twice_by_bytes(const int *in, int *out, int n)
{
    int i = THREAD, bytes = (int)(i * 4u);
    if (i < n)
        out[i] = 2 * *(const int *)((const char *)in + bytes);
}

__global__ void add(const int *in, int *out, int n)
{
    int i = THREAD;
    if (i < n)
        out[i] += in[i];
}

__global__ void clear(int *out, int n)
{
    if (THREAD < n)
        out[THREAD] = 0;
}

// Two blocks, far apart, each add half.
__global__ void add_atomically(const int *in, int *out, int n)
{
    int i = THREAD / 256 % (gridDim.x / 2) * 256 + threadIdx.x;
    if (i < n)
        atomicAdd(&out[i], in[i]);
}

__global__ void number(int *places, int n)
{
    int i = THREAD;
    if (i < n)
        places[n - 1 - i] = i + 1;
}

// Where number has not run, this reads in[-1].
__global__ void gather(const int *in, const int *places, int *out, int n)
{
    int i = THREAD;
    if (i < n)
        out[i] = 2 * in[places[n - 1 - i] - 1];
}

__device__ int tickets, turn;

__global__ void reset()
{
    tickets = turn = 0;
}

__global__ void by_ticket(const int *in, int *out, int n, bool trusts_order)
{
    __shared__ int tile;
    if (threadIdx.x == 0)
        tile = atomicAdd(&tickets, 1);
    __syncthreads();
    int to = tile * blockDim.x + threadIdx.x, from = trusts_order ? THREAD : to;
    if (to < n)
        out[to] = 2 * in[min(from, n - 1)];
}

__global__ void lane_by_lane(const int *in, int *out, int n)
{
    __shared__ int next;
    if (threadIdx.x == 0)
        next = 0;
    __syncthreads();
    int to = blockIdx.x * blockDim.x + atomicAdd(&next, 1);
    if (to < n)
        out[to] = 2 * in[min(THREAD, n - 1)];
}

// Each block waits for the one before it, as a single-pass scan does.
__global__ void chained(const int *in, int *out, int n)
{
    if (threadIdx.x == 0) {
        while (atomicAdd(&turn, 0) != blockIdx.x) {
        }
        atomicAdd(&turn, 1);
    }
    __syncthreads();
    for (int i = blockIdx.x * 8192 + threadIdx.x; i < min(n, (blockIdx.x + 1) * 8192); i += 256)
        out[i] = 2 * in[i];
}

__global__ void through_shared(const int *in, int *out, int n)
{
    __shared__ int share[1024];
    int each = (n + gridDim.x - 1) / gridDim.x, first = blockIdx.x * each;
    for (int i = threadIdx.x; i < each && first + i < n; i += blockDim.x) {
        share[i] = in[first + i];
        out[first + i] = 2 * *(volatile int *)&share[i];
    }
}

extern "C" void scale(const char *design, const int *in, int *out, int n)
{
    auto is = [=](const char *name) { return strcmp(design, name) == 0; };
    int blocks = (n + 255) / 256, *scratch, first;
    if (is("plain"))
        twice_once<<<blocks, 256>>>(in, out, n);
    if (is("strided"))
        twice<<<64, 256>>>(in, out, n);
    if (is("copied")) {
        cudaMemcpy(out, in, n * sizeof *in, cudaMemcpyDeviceToDevice);
        add<<<blocks, 256>>>(in, out, n);
    }
    if (is("atomic")) {
        clear<<<blocks, 256>>>(out, n);
        add_atomically<<<2 * blocks, 256>>>(in, out, n);
    }
    if (is("gathered") || is("managed") || is("size_in_int")) {
        size_t bytes = is("size_in_int") ? (int)(n * 4u) : n * sizeof *scratch;
        if (is("managed") ? cudaMallocManaged(&scratch, bytes) : cudaMalloc(&scratch, bytes))
            exit(1);
        number<<<blocks, 256>>>(scratch, n);
        gather<<<blocks, 256>>>(in, scratch, out, n);
        cudaFree(scratch);
    }
    if (is("peeks")) {
        twice_once<<<blocks, 256>>>(in, out, n);
        cudaMemcpy(&first, out + n / 3, sizeof first, cudaMemcpyDeviceToHost);
        twice_once<<<first % 2 ? 0 : 1, 1>>>(in, out, n);
    }
    if (is("tickets") || is("block_order") || is("order_when_large")) {
        reset<<<1, 1>>>();
        by_ticket<<<blocks, 256>>>(in, out, n,
                                   is("block_order") || (is("order_when_large") && n > 5000));
    }
    if (is("chained")) {
        reset<<<1, 1>>>();
        chained<<<(n + 8191) / 8192, 256>>>(in, out, n);
    }
    if (is("lane_order"))
        lane_by_lane<<<(n + 31) / 32, 32>>>(in, out, n);
    if (is("cleared_and_capped"))
        cudaMemset(out, 0, n * sizeof *out);
    if (is("capped") || is("cleared_and_capped"))
        twice_once<<<min(blocks, 8192), 256>>>(in, out, n);
    if (is("tall"))
        twice_once<<<dim3(1, blocks), 256>>>(in, out, n);
    if (is("rounded"))
        twice_by_float<<<blocks, 256>>>(in, out, n);
    if (is("overflowed"))
        twice_by_bytes<<<blocks, 256>>>(in, out, n);
    if (is("shared"))
        through_shared<<<128, 256>>>(in, out, n);
}
