// Out-of-range threads return before __syncthreads; a second kernel uses the voting barriers.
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

const int BLOCK = 128;

__global__ void reverseEachBlock(const int *in, int *out, int n)
{
    __shared__ int staged[BLOCK];
    int t = threadIdx.x, base = blockIdx.x * BLOCK;
    if (base + t >= n)
        return;
    int count = min(BLOCK, n - base);
    staged[t] = in[base + t];
    __syncthreads();
    out[base + t] = staged[count - 1 - t];
}

__global__ void vote(const int *in, int *out)
{
    int v = in[threadIdx.x];
    int multiples = __syncthreads_count(v % 5 == 0);
    int allPositive = __syncthreads_and(v > 0);
    int anyHundred = __syncthreads_or(v == 100);
    if (threadIdx.x == 0) {
        out[0] = multiples;
        out[1] = allPositive != 0;
        out[2] = anyHundred != 0;
    }
}

int main()
{
    const int n = 300; // the last block has one full warp, one partial warp and two idle ones
    std::vector<int> input(n), want(n);
    for (int i = 0; i < n; i++)
        input[i] = i;
    for (int i = 0; i < n; i++) {
        int base = i / BLOCK * BLOCK, count = n - base < BLOCK ? n - base : BLOCK;
        want[i] = base + count - 1 - (i - base);
    }
    DeviceArray<int> in(input), out(n), votes(3);
    reverseEachBlock<<<3, BLOCK>>>(in.p, out.p, n);
    auto got = out.read();
    expect(got == want, "reverse");
    vote<<<1, BLOCK>>>(in.p, votes.p);
    auto v = votes.read();
    expect(v[0] == 26 && v[1] == 0 && v[2] == 1, "votes");
    printf("reverse %08x, votes %d %d %d\n", checksum(got), v[0], v[1], v[2]);
    return failures != 0;
}
