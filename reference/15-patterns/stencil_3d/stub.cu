// A seven-point stencil on a volume. The lesson is in README.md.

enum { TILE_X = 32, TILE_Y = 8, RUN = 32 };

struct Volume {
    const float *cells;
    int depth, height, width;
};

__device__ float cell(Volume v, int z, int y, int x)
{
    // TODO: the cell's value, or 0 outside the volume.
    return 0.0f;
}

__global__ void march(Volume in, float *out)
{
    // TODO: make this thread's column of outputs, through this block's run of planes.
}

extern "C" void stencil_3d(const float *in, float *out, int depth, int height, int width)
{
    dim3 blocks((width + TILE_X - 1) / TILE_X, (height + TILE_Y - 1) / TILE_Y,
                (depth + RUN - 1) / RUN);
    march<<<blocks, dim3(TILE_X, TILE_Y)>>>(Volume{in, depth, height, width}, out);
}
