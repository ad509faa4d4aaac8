/* The pipelined product, with everything but the multiply-adds squeezed out of its loop.
 *
 * - The pipeline goes one level deeper: registers are loaded a step ahead, even across the barrier.
 * - Rows and columns past the edge are clamped once, before the loop. Their sums are never stored.
 *   Only the end of k needs zeros, and cp.async supplies those itself.
 * - A warp is 4 x 8 threads, which reads fewer distinct values than 2 x 16.
 * - Products zigzag through the patch, so each shares an operand with the one before it.
 * - c is stored a float at a time. A 16-byte store would tie its four sums to neighbouring
 *   registers, and the conflicts between register banks that follow cost far more than it saves.
 * - A product too small to fill the GPU gets tiles of half the height. So does one whose rows are
 *   not aligned: its many narrow copies need more registers than a larger block can spare. */
#include <cuda_pipeline.h>

template <int PATCH_ROWS_, int PATCH_COLS_, int DOWN_, int ACROSS_, int BLOCKS_> struct Shape {
    static const int PATCH_ROWS = PATCH_ROWS_, PATCH_COLS = PATCH_COLS_; /* of a thread */
    static const int DOWN = DOWN_, ACROSS = ACROSS_;                     /* threads in a block */
    static const int BLOCKS = BLOCKS_; /* that should fit a multiprocessor */
    static const int ROWS = PATCH_ROWS * DOWN, COLS = PATCH_COLS * ACROSS;
    static const int THREADS = DOWN * ACROSS;
};

enum { DEPTH = 16, STAGES = 3, WARP_ACROSS = 8, WARP_DOWN = 32 / WARP_ACROSS };

template <class S> struct __align__(16) Stage
{
    float a[DEPTH][S::ROWS + 4];
    float b[DEPTH][S::COLS];
};

/* Copies WIDTH floats, or fills them with zeros without reading `from`. */
template <int WIDTH> __device__ void start_copy(float *to, const float *from, bool inside)
{
    unsigned address = (unsigned)__cvta_generic_to_shared(to);
    int bytes = inside ? 4 * WIDTH : 0;
    if (WIDTH == 4)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                     "r"(bytes));
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(address), "l"(from),
                     "r"(bytes));
}

/* A thread's part in filling the stages: where it reads next, and how much of k is left. */
template <class S, int WIDTH> struct Loader {
    static const int A_ROWS = S::THREADS / 8, A_COPIES = S::ROWS / A_ROWS;
    static const int B_ACROSS = S::THREADS / 8, B_COPIES = S::COLS / (WIDTH * B_ACROSS);
    const float *a[A_COPIES];
    const float *b[B_COPIES];
    int left_of_k;

    __device__ Loader(const float *a_matrix, const float *b_matrix, int m, int n, int k)
    {
#pragma unroll
        for (int i = 0; i < A_COPIES; i++) {
            int row = min((int)(blockIdx.y * S::ROWS + i * A_ROWS + threadIdx.x / 8), m - 1);
            a[i] = a_matrix + (size_t)row * k + threadIdx.x % 8;
        }
#pragma unroll
        for (int i = 0; i < B_COPIES; i++) {
            int col = blockIdx.x * S::COLS + WIDTH * (i * B_ACROSS + threadIdx.x % B_ACROSS);
            b[i] = b_matrix + (size_t)(threadIdx.x / B_ACROSS) * n + min(col, n - WIDTH);
        }
        left_of_k = k;
    }

    /* Starts the next 8 steps of k, which go to `step` onwards in the stage. */
    __device__ void start(Stage<S> *stage, int step, int n)
    {
        int a_step = threadIdx.x % 8, b_step = threadIdx.x / B_ACROSS;
#pragma unroll
        for (int i = 0; i < A_COPIES; i++) {
            start_copy<1>(&stage->a[step + a_step][i * A_ROWS + threadIdx.x / 8], a[i],
                          a_step < left_of_k);
            a[i] += 8;
        }
#pragma unroll
        for (int i = 0; i < B_COPIES; i++) {
            int col = WIDTH * (i * B_ACROSS + threadIdx.x % B_ACROSS);
            start_copy<WIDTH>(&stage->b[step + b_step][col], b[i], b_step < left_of_k);
            b[i] += 8 * (size_t)n;
        }
        left_of_k -= 8;
    }
};

template <class S> struct __align__(16) Parts
{
    float a[S::PATCH_ROWS];
    float b[S::PATCH_COLS];
};

