// Double-buffered cp.async with a zero-filled tail, and the same idea through the pipeline
// intrinsics.
#include <cstdio>
#include <cstdlib>
#include <cuda_pipeline.h>
#include <vector>

#define CHECK(call)                                                               \
    do {                                                                          \
        cudaError_t status = (call);                                              \
        if (status != cudaSuccess) {                                              \
            fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorName(status)); \
            exit(1);                                                              \
        }                                                                         \
    } while (0)

static int failures = 0;
static void expect(bool ok, const char *what)
{
    if (!ok) {
        printf("MISMATCH: %s\n", what);
        failures++;
    }
}

template <class T> static unsigned checksum(const std::vector<T> &v)
{
    const unsigned char *bytes = (const unsigned char *)v.data();
    unsigned hash = 2166136261u;
    for (size_t i = 0; i < v.size() * sizeof(T); i++)
        hash = (hash ^ bytes[i]) * 16777619u;
    return hash;
}

template <class T> struct DeviceArray {
    T *p;
    size_t n;
    explicit DeviceArray(size_t count) : n(count)
    {
        CHECK(cudaMalloc(&p, n * sizeof(T)));
    }
    explicit DeviceArray(const std::vector<T> &v) : DeviceArray(v.size())
    {
        CHECK(cudaMemcpy(p, v.data(), n * sizeof(T), cudaMemcpyHostToDevice));
    }
    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray()
    {
        CHECK(cudaFree(p));
    }
    std::vector<T> read() const
    {
        CHECK(cudaGetLastError());
        std::vector<T> v(n);
        CHECK(cudaMemcpy(v.data(), p, n * sizeof(T), cudaMemcpyDeviceToHost));
        return v;
    }
};

const int THREADS = 64, TILE = THREADS * 4;

__device__ void startTile(int *tile, const int *in, int base, int n)
{
    int first = base + threadIdx.x * 4, bytes = 4 * max(0, min(4, n - first));
    unsigned target = __cvta_generic_to_shared(tile + threadIdx.x * 4);
    size_t source = __cvta_generic_to_global(bytes ? in + first : in);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(target), "l"(source),
                 "r"(bytes)
                 : "memory");
    asm volatile("cp.async.commit_group;" ::: "memory");
}

__global__ void columnSums(const int *in, int *out, int n)
{
    __shared__ __align__(16) int tiles[2][TILE];
    int sum = 0;
    startTile(tiles[0], in, 0, n);
    for (int base = 0, current = 0; base < n; base += TILE, current ^= 1) {
        if (base + TILE < n) {
            startTile(tiles[current ^ 1], in, base + TILE, n);
            asm volatile("cp.async.wait_group 1;" ::: "memory");
        } else {
            asm volatile("cp.async.wait_group 0;" ::: "memory");
        }
        __syncthreads();
        for (int k = threadIdx.x; k < TILE; k += THREADS)
            sum += tiles[current][k];
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}

__global__ void reverse(const int *in, int *out)
{
    __shared__ int staged[THREADS];
    __pipeline_memcpy_async(&staged[threadIdx.x], &in[threadIdx.x], sizeof(int));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    out[threadIdx.x] = staged[THREADS - 1 - threadIdx.x];
}

int main()
{
    const int n = 4 * TILE + 102;
    std::vector<int> input(n), want(THREADS, 0);
    for (int i = 0; i < n; i++) {
        input[i] = i * 7 % 103;
        want[THREADS - 1 - i % THREADS] += input[i];
    }
    DeviceArray<int> in(input), sums(THREADS), out(THREADS);
    columnSums<<<1, THREADS>>>(in.p, sums.p, n);
    reverse<<<1, THREADS>>>(sums.p, out.p);
    auto got = out.read();
    expect(got == want, "column sums");
    printf("%d %d, all %08x\n", got[0], got[THREADS - 1], checksum(got));
    return failures != 0;
}
