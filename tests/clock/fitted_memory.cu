/* Kernels that the model is fitted to: mostly bound by memory. */
#include "corpus.cuh"

namespace
{

/* ---- saxpy ---- */

__global__ void saxpy(int n, float a, const float *x, float *y)
{
    int i = thread_number();
    if (i < n)
        y[i] = a * x[i] + y[i];
}

__global__ void saxpy_strided(int n, float a, const float *x, float *y)
{
    for (int i = thread_number(); i < n; i += blockDim.x * gridDim.x)
        y[i] = a * x[i] + y[i];
}

__global__ void saxpy_chunks(int each, float a, const float *x, float *y)
{
    for (int i = thread_number() * each, end = i + each; i < end; i++)
        y[i] = a * x[i] + y[i];
}

CASES(saxpy)
{
    int n = 32 * M;
    for (int threads : {16, 32, 64, 128, 256, 1024})
        TIME(named("saxpy/block-%d", threads), saxpy<<<n / threads, threads>>>(n, 2, X, Z));
    for (int blocks : {32, 132, 1024})
        TIME(named("saxpy/loop-%d", blocks), saxpy_strided<<<blocks, 256>>>(n, 2, X, Z));
    for (int each : {4, 32})
        TIME(named("saxpy/chunks-%d", each), saxpy_chunks<<<n / each / 256, 256>>>(each, 2, X, Z));
    TIME("saxpy-1M/one-thread", saxpy_strided<<<1, 1>>>(M / 4, 2, X, Z));
    TIME("saxpy-1M/one-block", saxpy_strided<<<1, 256>>>(M / 4, 2, X, Z));
    TIME("saxpy-1M/grid", saxpy<<<M / 1024, 256>>>(M / 4, 2, X, Z));
    TIME("saxpy-8M/grid", saxpy<<<2 * M / 256, 256>>>(2 * M, 2, X, Z));
}

/* ---- Transposes ---- */

__global__ void transpose_writing_columns(float *out, const float *in, int width)
{
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    for (int j = 0; j < 32; j += 8)
        out[x * width + y + j] = in[(y + j) * width + x];
}

__global__ void transpose_reading_columns(float *out, const float *in, int width)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * width + x] = in[x * width + y];
}

template <int PAD> __global__ void transpose_tiled(float *out, const float *in, int width)
{
    __shared__ float tile[32][32 + PAD];
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    for (int j = 0; j < 32; j += 8)
        tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * width + x];
    __syncthreads();
    x = blockIdx.y * 32 + threadIdx.x;
    y = blockIdx.x * 32 + threadIdx.y;
    for (int j = 0; j < 32; j += 8)
        out[(y + j) * width + x] = tile[threadIdx.x][threadIdx.y + j];
}

CASES(transposes)
{
    for (int n : {1024, 4096}) {
        dim3 grid(n / 32, n / 32), block(32, 8);
        int times = n == 1024 ? 20 : 1;
#define REPEAT for (int i = 0; i < times; i++)
        TIME(named("transpose-%d/writes-columns", n),
             REPEAT transpose_writing_columns<<<grid, block>>>(Z, X, n));
        TIME(named("transpose-%d/reads-columns", n),
             REPEAT transpose_reading_columns<<<dim3(n / 32, n / 8), block>>>(Z, X, n));
        TIME(named("transpose-%d/reads-columns-16x16", n),
             REPEAT transpose_reading_columns<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(Z, X, n));
        TIME(named("transpose-%d/tiled", n), REPEAT transpose_tiled<0><<<grid, block>>>(Z, X, n));
        TIME(named("transpose-%d/padded", n), REPEAT transpose_tiled<1><<<grid, block>>>(Z, X, n));
    }
}

/* ---- Sums ---- */

enum Tree { MODULO, INTERLEAVED, SEQUENTIAL };

