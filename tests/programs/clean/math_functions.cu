// Library maths in float and double and the fast intrinsics, printed with fewer digits than they
// deliver.
#include <cmath>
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

const int N = 4, FLOATS = 16, DOUBLES = 8;

__global__ void evaluate(const float *in, float *floats, double *doubles)
{
    float x = in[threadIdx.x], *f = floats + threadIdx.x * FLOATS;
    f[0] = sinf(x);
    f[1] = cosf(x * 131072); // needs the slow argument reduction for large inputs
    f[2] = tanf(x);
    f[3] = expf(x);
    f[4] = logf(x);
    f[5] = powf(x, 2.5f);
    f[6] = erff(x);
    f[7] = tanhf(x);
    f[8] = atan2f(x, -2);
    f[9] = rsqrtf(x);
    f[10] = cbrtf(x);
    f[11] = __sinf(x);
    f[12] = __expf(x);
    f[13] = __logf(x);
    f[14] = __powf(x, 1.5f);
    f[15] = __fdividef(1, x);
    double y = x, *d = doubles + threadIdx.x * DOUBLES;
    d[0] = sin(y);
    d[1] = cos(y * 1e10);
    d[2] = exp(y);
    d[3] = log(y);
    d[4] = pow(y, -1.75);
    d[5] = erf(y);
    d[6] = atan(y);
    d[7] = tgamma(y);
}

int main()
{
    std::vector<float> input = {0.34375f, 0.8125f, 1.71875f, 2.59375f};
    DeviceArray<float> in(input), floats(N * FLOATS);
    DeviceArray<double> doubles(N * DOUBLES);
    evaluate<<<1, N>>>(in.p, floats.p, doubles.p);
    auto f = floats.read();
    auto d = doubles.read();
    for (int i = 0; i < N; i++) {
        double x = input[i];
        double wantFloats[FLOATS] = {sin(x),         cos(x * 131072), tan(x),      exp(x),
                                     log(x),         pow(x, 2.5),     erf(x),      tanh(x),
                                     atan2(x, -2.0), 1 / sqrt(x),     cbrt(x),     sin(x),
                                     exp(x),         log(x),          pow(x, 1.5), 1 / x};
        double wantDoubles[DOUBLES] = {sin(x),        cos(x * 1e10), exp(x),  log(x),
                                       pow(x, -1.75), erf(x),        atan(x), tgamma(x)};
        printf("float x=%g:", x);
        for (int k = 0; k < FLOATS; k++) {
            printf(" %.3f", f[i * FLOATS + k]);
            expect(fabs(f[i * FLOATS + k] - wantFloats[k]) < 1e-5 * (1 + fabs(wantFloats[k])),
                   "float");
        }
        printf("\ndouble x=%g:", x);
        for (int k = 0; k < DOUBLES; k++) {
            printf(" %.10f", d[i * DOUBLES + k]);
            expect(fabs(d[i * DOUBLES + k] - wantDoubles[k]) < 1e-13 * (1 + fabs(wantDoubles[k])),
                   "double");
        }
        printf("\n");
    }
    return failures != 0;
}
