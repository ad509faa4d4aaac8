// cub::BlockReduce inside a kernel and cub::DeviceScan over several tiles.
#include <cstdio>
#include <cstdlib>
#include <cub/block/block_reduce.cuh>
#include <cub/device/device_scan.cuh>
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

const int THREADS = 128, BLOCKS = 100, N = THREADS * BLOCKS;

__global__ void blockSums(const int *in, int *out)
{
    typedef cub::BlockReduce<int, THREADS> Reduce;
    __shared__ Reduce::TempStorage scratch;
    int sum = Reduce(scratch).Sum(in[blockIdx.x * THREADS + threadIdx.x]);
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}

int main()
{
    std::vector<int> input(N), wantSums(BLOCKS, 0), wantScan(N);
    for (int i = 0, running = 0; i < N; i++) {
        input[i] = i * 17 % 61 - 20;
        wantSums[i / THREADS] += input[i];
        wantScan[i] = running;
        running += input[i];
    }
    DeviceArray<int> in(input), sums(BLOCKS), scan(N);
    blockSums<<<BLOCKS, THREADS>>>(in.p, sums.p);
    auto gotSums = sums.read();
    expect(gotSums == wantSums, "block sums");
    printf("reduce %d, all %08x\n", gotSums[0], checksum(gotSums));

    size_t bytes = 0;
    CHECK(cub::DeviceScan::ExclusiveSum(nullptr, bytes, in.p, scan.p, N));
    DeviceArray<char> scratch(bytes);
    CHECK(cub::DeviceScan::ExclusiveSum(scratch.p, bytes, in.p, scan.p, N));
    auto gotScan = scan.read();
    expect(gotScan == wantScan, "scan");
    printf("scan %d, all %08x\n", gotScan[N - 1], checksum(gotScan));
    return failures != 0;
}
