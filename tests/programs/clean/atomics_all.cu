// Every atomic operation, used so that the final values do not depend on the order of threads.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cuda_fp16.h>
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

typedef unsigned long long u64;
const int BLOCKS = 4, THREADS = 64, N = BLOCKS * THREADS;

struct Totals {
    u64 add64, max64, exchanged;
    long long min64;
    double addDouble, product;
    int add, sub, low, high, slot, ticket;
    unsigned bitsAnd, bitsOr, bitsXor, inc, dec;
    float addFloat, maxFloat;
    __half addHalf;
    unsigned short cas16;
    int bins[8];
};

__host__ __device__ int valueOf(int i)
{
    return i * 37 % 101 - 50;
}

__device__ void atomicMultiply(double *address, double factor)
{
    u64 *word = (u64 *)address, seen = *(volatile u64 *)word, guess;
    do {
        guess = seen;
        seen =
            atomicCAS(word, guess, (u64)__double_as_longlong(__longlong_as_double(guess) * factor));
    } while (seen != guess);
}

__device__ void atomicMaxFloat(float *address, float value)
{
    int *word = (int *)address, seen = atomicAdd(word, 0);
    while (__int_as_float(seen) < value) {
        int guess = seen;
        seen = atomicCAS(word, guess, __float_as_int(value));
        if (seen == guess)
            break;
    }
}

__global__ void update(Totals *t, int *tickets)
{
    __shared__ int bins[8];
    int i = blockIdx.x * blockDim.x + threadIdx.x, v = valueOf(i);
    if (threadIdx.x < 8)
        bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&t->add, v);
    atomicSub(&t->sub, i);
    atomicMin(&t->low, v);
    atomicMax(&t->high, v);
    atomicAnd(&t->bitsAnd, ~(1u << i % 20));
    atomicOr(&t->bitsOr, 1u << i % 24);
    atomicXor(&t->bitsXor, i * 2654435761u);
    atomicInc(&t->inc, 99);
    atomicDec(&t->dec, 99);
    atomicAdd(&t->add64, (u64)i << 30);
    atomicMax(&t->max64, (u64)i << 40);
    atomicMin(&t->min64, v * 10000000000LL);
    atomicAdd(&t->addFloat, 0.25f * v);
    atomicAdd_system(&t->addDouble, 0.125 * i);
    if (i % 8 == 0)
        atomicAdd(&t->addHalf, __float2half(0.5f));
    if (i % 8 == 1)
        atomicCAS(&t->cas16, (unsigned short)0, (unsigned short)777);
    atomicAdd(&t->exchanged, (u64)atomicExch(&t->slot, i));
    if (i % 16 == 0)
        atomicMultiply(&t->product, 1.5);
    atomicMaxFloat(&t->maxFloat, 0.5f * v);
    tickets[atomicAdd(&t->ticket, 1)] = i;
    atomicAdd_block(&bins[v & 7], 1);
    __syncthreads();
    if (threadIdx.x < 8)
        atomicAdd(&t->bins[threadIdx.x], bins[threadIdx.x]);
}

int main()
{
    std::vector<Totals> start(1);
    start[0].bitsAnd = ~0u;
    start[0].product = 1;
    DeviceArray<Totals> totals(start);
    DeviceArray<int> tickets(N);
    update<<<BLOCKS, THREADS>>>(totals.p, tickets.p);
    Totals t = totals.read()[0];

    const int indexSum = N * (N - 1) / 2;
    int sum = 0, bins[8] = {};
    unsigned bitsXor = 0;
    double product = 1;
    for (int i = 0; i < N; i++) {
        sum += valueOf(i);
        bins[valueOf(i) & 7]++;
        bitsXor ^= i * 2654435761u;
        if (i % 16 == 0)
            product *= 1.5;
    }
    expect(t.add == sum && t.sub == -indexSum && t.low == -50 && t.high == 50, "int");
    expect(t.bitsAnd == 0xfff00000 && t.bitsOr == 0xffffff && t.bitsXor == bitsXor, "bits");
    expect(t.inc == N % 100 && t.dec == 100 - N % 100, "inc and dec");
    expect(t.add64 == (u64)indexSum << 30 && t.max64 == (u64)(N - 1) << 40 &&
               t.min64 == -500000000000LL,
           "64-bit");
    expect(t.addFloat == 0.25f * sum && t.addDouble == 0.125 * indexSum &&
               __half2float(t.addHalf) == 16,
           "float");
    expect(t.exchanged + t.slot == indexSum, "exchange");
    expect(t.product == product && t.maxFloat == 25 && t.cas16 == 777, "compare and swap");
    expect(std::equal(bins, bins + 8, t.bins), "histogram");
    std::vector<int> order = tickets.read();
    std::sort(order.begin(), order.end());
    for (int i = 0; i < N; i++)
        expect(order[i] == i, "tickets");

    printf("int %d %d %d %d\n", t.add, t.sub, t.low, t.high);
    printf("bits %08x %08x %08x, inc %u, dec %u\n", t.bitsAnd, t.bitsOr, t.bitsXor, t.inc, t.dec);
    printf("64-bit %llx %llx %lld\n", t.add64, t.max64, t.min64);
    printf("float %a %a %a\n", t.addFloat, t.addDouble, __half2float(t.addHalf));
    printf("exchange %llu, cas %a %a %d\n", t.exchanged + t.slot, t.product, t.maxFloat, t.cas16);
    printf("bins");
    for (int count : t.bins)
        printf(" %d", count);
    printf("\n");
    return failures != 0;
}
