// __constant__ and __device__ variables: initialisers, symbol copies, offsets and addresses.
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

const int N = 100;

__constant__ int taps[5];
__constant__ short bias[4] = {10, -20, 30, -40};
__device__ int filtered[N];
__device__ int launches = 7;
__device__ int zeroAtStart;

__global__ void convolve(const int *in)
{
    int i = threadIdx.x, sum = bias[i % 4];
    for (int k = 0; k < 5; k++) {
        int j = i + k - 2;
        if (j >= 0 && j < N)
            sum += taps[k] * in[j];
    }
    filtered[i] = sum + zeroAtStart;
    if (i == 0)
        launches++;
}

int main()
{
    int hostTaps[5] = {1, -2, 3, -4, 5};
    const int hostBias[4] = {10, -20, 30, -40};
    std::vector<int> input(N), got(N), want(N);
    for (int i = 0; i < N; i++)
        input[i] = i * i % 17;
    DeviceArray<int> in(input);
    CHECK(cudaMemcpyToSymbol(taps, hostTaps, sizeof hostTaps));
    for (int pass = 0; pass < 2; pass++) {
        convolve<<<1, N>>>(in.p);
        CHECK(cudaGetLastError());
        if (pass == 0) {
            CHECK(cudaMemcpyFromSymbol(got.data(), filtered, N * sizeof(int)));
        } else {
            void *address;
            CHECK(cudaGetSymbolAddress(&address, filtered));
            CHECK(cudaMemcpy(got.data(), address, N * sizeof(int), cudaMemcpyDeviceToHost));
        }
        for (int i = 0; i < N; i++) {
            want[i] = hostBias[i % 4];
            for (int k = 0; k < 5; k++)
                if (i + k >= 2 && i + k - 2 < N)
                    want[i] += hostTaps[k] * input[i + k - 2];
        }
        expect(got == want, "convolution");
        printf("pass %d %08x\n", pass, checksum(got));
        hostTaps[2] = 11;
        CHECK(cudaMemcpyToSymbol(taps, &hostTaps[2], sizeof(int), 2 * sizeof(int)));
    }
    int count;
    size_t size;
    CHECK(cudaMemcpyFromSymbol(&count, launches, sizeof count));
    CHECK(cudaGetSymbolSize(&size, filtered));
    expect(count == 9 && size == N * sizeof(int), "counter and size");
    printf("launches %d, size %zu\n", count, size);
    return failures != 0;
}
