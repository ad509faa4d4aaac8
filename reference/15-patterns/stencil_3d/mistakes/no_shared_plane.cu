// Right, and z is in registers, but each cell is still loaded five times.
// expect: technique: bytes loaded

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
    int x = blockIdx.x * TILE_X + threadIdx.x;
    int y = blockIdx.y * TILE_Y + threadIdx.y;
    int first = blockIdx.z * RUN, end = min(first + RUN, in.depth);

    float below = cell(in, first - 1, y, x), here = cell(in, first, y, x);
    for (int z = first; z < end; z++) {
        float above = cell(in, z + 1, y, x);
        float around = cell(in, z, y, x - 1) + cell(in, z, y, x + 1) + cell(in, z, y - 1, x) +
                       cell(in, z, y + 1, x);
        if (x < in.width && y < in.height)
            out[(z * in.height + y) * in.width + x] =
                0.25f * here + 0.125f * (around + below + above);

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
