/* Kernels that the model is fitted to: mostly bound by arithmetic, barriers or latency. */
#include "corpus.cuh"

#include <cub/block/block_scan.cuh>

namespace
{

template <typename T> __global__ void product(const T *a, const T *b, T *c, int n)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    T sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

__global__ void product_in_memory(const float *a, const float *b, float *c, int n)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; k < n; k++)
        c[row * n + col] += a[row * n + k] * b[k * n + col];
}

template <typename T, int TILE> __global__ void product_tiled(const T *a, const T *b, T *c, int n)
{
    __shared__ T as[TILE][TILE], bs[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    T sum = 0;
    for (int t = 0; t < n; t += TILE) {
        as[ty][tx] = a[row * n + t + tx];
        bs[ty][tx] = b[(t + ty) * n + col];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += as[ty][k] * bs[k][tx];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

template <typename T> void products_of(const char *type, int n)
{
    const T *a = (const T *)X, *b = (const T *)Y;
    dim3 grid(n / 16, n / 16), block(16, 16);
    TIME(named("product-%s-%d/naive", type, n), product<<<grid, block>>>(a, b, (T *)Z, n));
    TIME(named("product-%s-%d/tile-8", type, n),
         product_tiled<T, 8><<<dim3(n / 8, n / 8), dim3(8, 8)>>>(a, b, (T *)Z, n));
    TIME(named("product-%s-%d/tile-16", type, n),
         product_tiled<T, 16><<<grid, block>>>(a, b, (T *)Z, n));
}

CASES(products)
{
    products_of<float>("float", 256);
    products_of<float>("float", 1024);
    products_of<int>("int", 1024);
    products_of<double>("double", 1024);
    TIME("product-float-1024/sum-in-memory",
         product_in_memory<<<dim3(64, 64), dim3(16, 16)>>>(X, Y, Z, 1024));
}

template <typename T> __device__ T normal_below(T d)
{
    T k = 1 / (1 + (T)0.2316419 * fabs(d));
    T tail = (T)0.39894228 * exp((T)-0.5 * d * d) * k *
             ((T)0.31938153 + k * ((T)-0.35656378 + k * ((T)1.78147794 + k * (T)-0.49098155)));
    return d > 0 ? 1 - tail : tail;
}

template <typename T> __global__ void options(const float *in, float *out, int strikes)
{
    T price = 20 + 10 * in[thread_number()], sum = 0;
    for (int i = 1; i <= strikes; i++) {
        T strike = 15 + i, years = (T)0.25 * i, spread = (T)0.3 * sqrt(years);
        T d = (log(price / strike) + (T)0.065 * years) / spread;
        sum += price * normal_below(d) - strike * exp((T)-0.02 * years) * normal_below(d - spread);
    }
    out[thread_number()] = sum;
}

template <int KIND> __global__ void waves(const float *in, float *out, int terms)
{
    float x = in[thread_number()], sum = 0;
    for (int k = 1; k <= terms; k++)
        sum += KIND == 0   ? __fdividef(__sinf(k * x), k)
               : KIND == 1 ? sinf(k * x) / k
                           : sin((double)k * x) / k;
    out[thread_number()] = sum;
}

template <typename T> __global__ void escape(int *out, int n, int limit)
{
    int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
    T cx = (T)3 * px / n - 2, cy = (T)3 * py / n - (T)1.5, x = 0, y = 0;
    int steps = 0;
    for (; steps < limit && x * x + y * y < 4; steps++) {
        T next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    out[py * n + px] = steps;
}

__global__ void throw_darts(unsigned *hits, int darts)
{
    unsigned state = mix(thread_number()), inside = 0;
    for (int i = 0; i < darts; i++) {
        state = state * 1664525 + 1013904223;
        float x = state * 0x1p-32f;
        state ^= state << 13;
        state ^= state >> 17;
        float y = state * 0x1p-32f;
        inside += x * x + y * y <= 1;
    }
    atomicAdd(hits, inside);
}

template <typename T> __global__ void divisors(const unsigned *in, unsigned *out)
{
    T a = in[2 * thread_number()], b = in[2 * thread_number() + 1];
    while (b) {
        T rest = a % b;
        a = b;
        b = rest;
    }
    out[thread_number()] = a;
}

CASES(functions)
{
    TIME("options/float", options<float><<<4096, 256>>>(X, Z, 16));
    TIME("options/double", options<double><<<4096, 256>>>(X, Z, 16));
    TIME("waves/intrinsic", waves<0><<<4096, 256>>>(X, Z, 100));
    TIME("waves/float", waves<1><<<4096, 256>>>(X, Z, 100));
    TIME("waves/double", waves<2><<<4096, 256>>>(X, Z, 100));
    TIME("escape/float", escape<float><<<dim3(128, 128), dim3(16, 16)>>>((int *)Z, 2048, 256));
    TIME("escape/double", escape<double><<<dim3(128, 128), dim3(16, 16)>>>((int *)Z, 2048, 256));
    for (int blocks : {16, 140, 4096})
        TIME(named("darts/%d-blocks", blocks),
             throw_darts<<<blocks, 256>>>((unsigned *)Z, M / blocks));
    TIME("divisors/32", divisors<unsigned><<<16384, 256>>>(BITS, (unsigned *)Z));
    TIME("divisors/64", divisors<unsigned long long><<<16384, 256>>>(BITS, (unsigned *)Z));
}

__global__ void scan_doubling(const unsigned *in, unsigned *out)
{
    __shared__ unsigned sums[512];
    sums[threadIdx.x] = in[thread_number()];
    for (int distance = 1; distance < blockDim.x; distance *= 2) {
        __syncthreads();
        unsigned before = threadIdx.x >= distance ? sums[threadIdx.x - distance] : 0;
        __syncthreads();
        sums[threadIdx.x] += before;
    }
    out[thread_number()] = sums[threadIdx.x];
}

__global__ void scan_with_cub(const unsigned *in, unsigned *out)
{
    typedef cub::BlockScan<unsigned, 512> Scan;
    __shared__ Scan::TempStorage storage;
    unsigned value = in[thread_number()];
    Scan(storage).InclusiveSum(value, value);
    out[thread_number()] = value;
}

__global__ void sort_bitonic(const unsigned *in, unsigned *out)
{
    __shared__ unsigned keys[512];
    unsigned t = threadIdx.x;
    keys[t] = in[thread_number()];
    __syncthreads();
    for (unsigned k = 2; k <= 512; k *= 2)
        for (unsigned j = k / 2; j > 0; j /= 2) {
            unsigned other = t ^ j;
            if (other > t && (keys[t] > keys[other]) == ((t & k) == 0)) {
                unsigned kept = keys[t];
                keys[t] = keys[other];
                keys[other] = kept;
            }
            __syncthreads();
        }
    out[thread_number()] = keys[t];
}

__global__ void sort_by_rank(const unsigned *in, unsigned *out)
{
    __shared__ unsigned keys[512];
    unsigned key = keys[threadIdx.x] = in[thread_number()], rank = 0;
    __syncthreads();
    for (int i = 0; i < 512; i++)
        rank += keys[i] < key;
    out[blockIdx.x * 512 + rank] = key;
}

__global__ void sort_own(const unsigned *in, unsigned *out, int count)
{
    unsigned keys[32];
    for (int i = 0; i < count; i++) {
        unsigned key = in[i * gridDim.x * blockDim.x + thread_number()];
        int at = i;
        for (; at > 0 && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
    out[thread_number()] = keys[count / 2];
}

CASES(cooperation)
{
    unsigned *out = (unsigned *)Z;
    TIME("block-scan/doubling", scan_doubling<<<WORDS / 512, 512>>>(BITS, out));
    TIME("block-scan/cub", scan_with_cub<<<WORDS / 512, 512>>>(BITS, out));
    TIME("block-sort/bitonic", sort_bitonic<<<8192, 512>>>(BITS, out));
    TIME("block-sort/rank", sort_by_rank<<<8192, 512>>>(BITS, out));
    TIME("median/insertion", sort_own<<<2048, 256>>>(BITS, out, 25));
}

__constant__ float taps[64];

template <bool CONSTANT, int FIXED>
__global__ void filter(const float *in, const float *weights, float *out, int count)
{
    float sum = 0;
    for (int k = 0; k < (FIXED ? FIXED : count); k++)
        sum += in[thread_number() + k] * (CONSTANT ? taps[k] : weights[k]);
    out[thread_number()] = sum;
}

template <int BOUND> __global__ void __launch_bounds__(256, BOUND) rotate(float *data, int rounds)
{
    float v[48];
#pragma unroll
    for (int i = 0; i < 48; i++)
        v[i] = data[i * 256 + threadIdx.x];
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int i = 0; i < 48; i++)
            v[i] = v[i] * v[(i + 7) % 48] + 0.25f;
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 48; i++)
        sum += v[i];
    data[M + thread_number()] = sum;
}

CASES(resources)
{
    TIME("fir/global", filter<false, 0><<<32768, 256>>>(X, Y, Z, 33));
    TIME("fir/constant", filter<true, 0><<<32768, 256>>>(X, Y, Z, 33));
    TIME("fir/constant-unrolled", filter<true, 33><<<32768, 256>>>(X, Y, Z, 33));
    TIME("registers/enough", rotate<1><<<4096, 256>>>(Z, 64));
    TIME("registers/spilled", rotate<8><<<4096, 256>>>(Z, 64));
    TIME("fir/starved-by-shared", filter<false, 0><<<131072, 64, 48 * K>>>(X, Y, Z, 33));
}

} // namespace
