/* Kernels that are kept out of the fitting. Do not tune the model on them: when one has led to a
 * change, move its family to a fitted file and write a new one here. */
#include "corpus.cuh"

#include <cuda_fp16.h>
#include <mma.h>

namespace
{

/* ---- Images ---- */

__global__ void gray_bytes(const unsigned char *rgba, unsigned char *gray, int n)
{
    int i = thread_number();
    if (i < n)
        gray[i] = 0.299f * rgba[4 * i] + 0.587f * rgba[4 * i + 1] + 0.114f * rgba[4 * i + 2];
}

__global__ void gray_words(const uchar4 *rgba, unsigned char *gray, int n)
{
    for (int i = thread_number(); i < n; i += gridDim.x * blockDim.x) {
        uchar4 p = rgba[i];
        gray[i] = (77 * p.x + 150 * p.y + 29 * p.z) >> 8;
    }
}

__global__ void sobel(const float *image, float *edges, int w, int h)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1)
        return;
    const float *p = image + y * w + x;
    float gx = p[1 - w] + 2 * p[1] + p[1 + w] - p[-1 - w] - 2 * p[-1] - p[w - 1];
    float gy = p[w - 1] + 2 * p[w] + p[w + 1] - p[-1 - w] - 2 * p[-w] - p[1 - w];
    edges[y * w + x] = sqrtf(gx * gx + gy * gy);
}

__global__ void turn_image(const float *in, float *out, int n, float cosine, float sine)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float u = (x - n / 2) * cosine - (y - n / 2) * sine + n / 2;
    float v = (x - n / 2) * sine + (y - n / 2) * cosine + n / 2;
    int iu = min(max((int)u, 0), n - 2), iv = min(max((int)v, 0), n - 2);
    float fu = u - iu, fv = v - iv;
    const float *p = in + iv * n + iu;
    out[y * n + x] = (1 - fv) * (p[0] + fu * (p[1] - p[0])) + fv * (p[n] + fu * (p[n + 1] - p[n]));
}

__global__ void life(const unsigned char *now, unsigned char *next, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int around = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (dx || dy)
                around += now[(y + dy + n) % n * n + (x + dx + n) % n] & 1;
    next[y * n + x] = around == 3 || (around == 2 && now[y * n + x] & 1);
}

__global__ void max_pool(const float *in, float *out, int w, int size)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    float best = -INFINITY;
    for (int j = 0; j < size; j++)
        for (int i = 0; i < size; i++)
            best = fmaxf(best, in[(y * size + j) * w + x * size + i]);
    out[y * (w / size) + x] = best;
}

CASES(images)
{
    unsigned char *bytes = (unsigned char *)Z;
    TIME("gray/bytes", gray_bytes<<<WORDS / 128, 128>>>((const unsigned char *)BITS, bytes, WORDS));
    TIME("gray/words", gray_words<<<2048, 256>>>((const uchar4 *)BITS, bytes, WORDS));
    TIME("gray/few-blocks", gray_words<<<24, 512>>>((const uchar4 *)BITS, bytes, WORDS));
    for (dim3 block : {dim3(64, 4), dim3(16, 16), dim3(1, 128)})
        TIME(named("sobel/%ux%u", block.x, block.y),
             sobel<<<dim3(blocks_for(6000, block.x), blocks_for(4000, block.y)), block>>>(
                 X, Z, 6000, 4000));
    dim3 grid(128, 512), block(32, 8);
    TIME("turn/slightly", turn_image<<<grid, block>>>(X, Z, 4096, 0.995f, 0.0998f));
    TIME("turn/quarter", turn_image<<<grid, block>>>(X, Z, 4096, 0, 1));
    TIME("life/wrapped", life<<<grid, block>>>((const unsigned char *)BITS, bytes, 4096));
    for (int size : {2, 8})
        TIME(named("pool-%d/plain", size),
             max_pool<<<dim3(8192 / size / 128, 8192 / size), 128>>>(X, Z, 8192, size));
}

/* ---- Physics ---- */

__global__ void heat_3d(const double *u, double *next, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    size_t i = ((size_t)z * n + y) * n + x;
    if (x && y && z && x < n - 1 && y < n - 1 && z < n - 1)
        next[i] = 0.4 * u[i] +
                  0.1 * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n]);
}

