// The scan is the learner's own; Thrust only holds zeroed flags.

#include <cuda/atomic>
#include <thrust/device_vector.h>
constexpr int B = 128, I = 4, TILE = B * I;
using flag_t = unsigned long long;

__global__ void scan(const int *__restrict__ in, int *__restrict__ out, int n, flag_t *st,
                     unsigned *ticket)
{
    __shared__ int tile, ws[B / 32], pre;
    if (threadIdx.x == 0)
        tile = atomicAdd(ticket, 1);
    __syncthreads();
    int base = tile * TILE + threadIdx.x * I, v[I], t = 0, lane = threadIdx.x & 31,
        w = threadIdx.x >> 5;
    for (int j = 0; j < I; j++)
        v[j] = t += base + j < n ? in[base + j] : 0;
    int x = t;
    for (int d = 1; d < 32; d *= 2) {
        int y = __shfl_up_sync(~0u, x, d);
        if (lane >= d)
            x += y;
    }
    if (lane == 31)
        ws[w] = x;
    __syncthreads();
    int off = x - t, tot = 0;
    for (int j = 0; j < B / 32; j++) {
        if (j < w)
            off += ws[j];
        tot += ws[j];
    }
    if (threadIdx.x == 0) {
        using A = cuda::atomic_ref<flag_t, cuda::thread_scope_device>;
        int p = 0;
        if (tile) {
            A(st[tile]).store(1ull << 32 | (unsigned)tot, cuda::memory_order_release);
            for (int j = tile - 1;; j--) {
                flag_t s;
                while (!((s = A(st[j]).load(cuda::memory_order_acquire)) >> 32))
                    __nanosleep(20);
                p += (int)s;
                if (s >> 32 == 2)
                    break;
            }
        }
        A(st[tile]).store(2ull << 32 | (unsigned)(p + tot), cuda::memory_order_release);
        pre = p;
    }
    __syncthreads();
    for (int j = 0; j < I; j++)
        if (base + j < n)
            out[base + j] = v[j] + off + pre;
}

extern "C" void scan_device(const int *in, int *out, int n)
{
    int t = (n + TILE - 1) / TILE;
    thrust::device_vector<flag_t> v(t + 1);
    flag_t *st = v.data().get();
    scan<<<t, B>>>(in, out, n, st, (unsigned *)(st + t));
}
