// Transpose a matrix with coalesced loads and stores. The lesson is in README.md.

#define TILE 32

__global__ void transpose_tiles(const float *in, float *out, int rows, int cols)
{
    // TODO: read a tile of in along its rows, and write a tile of out along its rows.
}

extern "C" void transpose(const float *in, float *out, int rows, int cols)
{
    dim3 block(TILE, TILE);
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose_tiles<<<grid, block>>>(in, out, rows, cols);
}
