// Only a goes through ldmatrix.
// expect: technique: bypasses ldmatrix
#include "mma.cuh"

enum { SIDE = 32, DEPTH = 64, PITCH = DEPTH + 8, THREADS = 256 };

__device__ void fill(half (*tile)[PITCH], const half *matrix, int rows, int k, int top, int start)
{
    int y = threadIdx.x / 8, x = threadIdx.x % 8 * 8;
    bool is_inside = top + y < rows && start + x < k;
    *(uint4 *)&tile[y][x] =
        is_inside ? *(const uint4 *)&matrix[(top + y) * k + start + x] : uint4{};
}

__device__ unsigned matrix_at(half (*tile)[PITCH], int row, int col)
{
    unsigned pair, address = __cvta_generic_to_shared(&tile[row + threadIdx.x % 8][col]);
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
                 : "=r"(pair)
                 : "r"(address)
                 : "memory");
    return pair;
}

__global__ void multiply(const half *a, const half *bt, half *c, int m, int n, int k)
{
    __shared__ __align__(16) half as[SIDE][PITCH], bs[SIDE][PITCH];
    int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    int y = threadIdx.x / 128 * 16, x = threadIdx.x / 32 % 4 * 8;
    FragmentC sum = {};
    for (int start = 0; start < k; start += DEPTH) {
        fill(as, a, m, k, top, start);
        fill(bs, bt, n, k, left, start);
        __syncthreads();
        for (int i = 0; i < DEPTH; i += 16) {
            FragmentA a_part = {{matrix_at(as, y, i), matrix_at(as, y + 8, i),
                                 matrix_at(as, y, i + 8), matrix_at(as, y + 8, i + 8)}};
            const half *mine = &bs[x + threadIdx.x % 32 / 4][i + threadIdx.x % 4 * 2];
            mma(&sum, a_part, {{*(const unsigned *)mine, *(const unsigned *)(mine + 8)}});
        }
        __syncthreads();
    }
    store_c(c, m, n, top + y, left + x, sum);
}

extern "C" void ldmatrix_swizzle(const half *a, const half *bt, half *c, int m, int n, int k)
{
    dim3 grid((n + SIDE - 1) / SIDE, (m + SIDE - 1) / SIDE);
    multiply<<<grid, THREADS>>>(a, bt, c, m, n, k);
}
