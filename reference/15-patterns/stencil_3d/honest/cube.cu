// No march: a box of threads, whose outer layer only loads the halo.

enum { X = 16, Y = 8, Z = 8 };

struct Volume {
    const float *cells;
    int depth, height, width;
};

__device__ float cell(Volume v, int z, int y, int x)
{
    bool is_inside = z >= 0 && z < v.depth && y >= 0 && y < v.height && x >= 0 && x < v.width;
    return is_inside ? v.cells[(z * v.height + y) * v.width + x] : 0.0f;
}

__global__ void box(Volume in, float *out)
{
    __shared__ float s[Z][Y][X];
    int i = threadIdx.x, j = threadIdx.y, k = threadIdx.z;
    int x = blockIdx.x * (X - 2) + i - 1, y = blockIdx.y * (Y - 2) + j - 1,
        z = blockIdx.z * (Z - 2) + k - 1;
    s[k][j][i] = cell(in, z, y, x);
    __syncthreads();
    if (i % (X - 1) && j % (Y - 1) && k % (Z - 1) && x < in.width && y < in.height && z < in.depth)
        out[((size_t)z * in.height + y) * in.width + x] =
            (2 * s[k][j][i] + s[k][j][i - 1] + s[k][j][i + 1] + s[k][j - 1][i] + s[k][j + 1][i] +
             s[k - 1][j][i] + s[k + 1][j][i]) /
            8;
}

extern "C" void stencil_3d(const float *in, float *out, int depth, int height, int width)
{
    dim3 blocks((width - 1) / (X - 2) + 1, (height - 1) / (Y - 2) + 1, (depth - 1) / (Z - 2) + 1);
    box<<<blocks, dim3(X, Y, Z)>>>(Volume{in, depth, height, width}, out);
}
