// Transpose a matrix with no bank conflicts. The lesson is in README.md.

#define TILE 32

__global__ void transpose_tiles(const float *in, float *out, int rows, int cols)
{
    // TODO: your kernel from transpose, with a tile whose columns are spread over the banks.
}

extern "C" void bank_conflicts(const float *in, float *out, int rows, int cols)
{
    dim3 block(TILE, TILE);
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose_tiles<<<grid, block>>>(in, out, rows, cols);
}