__global__ void heat_marching(const double *__restrict__ u, double *__restrict__ next, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (!x || !y || x == n - 1 || y == n - 1)
        return;
    int i = y * n + x;
    double below = u[i], here = u[i += n * n];
    for (int z = 1; z < n - 1; z++, i += n * n) {
        double above = u[i + n * n];
        next[i] = 0.4 * here + 0.1 * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + below + above);
        below = here;
        here = above;
    }
}

__constant__ float4 atoms[1024];

template <int HOW> __global__ void potential(const float4 *charges, float *grid, int count)
{
    float x = threadIdx.x * 0.1f, y = blockIdx.x * 0.1f, energy = 0;
    for (int i = 0; i < count; i++) {
        float4 atom = HOW == 2 ? atoms[i] : charges[i];
        float dx = x - atom.x, dy = y - atom.y, r2 = dx * dx + dy * dy + atom.z * atom.z + 0.01f;
        energy += HOW == 0 ? atom.w / sqrtf(r2) : atom.w * rsqrtf(r2);
    }
    grid[thread_number()] = energy;
}

template <typename T> __global__ void pendulum(const float *start, float *out, int steps)
{
    T angle = start[thread_number()], speed = 0;
    for (int step = 0; step < steps; step++) {
        speed -= (T)0.01 * (angle - angle * angle * angle / 6);
        angle += (T)0.01 * speed;
    }
    out[thread_number()] = angle;
}

__global__ void integrate(double *parts, long steps)
{
    double sum = 0, width = 1.0 / steps;
    for (long i = thread_number(); i < steps; i += gridDim.x * blockDim.x) {
        double x = (i + 0.5) * width;
        sum += 4 / (1 + x * x);
    }
    parts[thread_number()] = sum;
}

CASES(physics)
{
    const double *u = (const double *)X;
    double *next = (double *)Z;
    TIME("heat/cubes", heat_3d<<<dim3(32, 32, 32), dim3(8, 8, 8)>>>(u, next, 256));
    TIME("heat/rows", heat_3d<<<dim3(2, 256, 256), dim3(128, 1, 1)>>>(u, next, 256));
    TIME("heat/marching", heat_marching<<<dim3(8, 32), dim3(32, 8)>>>(u, next, 256));
    TIME("potential/divided", potential<0><<<2048, 256>>>((const float4 *)X, Z, 1024));
    TIME("potential/rsqrt", potential<1><<<2048, 256>>>((const float4 *)X, Z, 1024));
    TIME("potential/constant", potential<2><<<2048, 256>>>((const float4 *)X, Z, 1024));
    TIME("pendulum/float", pendulum<float><<<2000, 128>>>(X, Z, 2000));
    TIME("pendulum/double", pendulum<double><<<2000, 128>>>(X, Z, 2000));
    TIME("pendulum-few/float", pendulum<float><<<4, 64>>>(X, Z, 20000));
    for (int blocks : {8, 2048})
        TIME(named("integrate/%d-blocks", blocks), integrate<<<blocks, 256>>>(next, 100000000));
}

/* ---- Machine learning ---- */

__global__ void gelu(const float *in, float *out)
{
    float x = in[thread_number()];
    out[thread_number()] = 0.5f * x * (1 + tanhf(0.79788456f * (x + 0.044715f * x * x * x)));
}

__global__ void gelu_with_pow(const float *in, float *out)
{
    float x = in[thread_number()];
    out[thread_number()] = 0.5 * x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * pow(x, 3.0))));
}

__global__ void adam(float *weight, float *m, float *v, const float *gradient, float rate)
{
    int i = thread_number();
    float g = gradient[i];
    m[i] = 0.9f * m[i] + 0.1f * g;
    v[i] = 0.999f * fabsf(v[i]) + 0.001f * g * g;
    weight[i] -= rate * m[i] / (sqrtf(v[i]) + 1e-8f);
}

__global__ void embed(const unsigned *tokens, const float *table, float *out, int width)
{
    const float *row = table + (size_t)(tokens[blockIdx.x] % 50000) * width;
    for (int c = threadIdx.x; c < width; c += blockDim.x)
        out[(size_t)blockIdx.x * width + c] = row[c];
}

