// One m16n8k16 tensor-core product with operands loaded from shared memory by ldmatrix.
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

__global__ void multiply(const __half *a, const __half *b, float *d)
{
    __shared__ __align__(16) __half tileA[16 * 16];
    __shared__ __align__(16) __half tileB[16 * 8];
    int lane = threadIdx.x;
    for (int i = lane; i < 16 * 16; i += 32)
        tileA[i] = a[i];
    for (int i = lane; i < 16 * 8; i += 32)
        tileB[i] = b[i];
    __syncwarp();

    unsigned fa[4], fb[2];
    unsigned rowOfA = __cvta_generic_to_shared(&tileA[lane % 16 * 16 + lane / 16 * 8]);
    unsigned rowOfB = __cvta_generic_to_shared(&tileB[lane % 16 * 8]);
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(fa[0]), "=r"(fa[1]), "=r"(fa[2]), "=r"(fa[3])
                 : "r"(rowOfA)
                 : "memory");
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                 : "=r"(fb[0]), "=r"(fb[1])
                 : "r"(rowOfB)
                 : "memory");
    float acc[4] = {0.5f, 0.5f, 0.5f, 0.5f};
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(acc[0]), "+f"(acc[1]), "+f"(acc[2]), "+f"(acc[3])
                 : "r"(fa[0]), "r"(fa[1]), "r"(fa[2]), "r"(fa[3]), "r"(fb[0]), "r"(fb[1]));
    int row = lane / 4, col = lane % 4 * 2;
    for (int i = 0; i < 4; i++)
        d[(row + i / 2 * 8) * 8 + col + i % 2] = acc[i];
}

int main()
{
    std::vector<__half> ha(16 * 16), hb(16 * 8);
    std::vector<float> want(16 * 8, 0.5f);
    for (int i = 0; i < 16 * 16; i++)
        ha[i] = __float2half(i * 5 % 19 - 9);
    for (int i = 0; i < 16 * 8; i++)
        hb[i] = __float2half(i * 3 % 17 - 8);
    for (int i = 0; i < 16 * 8; i++)
        for (int k = 0; k < 16; k++)
            want[i] += __half2float(ha[i / 8 * 16 + k]) * __half2float(hb[k * 8 + i % 8]);
    DeviceArray<__half> a(ha), b(hb);
    DeviceArray<float> d(16 * 8);
    multiply<<<1, 32>>>(a.p, b.p, d.p);
    auto got = d.read();
    expect(got == want, "product");
    printf("%g %g %g, all %08x\n", got[0], got[75], got[127], checksum(got));
    return failures != 0;
}
