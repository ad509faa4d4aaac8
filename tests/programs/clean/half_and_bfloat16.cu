// Scalar and packed half and bfloat16 arithmetic, compared with results rounded from double.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cuda_bf16.h>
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

const int N = 64, OPS = 9;

struct Half {
    typedef __half One;
    typedef __half2 Two;
    static __device__ One make(float x)
    {
        return __float2half_rn(x);
    }
    static __device__ unsigned short bits(One x)
    {
        return __half_as_ushort(x);
    }
    static unsigned short roundedBits(double x)
    {
        return __half_raw(__double2half(x)).x;
    }
    static double rounded(double x)
    {
        return __half2float(__double2half(x));
    }
};
struct Bfloat {
    typedef __nv_bfloat16 One;
    typedef __nv_bfloat162 Two;
    static __device__ One make(float x)
    {
        return __float2bfloat16_rn(x);
    }
    static __device__ unsigned short bits(One x)
    {
        return __bfloat16_as_ushort(x);
    }
    static unsigned short roundedBits(double x)
    {
        return __nv_bfloat16_raw(__double2bfloat16(x)).x;
    }
    static double rounded(double x)
    {
        return __bfloat162float(__double2bfloat16(x));
    }
};

template <class F> __global__ void arithmetic(const float *in, unsigned short *out)
{
    int t = threadIdx.x;
    typename F::One a = F::make(in[t]), b = F::make(in[t + 1]);
    unsigned short *r = out + t * OPS;
    r[0] = F::bits(a);
    r[1] = F::bits(__hadd(a, b));
    r[2] = F::bits(__hmul(a, b));
    r[3] = F::bits(__hfma(a, b, a));
    r[4] = F::bits(__hlt(a, b) ? __hneg(a) : __hmax(__habs(a), __habs(b)));
    typename F::Two ab(a, b), ba = __lowhigh2highlow(ab);
    typename F::Two difference = __hsub2(ab, ba), fused = __hfma2(ab, ab, ba);
    r[5] = F::bits(difference.x);
    r[6] = F::bits(difference.y);
    r[7] = F::bits(fused.x);
    r[8] = F::bits(fused.y);
}

template <class F> static void test(const char *name)
{
    std::vector<float> input(N + 1);
    for (int i = 0; i <= N; i++)
        input[i] = (i * 41 % 67 - 33.3f) / 7;
    input[10] = 3e-6f; // a denormal in half
    input[20] = 300;   // its square overflows half
    DeviceArray<float> in(input);
    DeviceArray<unsigned short> out(N * OPS);
    arithmetic<F><<<1, N>>>(in.p, out.p);
    std::vector<unsigned short> got = out.read(), want;
    for (int i = 0; i < N; i++) {
        double a = F::rounded(input[i]), b = F::rounded(input[i + 1]);
        double exact[OPS] = {
            a,     a + b, a * b,     a * b + a, a < b ? -a : fmax(fabs(a), fabs(b)),
            a - b, b - a, a * a + b, b * b + a};
        for (double x : exact)
            want.push_back(F::roundedBits(x));
    }
    expect(got == want, name);
    for (int i : {0, 10, 20}) {
        printf("%s %d:", name, i);
        for (int r = 0; r < OPS; r++)
            printf(" %04x", got[i * OPS + r]);
        printf("\n");
    }
    printf("%s all %08x\n", name, checksum(got));
}

int main()
{
    test<Half>("half");
    test<Bfloat>("bfloat16");
    return failures != 0;
}