__global__ void embed_by_thread(const unsigned *tokens, const float *table, float *out, int width)
{
    const float *row = table + (size_t)(tokens[thread_number()] % 50000) * width;
    for (int c = 0; c < width; c++)
        out[(size_t)thread_number() * width + c] = row[c];
}

__global__ void rms_norm(const float *in, float *out, int width)
{
    __shared__ float warps[32];
    const float *row = in + blockIdx.x * width;
    float squares = 0;
    for (int c = threadIdx.x; c < width; c += blockDim.x)
        squares += row[c] * row[c];
    for (int mask = 16; mask; mask >>= 1)
        squares += __shfl_xor_sync(ALL, squares, mask);
    if (threadIdx.x % 32 == 0)
        warps[threadIdx.x / 32] = squares;
    __syncthreads();
    squares = 0;
    for (int w = 0; w < blockDim.x / 32; w++)
        squares += warps[w];
    float scale = rsqrtf(squares / width + 1e-5f);
    for (int c = threadIdx.x; c < width; c += blockDim.x)
        out[blockIdx.x * width + c] = row[c] * scale;
}

template <bool BY_FEATURE>
__global__ void nearest(const float *points, const float *centres, int *labels, int n, int k, int d)
{
    int p = thread_number(), label = 0;
    float best = INFINITY;
    for (int c = 0; c < k; c++) {
        float distance = 0;
        for (int f = 0; f < d; f++) {
            float gap = points[BY_FEATURE ? f * n + p : p * d + f] - centres[c * d + f];
            distance += gap * gap;
        }
        if (distance < best) {
            best = distance;
            label = c;
        }
    }
    labels[p] = label;
}

__global__ void half_axpy(const __half2 *x, __half2 *y)
{
    y[thread_number()] = __hfma2(__float2half2_rn(0.5f), x[thread_number()], y[thread_number()]);
}

