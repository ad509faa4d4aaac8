// Ordinary formulas, down to the last bit, which depends on the products that ptxas fuses with
// sums.
#include "../check.h"
#include <cuda_fp16.h>

enum { THREADS = 256, FORMULAS = 10 };

template <typename T> __device__ T formula(int which, T a, T b, T c, T d)
{
    switch (which) {
    case 0:
        return a * b - c;
    case 1:
        return a * b - c * d;
    case 2:
        return (c - a * b) / (d + a * b);
    case 3:
        return (a * c + b * d) * (a * c - b * d);
    case 4:
        return (a - b) * (T)0.3 - (c - d * a) * (b * b - 4 * a * c);
    case 5: // a Mandelbrot orbit
        for (int i = 0; i < 50 && a * a + b * b <= 4; i++) {
            T next = a * a - b * b + c;
            b = 2 * a * b + d;
            a = next;
        }
        return a;
    case 6: // a pendulum
        for (int i = 0; i < 33; i++) {
            b -= (T)0.01 * (a - a * a * a / 6) + c * b * (T)0.001;
            a += (T)0.01 * b;
        }
        return a;
    case 7: // a rotation
        for (int i = 0; i < 9; i++) {
            T x = a * c - b * d;
            b = a * d + b * c;
            a = x;
        }
        return a - b;
    case 8: // a stencil
        return a + (T)0.1 * (b + c + d - 3 * a) - (T)0.25 * d * d;
    default:
        return sqrt(a * a + b * b + 1) * c - d;
    }
}

template <> __device__ half formula(int which, half a, half b, half c, half d)
{

    return which == 0   ? __hadd(__hmul(c, d), a)
           : which == 1 ? __hsub(c, __hmul(a, b))
                        : __hadd(__hmul_rn(a, c), d);
}

template <typename T> __global__ void evaluate(int which, const float *in, T *out)
{
    const float *mine = in + 4 * threadIdx.x;
    out[threadIdx.x] =
        formula<T>(which, mine[0] / 1.1, mine[1] / 1.2, mine[2] / 1.3, mine[3] / 1.4);
}

template <typename T> static void show(const float *in, int formulas)
{
    T *out;
    CHECK(cudaMallocManaged(&out, THREADS * sizeof *out));
    for (int which = 0; which < formulas; which++) {
        evaluate<<<1, THREADS>>>(which, in, out);
        CHECK(cudaDeviceSynchronize());
        unsigned hash = 0;
        for (size_t i = 0; i < THREADS * sizeof *out; i++)
            hash = hash * 31 + ((unsigned char *)out)[i];
        printf("%zu bytes, formula %d: %08x\n", sizeof *out, which, hash);
    }
}

int main()
{
    float *in;
    CHECK(cudaMallocManaged(&in, 4 * THREADS * sizeof *in));
    for (unsigned i = 0, seed = 1; i < 4 * THREADS; i++)
        in[i] = (int)(seed = seed * 1664525 + 1013904223) / 2147483648.0f;
    show<float>(in, FORMULAS);
    show<double>(in, FORMULAS);
    show<half>(in, 3);
    return 0;
}