template <Tree TREE> __global__ void sum_tree(const float *in, float *out)
{
    extern __shared__ float partial[];
    unsigned t = threadIdx.x;
    partial[t] = in[thread_number()];
    __syncthreads();
    for (unsigned s = 1; TREE != SEQUENTIAL && s < blockDim.x; s *= 2) {
        if (TREE == MODULO && t % (2 * s) == 0)
            partial[t] += partial[t + s];
        if (TREE == INTERLEAVED && 2 * s * t < blockDim.x)
            partial[2 * s * t] += partial[2 * s * t + s];
        __syncthreads();
    }
    for (unsigned s = blockDim.x / 2; TREE == SEQUENTIAL && s > 0; s >>= 1) {
        if (t < s)
            partial[t] += partial[t + s];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = partial[0];
}

__global__ void sum_atomic(const float *in, float *out)
{
    atomicAdd(out, in[thread_number()]);
}

__global__ void sum_warps(const float *in, float *out, int n)
{
    float sum = 0;
    for (int i = thread_number(); i < n; i += blockDim.x * gridDim.x)
        sum += in[i];
    for (int offset = 16; offset; offset /= 2)
        sum += __shfl_down_sync(ALL, sum, offset);
    if (threadIdx.x % 32 == 0)
        atomicAdd(out, sum);
}

CASES(sums)
{
    int n = 16 * M;
    TIME("sum/modulo", sum_tree<MODULO><<<n / 256, 256, 1024>>>(X, Z));
    TIME("sum/interleaved", sum_tree<INTERLEAVED><<<n / 256, 256, 1024>>>(X, Z));
    TIME("sum/sequential", sum_tree<SEQUENTIAL><<<n / 256, 256, 1024>>>(X, Z));
    TIME("sum/sequential-1024", sum_tree<SEQUENTIAL><<<n / 1024, 1024, 4096>>>(X, Z));
    TIME("sum/atomic-each", sum_atomic<<<n / 256, 256>>>(X, Z));
    TIME("sum/atomic-each-warp", sum_warps<<<n / 256, 256>>>(X, Z, n));
    TIME("sum/loop", sum_warps<<<1024, 256>>>(X, Z, n));
}

/* ---- Stencils ---- */

__global__ void jacobi(const float *in, float *out, int n, bool swapped)
{
    int a = blockIdx.x * blockDim.x + threadIdx.x, b = blockIdx.y * blockDim.y + threadIdx.y;
    int x = swapped ? b : a, y = swapped ? a : b, i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

__global__ void box_blur(const unsigned char *in, unsigned char *out, int w, int h, int radius)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    int sum = 0, pixels = 0;
    for (int r = row - radius; r <= row + radius; r++)
        for (int c = col - radius; c <= col + radius; c++)
            if (r >= 0 && r < h && c >= 0 && c < w) {
                sum += in[r * w + c];
                pixels++;
            }
    out[row * w + col] = sum / pixels;
}

CASES(stencils)
{
    int n = 4096;
    for (dim3 block : {dim3(32, 8), dim3(16, 16), dim3(4, 64), dim3(8, 8), dim3(32, 32)})
        TIME(named("jacobi/%ux%u", block.x, block.y),
             jacobi<<<dim3(n / block.x, n / block.y), block>>>(X, Z, n, false));
    TIME("jacobi/swapped", jacobi<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(X, Z, n, true));
    for (int radius : {1, 4})
        TIME(named("blur-%d/plain", radius),
             box_blur<<<dim3(n / 16, n / 16), dim3(16, 16)>>>((const unsigned char *)BITS,
                                                              (unsigned char *)Z, n, n, radius));
}

/* ---- Matrix times vector ---- */

__global__ void gemv_threads(const float *a, const float *x, float *y, int n, int down, int across)
{
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[thread_number() * down + k * across] * x[k];
    y[thread_number()] = sum;
}

__global__ void gemv_warps(const float *a, const float *x, float *y, int n)
{
    int row = thread_number() / 32;
    float sum = 0;
    for (int k = threadIdx.x % 32; k < n; k += 32)
        sum += a[row * n + k] * x[k];
    for (int offset = 16; offset; offset /= 2)
        sum += __shfl_xor_sync(ALL, sum, offset);
    y[row] = sum;
}

CASES(gemv)
{
    int n = 8192;
    TIME("gemv/thread-per-row", gemv_threads<<<n / 128, 128>>>(X, Y, Z, n, n, 1));
    TIME("gemv/column-major", gemv_threads<<<n / 128, 128>>>(X, Y, Z, n, 1, n));
    TIME("gemv/warp-per-row", gemv_warps<<<n / 8, 256>>>(X, Y, Z, n));
}

/* ---- Indices from data ---- */

__global__ void look_up(const unsigned *index, const float *table, float *out, unsigned size)
{
    out[thread_number()] = table[index[thread_number()] % size];
}

__global__ void search(const unsigned *keys, const unsigned *sorted, int *out, int n)
{
    unsigned key = keys[thread_number()];
    int low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    out[thread_number()] = low;
}

__global__ void keep_positive(const float *in, float *out, int *count)
{
    float value = in[thread_number()];
    if (value > 0)
        out[atomicAdd(count, 1) % (8 * M)] = value;
}

__global__ void count_global(const unsigned *in, unsigned *bins, unsigned size)
{
    atomicAdd(&bins[in[thread_number()] % size], 1);
}

__global__ void count_shared(const unsigned *in, unsigned *bins, unsigned size, int n)
{
    extern __shared__ unsigned own[];
    for (int i = threadIdx.x; i < size; i += blockDim.x)
        own[i] = 0;
    __syncthreads();
    for (int i = thread_number(); i < n; i += blockDim.x * gridDim.x)
        atomicAdd(&own[in[i] % size], 1);
    __syncthreads();
    for (int i = threadIdx.x; i < size; i += blockDim.x)
        atomicAdd(&bins[i], own[i]);
}

CASES(indexed)
{
    for (unsigned size : {1000, 300000, 5000000, 50000000})
        TIME(named("look-up/%u", size), look_up<<<WORDS / 256, 256>>>(BITS, X, Z, size));
    const unsigned *sorted = device_array<unsigned>(M, [](size_t i) { return i << 12; });
    TIME("search/1M", search<<<4 * M / 256, 256>>>(BITS, sorted, (int *)Z, M));
    TIME("filter/atomic", cudaMemset(Z, 0, 4),
         keep_positive<<<WORDS / 256, 256>>>(X, Z + 32, (int *)Z));
    unsigned *bins = (unsigned *)Z;
    for (unsigned size : {10, 1000}) {
        TIME(named("count-%u/global", size), count_global<<<WORDS / 256, 256>>>(BITS, bins, size));
        for (int blocks : {1024, WORDS / 256})
            TIME(named("count-%u/shared-%d", size, blocks),
                 count_shared<<<blocks, 256, size * 4>>>(BITS, bins, size, WORDS));
    }
}

/* ---- Layouts ---- */

struct Body {
    float x, y, z, vx, vy, vz;
};

__global__ void move_structs(Body *bodies, float dt)
{
    Body *body = &bodies[thread_number()];
    body->x += body->vx * dt;
    body->y += body->vy * dt;
    body->z += body->vz * dt;
}

__global__ void move_arrays(float *all, int n, float dt)
{
    for (int axis = 0; axis < 3; axis++)
        all[axis * n + thread_number()] += all[(axis + 3) * n + thread_number()] * dt;
}

CASES(layouts)
{
    int n = 8 * M;
    TIME("bodies/structs", move_structs<<<n / 256, 256>>>((Body *)Z, 0.1f));
    TIME("bodies/arrays", move_arrays<<<n / 256, 256>>>(Z, n, 0.1f));
}

} // namespace