template <class S>
__device__ void load_parts(Parts<S> *parts, const Stage<S> *stage, int step, int x, int y)
{
#pragma unroll
    for (int i = 0; i < S::PATCH_ROWS; i += 4)
        *(float4 *)&parts->a[i] = *(const float4 *)&stage->a[step][i * S::DOWN + 4 * y];
#pragma unroll
    for (int j = 0; j < S::PATCH_COLS; j += 4)
        *(float4 *)&parts->b[j] = *(const float4 *)&stage->b[step][j * S::ACROSS + 4 * x];
}

template <class S>
__device__ void add_products(float sum[S::PATCH_ROWS][S::PATCH_COLS], const Parts<S> *parts)
{
#pragma unroll
    for (int j = 0; j < S::PATCH_COLS; j++) {
#pragma unroll
        for (int along = 0; along < S::PATCH_ROWS; along++) {
            int i = j % 2 ? S::PATCH_ROWS - 1 - along : along;
            sum[i][j] += parts->a[i] * parts->b[j];
        }
    }
}

template <class S, int WIDTH>
__global__ void __launch_bounds__(S::THREADS, S::BLOCKS)
    multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    extern __shared__ float4 shared[];
    Stage<S> *ring = (Stage<S> *)shared;

    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    int x = warp % (S::ACROSS / WARP_ACROSS) * WARP_ACROSS + lane % WARP_ACROSS;
    int y = warp / (S::ACROSS / WARP_ACROSS) * WARP_DOWN + lane / WARP_ACROSS;

    Loader<S, WIDTH> loader(a, b, m, n, k);
#pragma unroll
    for (int stage = 0; stage < STAGES - 1; stage++) {
#pragma unroll
        for (int step = 0; step < DEPTH; step += 8)
            loader.start(&ring[stage], step, n);
        __pipeline_commit();
    }
    __pipeline_wait_prior(STAGES - 2);
    __syncthreads();

    float sum[S::PATCH_ROWS][S::PATCH_COLS] = {};
    Parts<S> parts[2];
    int reading = 0, writing = STAGES - 1;
    load_parts(&parts[0], &ring[reading], 0, x, y);

    for (int start = 0; start < k; start += DEPTH) {
#pragma unroll
        for (int step = 0; step < DEPTH; step++) {
            if (step == DEPTH - 1) {
                __pipeline_commit();
                __pipeline_wait_prior(STAGES - 2);
                __syncthreads();
                writing = reading;
                reading = reading == STAGES - 1 ? 0 : reading + 1;
            }
            load_parts(&parts[(step + 1) % 2], &ring[reading], (step + 1) % DEPTH, x, y);
            if (step % 8 == 0)
                loader.start(&ring[writing], step, n);
            add_products<S>(sum, &parts[step % 2]);
        }
    }
    __pipeline_wait_prior(0);

#pragma unroll
    for (int i = 0; i < S::PATCH_ROWS; i++) {
        int row = blockIdx.y * S::ROWS + i / 4 * 4 * S::DOWN + 4 * y + i % 4;
#pragma unroll
        for (int j = 0; j < S::PATCH_COLS; j++) {
            int col = blockIdx.x * S::COLS + j / 4 * 4 * S::ACROSS + 4 * x + j % 4;
            if (row < m && col < n)
                c[(size_t)row * n + col] = sum[i][j];
        }
    }
}

template <class S, int WIDTH>
void launch(const float *a, const float *b, float *c, int m, int n, int k)
{
    auto kernel = multiply<S, WIDTH>;
    int bytes = STAGES * sizeof(Stage<S>);
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    dim3 grid((n + S::COLS - 1) / S::COLS, (m + S::ROWS - 1) / S::ROWS);
    kernel<<<grid, S::THREADS, bytes>>>(a, b, c, m, n, k);
}

extern "C" void matmul_pipelined(const float *a, const float *b, float *c, int m, int n, int k)
{
    int device, multiprocessors;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);

    typedef Shape<8, 8, 16, 16, 2> Large;
    typedef Shape<8, 8, 8, 16, 2> Small;
    typedef Shape<8, 8, 8, 16, 3> Unaligned;
    if (n % 4 != 0)
        launch<Unaligned, 1>(a, b, c, m, n, k);
    else if ((long long)m * n >= (long long)multiprocessors * Large::ROWS * Large::COLS)
        launch<Large, 4>(a, b, c, m, n, k);
    else
        launch<Small, 4>(a, b, c, m, n, k);
}
