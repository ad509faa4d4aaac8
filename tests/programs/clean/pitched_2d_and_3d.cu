// A pitched image and a pitched volume, with 2D and 3D copies and fills of parts of them.
#include "../check.h"

enum { W = 37, H = 9, D = 3 };

__global__ void addRow(char *base, size_t pitch, int rows)
{
    int x = threadIdx.x, y = blockIdx.x;
    if (x < W && y < rows)
        ((int *)(base + y * pitch))[x] += 100 * y;
}

int main()
{
    static int h[D][H][W];
    for (int i = 0; i < D * H * W; i++)
        (&h[0][0][0])[i] = i;

    char *image;
    size_t pitch, width = W * sizeof(int);
    CHECK(cudaMallocPitch(&image, &pitch, width, H));
    CHECK(cudaMemcpy2D(image, pitch, h, width, width, H, cudaMemcpyHostToDevice));
    CHECK(cudaMemset2D(image + pitch + 8, pitch, 0, 3 * sizeof(int), 2));
    addRow<<<H, 64>>>(image, pitch, H);
    CHECK(cudaMemcpy2D(h, width, image, pitch, width, H, cudaMemcpyDeviceToHost));
    printf("pitch %zu: %d %d %d %d\n", pitch, h[0][1][1], h[0][1][2], h[0][2][4], h[0][8][36]);

    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(width, H, D);
    CHECK(cudaMalloc3D(&copy.dstPtr, copy.extent));
    CHECK(cudaMemset3D(copy.dstPtr, 0, copy.extent));
    cudaPitchedPtr volume = copy.dstPtr, host = make_cudaPitchedPtr(h, width, W, H);
    copy.srcPtr = host;
    copy.srcPos = make_cudaPos(0, 0, 1);
    copy.extent.depth = D - 1;
    copy.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&copy));
    addRow<<<H * D, 64>>>((char *)volume.ptr, volume.pitch, H * D);
    copy = {};
    copy.srcPtr = volume;
    copy.dstPtr = host;
    copy.extent = make_cudaExtent(width, H, D);
    copy.kind = cudaMemcpyDeviceToHost;
    CHECK(cudaMemcpy3D(&copy));
    printf("%d %d %d\n", h[0][0][5], h[1][3][5], h[2][8][36]);
    CHECK(cudaFree(image));
    CHECK(cudaFree(volume.ptr));
    return 0;
}
