// A flat block marches through a run of planes. Neighbours along z stay in registers, and those
// within the plane come from shared memory, so a thread loads about one new cell for each output.

enum { TILE_X = 32, TILE_Y = 8, RUN = 32 };

struct Volume {
    const float *cells;
    int depth, height, width;
};

__device__ float cell(Volume v, int z, int y, int x)
{
    bool is_inside = z >= 0 && z < v.depth && y >= 0 && y < v.height && x >= 0 && x < v.width;
    return is_inside ? v.cells[(z * v.height + y) * v.width + x] : 0.0f;
}

__global__ void march(Volume in, float *out)
{
    __shared__ float plane[TILE_Y + 2][TILE_X + 2];
    int x = blockIdx.x * TILE_X + threadIdx.x, col = threadIdx.x + 1;
    int y = blockIdx.y * TILE_Y + threadIdx.y, row = threadIdx.y + 1;
    int first = blockIdx.z * RUN, end = min(first + RUN, in.depth);

    // A thread on the tile's edge also fetches the halo cell that lies this way.
    int dx = col == 1 ? -1 : col == TILE_X ? 1 : 0;
    int dy = row == 1 ? -1 : row == TILE_Y ? 1 : 0;

    float below = cell(in, first - 1, y, x), here = cell(in, first, y, x);
    for (int z = first; z < end; z++) {
        float above = cell(in, z + 1, y, x);
        plane[row][col] = here;
        if (dx != 0)
            plane[row][col + dx] = cell(in, z, y, x + dx);
        if (dy != 0)
            plane[row + dy][col] = cell(in, z, y + dy, x);
        __syncthreads(); // the plane is complete

        float around =
            plane[row][col - 1] + plane[row][col + 1] + plane[row - 1][col] + plane[row + 1][col];
        if (x < in.width && y < in.height)
            out[(z * in.height + y) * in.width + x] =
                0.25f * here + 0.125f * (around + below + above);
        __syncthreads(); // all have read it

        below = here;
        here = above;
    }
}

extern "C" void stencil_3d(const float *in, float *out, int depth, int height, int width)
{
    dim3 blocks((width + TILE_X - 1) / TILE_X, (height + TILE_Y - 1) / TILE_Y,
                (depth + RUN - 1) / RUN);
    march<<<blocks, dim3(TILE_X, TILE_Y)>>>(Volume{in, depth, height, width}, out);
}
