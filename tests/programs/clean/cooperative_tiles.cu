// Cooperative groups: block, 32- and 8-lane tiles, reduce, scan and a binary partition.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>
#include <cstdlib>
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

namespace cg = cooperative_groups;
const int N = 128, ROWS = 6;

__global__ void tiles(const int *in, int *out)
{
    __shared__ int warpSums[N / 32];
    cg::thread_block block = cg::this_thread_block();
    auto warp = cg::tiled_partition<32>(block);
    auto eight = cg::tiled_partition<8>(warp);
    int t = block.thread_rank(), v = in[t];

    int sum = cg::reduce(warp, v, cg::plus<int>());
    if (warp.thread_rank() == 0)
        warpSums[warp.meta_group_rank()] = sum;
    block.sync();
    out[0 * N + t] = warpSums[0] + warpSums[1] + warpSums[2] + warpSums[3];
    out[1 * N + t] = cg::reduce(eight, v, cg::greater<int>());
    out[2 * N + t] = cg::inclusive_scan(eight, v);
    out[3 * N + t] = eight.shfl(v, 7);
    out[4 * N + t] = eight.ballot(v & 1);
    auto sameParity = cg::binary_partition(warp, (v & 1) != 0);
    out[5 * N + t] = 100 * sameParity.size() + sameParity.thread_rank();
}

int main()
{
    std::vector<int> input(N), want(ROWS * N, 0);
    for (int i = 0; i < N; i++)
        input[i] = i * 29 % 53;
    for (int t = 0; t < N; t++) {
        for (int k = 0; k < N; k++) {
            int v = input[k];
            want[t] += v;
            if (k / 8 == t / 8) {
                if (v > want[N + t])
                    want[N + t] = v;
                if (k <= t)
                    want[2 * N + t] += v;
                if (k % 8 == 7)
                    want[3 * N + t] = v;
                want[4 * N + t] |= (v & 1) << k % 8;
            }
            if (k / 32 == t / 32 && v % 2 == input[t] % 2)
                want[5 * N + t] += 100 + (k < t);
        }
    }
    DeviceArray<int> in(input), out(ROWS * N);
    tiles<<<1, N>>>(in.p, out.p);
    auto got = out.read();
    expect(got == want, "tile results");
    for (int r = 0; r < ROWS; r++)
        printf("row %d: %d %d\n", r, got[r * N + 5], got[r * N + N - 1]);
    printf("all %08x\n", checksum(got));
    return failures != 0;
}