__global__ void tensor_product(const __half *a, const __half *b, float *c, int n)
{
    using namespace nvcuda::wmma;
    int row = thread_number() / 32 * 16, col = (blockIdx.y * blockDim.y + threadIdx.y) * 16;
    fragment<matrix_a, 16, 16, 16, __half, row_major> left;
    fragment<matrix_b, 16, 16, 16, __half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
    for (int k = 0; k < n; k += 16) {
        load_matrix_sync(left, a + row * n + k, n);
        load_matrix_sync(right, b + col * n + k, n);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(c + row * n + col, sum, n, mem_row_major);
}

template <int ROWS> __global__ void coarse_product(const float *a, const float *b, float *c, int n)
{
    __shared__ float as[8 * ROWS][8], bs[8][64];
    int col = threadIdx.x % 64, group = threadIdx.x / 64;
    float sums[ROWS] = {};
    a += blockIdx.y * 8 * ROWS * n;
    for (int t = 0; t < n; t += 8) {
        if (threadIdx.x < 64 * ROWS)
            as[threadIdx.x / 8][threadIdx.x % 8] = a[threadIdx.x / 8 * n + t + threadIdx.x % 8];
        bs[group][col] = b[(t + group) * n + blockIdx.x * 64 + col];
        __syncthreads();
        for (int k = 0; k < 8; k++)
            for (int r = 0; r < ROWS; r++)
                sums[r] += as[group * ROWS + r][k] * bs[k][col];
        __syncthreads();
    }
    for (int r = 0; r < ROWS; r++)
        c[((blockIdx.y * 8 + group) * ROWS + r) * n + blockIdx.x * 64 + col] = sums[r];
}

CASES(learning)
{
    int n = 16 * M;
    TIME("gelu/float", gelu<<<n / 512, 512>>>(X, Z));
    TIME("gelu/double-pow", gelu_with_pow<<<n / 512, 512>>>(X, Z));
    TIME("adam/plain", adam<<<n / 256, 256>>>(Z, Z + n, Z + 2 * n, X, 0.001f));
    TIME("embed/block-per-token", embed<<<32768, 128>>>(BITS, X, Z, 768));
    TIME("embed/thread-per-token", embed_by_thread<<<256, 128>>>(BITS, X, Z, 768));
    for (int threads : {32, 256, 1024})
        TIME(named("rms-norm/%d", threads), rms_norm<<<8192, threads>>>(X, Z, 4096));
    TIME("nearest/by-point", nearest<false><<<M / 256, 256>>>(X, Y, (int *)Z, M, 16, 16));
    TIME("nearest/by-feature", nearest<true><<<M / 256, 256>>>(X, Y, (int *)Z, M, 16, 16));
    TIME("half-axpy/pairs", half_axpy<<<n / 256, 256>>>((const __half2 *)X, (__half2 *)Z));
    TIME("coarse/tensor", tensor_product<<<dim3(32, 32), dim3(128, 4)>>>(
                              (const __half *)X, (const __half *)Y, Z, 2048));
    TIME("coarse/2-rows", coarse_product<2><<<dim3(32, 128), 512>>>(X, Y, Z, 2048));
    TIME("coarse/8-rows", coarse_product<8><<<dim3(32, 32), 512>>>(X, Y, Z, 2048));
}

/* ---- Integers and text ---- */

__constant__ unsigned crc_constants[256];

template <int WHERE> __global__ void crc(const unsigned *in, const unsigned *global, unsigned *out)
{
    __shared__ unsigned shared[256];
    if (WHERE == 2) {
        shared[threadIdx.x] = global[threadIdx.x];
        __syncthreads();
    }
    unsigned sum = ALL;
    for (int w = 0; w < 8; w++) {
        unsigned word = in[w * gridDim.x * blockDim.x + thread_number()];
        for (int b = 0; b < 4; b++, word >>= 8) {
            unsigned i = (sum ^ word) & 255;
            sum = sum >> 8 ^ (WHERE == 0 ? crc_constants[i] : WHERE == 1 ? global[i] : shared[i]);
        }
    }
    out[thread_number()] = sum;
}

__global__ void encipher(const uint2 *in, uint2 *out, uint4 key)
{
    uint2 v = in[thread_number()];
    for (unsigned round = 0, sum = 0; round < 32; round++) {
        sum += 0x9e3779b9;
        v.x += ((v.y << 4) + key.x) ^ (v.y + sum) ^ ((v.y >> 5) + key.y);
        v.y += ((v.x << 4) + key.z) ^ (v.x + sum) ^ ((v.x >> 5) + key.w);
    }
    out[thread_number()] = v;
}

__global__ void collatz(unsigned *lengths)
{
    unsigned steps = 0;
    for (unsigned long long x = thread_number() + 1; x != 1; steps++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    lengths[thread_number()] = steps;
}

__global__ void primes(unsigned *flags)
{
    unsigned n = 2 * thread_number() + 3, is_prime = 1;
    for (unsigned d = 3; d * d <= n && is_prime; d += 2)
        is_prime = n % d != 0;
    flags[thread_number()] = is_prime;
}

__global__ void hamming(const unsigned long long *codes, unsigned *closest, int count)
{
    unsigned long long own = codes[count + thread_number()];
    unsigned best = 64;
    for (int i = 0; i < count; i++)
        best = min(best, __popcll(own ^ codes[i]));
    closest[thread_number()] = best;
}

__global__ void reverse_bits(const float2 *in, float2 *out, int bits, bool scatters)
{
    unsigned i = thread_number(), j = __brev(i) >> (32 - bits);
    out[scatters ? j : i] = in[scatters ? i : j];
}

CASES(integers)
{
    unsigned *out = (unsigned *)Z;
    cudaMemcpyToSymbol(crc_constants, BITS, sizeof crc_constants, 0, cudaMemcpyDeviceToDevice);
    TIME("crc/constant", crc<0><<<8192, 256>>>(BITS, BITS, out));
    TIME("crc/global", crc<1><<<8192, 256>>>(BITS, BITS, out));
    TIME("crc/shared", crc<2><<<8192, 256>>>(BITS, BITS, out));
    TIME("encipher/plain",
         encipher<<<32768, 256>>>((const uint2 *)BITS, (uint2 *)Z, make_uint4(1, 2, 3, 4)));
    TIME("collatz/plain", collatz<<<16384, 256>>>(out));
    TIME("primes/plain", primes<<<4096, 256>>>(out));
    TIME("hamming/plain", hamming<<<1024, 256>>>((const unsigned long long *)BITS, out, 1000));
    for (bool scatters : {false, true})
        TIME(named("bit-reversal/%s", scatters ? "scatter" : "gather"),
             reverse_bits<<<4 * M / 256, 256>>>((const float2 *)X, (float2 *)Z, 22, scatters));
}

/* ---- Combining ---- */

template <int HOW> __global__ void dot(const double *a, const double *b, double *total, int n)
{
    __shared__ double cache[128];
    double sum = 0;
    for (int i = thread_number(); i < n; i += gridDim.x * blockDim.x)
        sum += a[i] * b[i];
    if (HOW == 0) {
        atomicAdd(total, sum);
        return;
    }
    cache[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int i = 1; i < 128; i++)
            sum += cache[i];
        atomicAdd(total, sum);
    }
}

__global__ void largest(const unsigned *in, unsigned *best, int groups)
{
    atomicMax(&best[blockIdx.x % groups * 32], in[thread_number()]);
}

__global__ void deposit(const unsigned *cells, const float *mass, float *grid, unsigned size)
{
    atomicAdd(&grid[cells[thread_number()] % size], mass[thread_number()]);
}

__global__ void column_sums(const float *in, float *sums, int rows, int cols)
{
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int r = blockIdx.y; r < rows; r += gridDim.y)
        sum += in[r * cols + c];
    atomicAdd(&sums[c], sum);
}

