// Loops of different lengths, break, continue, goto and switch, followed by a block barrier.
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

const int BLOCKS = 4, THREADS = 96, N = BLOCKS * THREADS;

__host__ __device__ unsigned wander(unsigned seed)
{
    unsigned steps = 0;
    for (unsigned x = seed + 1; x != 1; steps++)
        x = x & 1 ? 3 * x + 1 : x / 2;

    unsigned acc = steps;
    for (unsigned k = 0; k < seed % 23; k++) {
        if ((k + seed) % 5 == 0)
            continue;
        switch ((acc + k) % 10) {
        case 0:
            acc += 17;
            break;
        case 1:
            acc ^= 0x5a5a;
            [[fallthrough]];
        case 2:
            acc *= 3;
            break;
        case 3:
            acc = acc >> 1 | acc << 31;
            break;
        case 4:
            acc -= k;
            break;
        case 5:
            acc /= k + 1;
            break;
        case 6:
            acc = ~acc;
            break;
        case 7:
            if (k > 12)
                return acc;
            break;
        default:
            acc += seed;
        }
        if (acc % 97 == 0)
            break;
    }
    for (unsigned a = 2; a < 12; a++)
        for (unsigned b = a; b < 12; b++)
            if (a * b == seed % 100) {
                acc += 1000 * a + b;
                goto found;
            }
    acc = 0 - acc;
found:
    return acc;
}

__global__ void run(unsigned *out)
{
    __shared__ unsigned results[THREADS];
    int t = threadIdx.x, i = blockIdx.x * THREADS + t;
    results[t] = wander(i);
    __syncthreads();
    out[i] = results[(t + 1) % THREADS];
}

int main()
{
    DeviceArray<unsigned> out(N);
    run<<<BLOCKS, THREADS>>>(out.p);
    std::vector<unsigned> got = out.read(), want(N);
    for (int i = 0; i < N; i++)
        want[i] = wander(i / THREADS * THREADS + (i + 1) % THREADS);
    expect(got == want, "results");
    printf("%u %u %u, all %08x\n", got[0], got[26], got[N - 1], checksum(got));
    return failures != 0;
}
