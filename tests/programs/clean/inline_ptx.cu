// Inline PTX: bit fields, permutes, three-input logic, carries, wide multiply, predicates and
// labels.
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

typedef unsigned long long u64;
const int N = 64, OPS = 14;

// The braces keep the register and label names private to each inlined copy.
__device__ __forceinline__ unsigned triangle(unsigned n)
{
    unsigned sum;
    asm("{\n"
        "  .reg .pred done;\n"
        "  .reg .u32 k;\n"
        "  mov.u32 k, %1;\n"
        "  mov.u32 %0, 0;\n"
        "AGAIN:\n"
        "  setp.eq.u32 done, k, 0;\n"
        "  @done bra FINISHED;\n"
        "  add.u32 %0, %0, k;\n"
        "  sub.u32 k, k, 1;\n"
        "  bra AGAIN;\n"
        "FINISHED:\n"
        "}"
        : "=r"(sum)
        : "r"(n));
    return sum;
}

__global__ void instructions(const unsigned *in, unsigned *out)
{
    __shared__ unsigned slots[N];
    unsigned t = threadIdx.x, a = in[t], b = in[t + 1], c = in[t + 2], *r = out + t * OPS;
    asm("bfe.u32 %0, %1, %2, 9;" : "=r"(r[0]) : "r"(a), "r"(t % 20));
    asm("bfe.s32 %0, %1, 4, %2;" : "=r"(r[1]) : "r"(a), "n"(12));
    asm("bfi.b32 %0, %1, %2, 8, 8;" : "=r"(r[2]) : "r"(a), "r"(b));
    asm("prmt.b32 %0, %1, %2, 0x4073;" : "=r"(r[3]) : "r"(a), "r"(b));
    asm("lop3.b32 %0, %1, %2, %3, 0xe8;" : "=r"(r[4]) : "r"(a), "r"(b), "r"(c));

    unsigned low = a, high = b;
    asm("add.cc.u32 %0, %0, %2;\n addc.u32 %1, %1, %3;" : "+r"(low), "+r"(high) : "r"(c), "r"(t));
    r[5] = low;
    r[6] = high;

    u64 wide;
    asm("mad.wide.u32 %0, %1, %2, %3;" : "=l"(wide) : "r"(a), "r"(b), "l"((u64)c << 8));
    asm("mov.b64 {%0, %1}, %2;" : "=r"(r[7]), "=r"(r[8]) : "l"(wide));

    unsigned smaller = a;
    asm("{ .reg .pred p; setp.lt.u32 p, %1, %0; @p mov.u32 %0, %1; }" : "+r"(smaller) : "r"(b));
    r[9] = smaller;
    r[10] = triangle(t) + 10000 * triangle(a & 7);
    asm("mov.u32 %0, %%laneid;" : "=r"(r[11]));
    asm("shf.l.wrap.b32 %0, %1, %2, 5;" : "=r"(r[12]) : "r"(a), "r"(b));

    slots[t] = a;
    __syncthreads();
    unsigned address = __cvta_generic_to_shared(&slots[t ^ 33]);
    asm volatile("ld.shared.u32 %0, [%1];" : "=r"(r[13]) : "r"(address) : "memory");
}

int main()
{
    std::vector<unsigned> input(N + 2), want;
    unsigned state = 12345;
    for (unsigned &x : input)
        x = state = state * 1664525u + 1013904223u;
    for (unsigned t = 0; t < N; t++) {
        unsigned a = input[t], b = input[t + 1], c = input[t + 2], k = a & 7;
        u64 sum = ((u64)b << 32 | a) + ((u64)t << 32 | c), wide = (u64)a * b + ((u64)c << 8);
        unsigned row[OPS] = {a >> t % 20 & 511,
                             (unsigned)((int)(a << 16) >> 20),
                             (b & ~0xff00u) | (a & 255) << 8,
                             a >> 24 | (b >> 24) << 8 | (a & 255) << 16 | b << 24,
                             (a & b) | (a & c) | (b & c),
                             (unsigned)sum,
                             (unsigned)(sum >> 32),
                             (unsigned)wide,
                             (unsigned)(wide >> 32),
                             a < b ? a : b,
                             t * (t + 1) / 2 + 10000 * (k * (k + 1) / 2),
                             t % 32,
                             b << 5 | a >> 27,
                             input[t ^ 33]};
        want.insert(want.end(), row, row + OPS);
    }
    DeviceArray<unsigned> in(input), out(N * OPS);
    instructions<<<1, N>>>(in.p, out.p);
    auto got = out.read();
    expect(got == want, "results");
    for (int k = 0; k < OPS; k++)
        printf("op %2d: %08x %08x\n", k, got[OPS + k], got[45 * OPS + k]);
    printf("all %08x\n", checksum(got));
    return failures != 0;
}