template <bool PADDED> __global__ void scan_up_and_down(const float *in, float *out)
{
    __shared__ float tree[1024 + 32];
    auto at = [](int i) { return PADDED ? i + i / 32 : i; };
    int t = threadIdx.x, offset = 1;
    for (int i = t; i < 1024; i += 512)
        tree[at(i)] = in[blockIdx.x * 1024 + i];
    for (int d = 512; d > 0; d >>= 1, offset *= 2) {
        __syncthreads();
        if (t < d)
            tree[at(offset * (2 * t + 2) - 1)] += tree[at(offset * (2 * t + 1) - 1)];
    }
    if (t == 0)
        tree[at(1023)] = 0;
    for (int d = 1; d < 1024; d *= 2) {
        offset >>= 1;
        __syncthreads();
        if (t < d) {
            int left = at(offset * (2 * t + 1) - 1), right = at(offset * (2 * t + 2) - 1);
            float kept = tree[left];
            tree[left] = tree[right];
            tree[right] += kept;
        }
    }
    __syncthreads();
    for (int i = t; i < 1024; i += 512)
        out[blockIdx.x * 1024 + i] = tree[at(i)];
}

__global__ void relax(float *distance, int n, int via)
{
    int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
    distance[i * n + j] = fminf(distance[i * n + j], distance[i * n + via] + distance[via * n + j]);
}

__global__ void diffuse(const float *in, float *out, int n)
{
    int i = thread_number();
    if (i > 0 && i < n - 1)
        out[i] = in[i] + 0.2f * (in[i - 1] - 2 * in[i] + in[i + 1]);
}

CASES(combining)
{
    const double *a = (const double *)X, *b = (const double *)Y;
    int n = 8 * M;
    TIME("dot/atomic-each", dot<0><<<n / 128, 128>>>(a, b, (double *)Z, n));
    TIME("dot/thread-zero", dot<1><<<n / 128, 128>>>(a, b, (double *)Z, n));
    TIME("dot/loop", dot<1><<<1024, 128>>>(a, b, (double *)Z, n));
    for (int groups : {1, 64})
        TIME(named("largest/%d-groups", groups),
             largest<<<n / 256, 256>>>(BITS, (unsigned *)Z, groups));
    for (unsigned size : {100, 100000, 30000000})
        TIME(named("deposit/%u", size), deposit<<<n / 256, 256>>>(BITS, X, Z, size));
    for (int parts : {1, 64, 8192})
        TIME(named("column-sums/%d-parts", parts),
             column_sums<<<dim3(16, parts), 256>>>(X, Z, 8192, 4096));
    TIME("tree-scan/plain", scan_up_and_down<false><<<16384, 512>>>(X, Z));
    TIME("tree-scan/padded", scan_up_and_down<true><<<16384, 512>>>(X, Z));
    TIME("shortest-paths/64-steps", for (int via = 0; via < 64; via++)
                                        relax<<<dim3(64, 128), dim3(32, 8)>>>(Z, 1024 * 2, via));
    TIME("diffuse/200-steps", for (int step = 0; step < 200; step++) diffuse<<<40, 256>>>(
                                  Z + step % 2 * M, Z + !(step % 2) * M, 10000));
}

} // namespace
