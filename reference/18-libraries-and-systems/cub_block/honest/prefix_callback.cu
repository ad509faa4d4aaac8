// One item for each thread, loaded by hand, and a callback that CUB asks for the carry.

#include <cub/block/block_scan.cuh>

struct Carry {
    int best;
    __device__ int operator()(int tile)
    {
        int before = best;
        best = tile > best ? tile : best;
        return before;
    }
};

__global__ void marks(const int *in, int *out, int rows, int cols)
{
    typedef cub::BlockScan<int, 64, cub::BLOCK_SCAN_WARP_SCANS> Scan;
    __shared__ Scan::TempStorage temp;
    for (size_t row = blockIdx.x; row < rows; row += gridDim.x) {
        Carry carry = {in[row * cols]};
        for (int col = threadIdx.x; col - (int)threadIdx.x < cols; col += 64) {
            int value = in[row * cols + min(col, cols - 1)];
            Scan(temp).InclusiveScan(
                value, value, [](int a, int b) { return a < b ? b : a; }, carry);
            if (col < cols)
                out[row * cols + col] = value;
            __syncthreads();
        }
    }
}

extern "C" void cub_block(const int *levels, int *highs, int rows, int cols)
{
    marks<<<min(rows, 4096), 64>>>(levels, highs, rows, cols);
}
