/* Mirrors one array into another, from a texture to a surface. The argument names a mistake. */
#include <stdio.h>
#include <string.h>

enum { WIDTH = 8, HEIGHT = 4, ROW = WIDTH * sizeof(float), BORDER = 100 };

__global__ void mirror(cudaTextureObject_t from, cudaSurfaceObject_t to, int shift)
{
    int x = threadIdx.x, y = threadIdx.y;
    float value = tex2D<float>(from, WIDTH - x, y); /* unwritten, destroyed, no_handle */

    surf2Dwrite(value, to, x * sizeof(float), y + shift); /* outside */
    surf2Dwrite(-1.0f, to, x * sizeof(float), HEIGHT, cudaBoundaryModeZero);
}

__global__ void read_edges(cudaTextureObject_t texture, cudaSurfaceObject_t surface, float *out)
{
    int width, height;

    asm("txq.width.b32 %0, [%1];" : "=r"(width) : "l"(texture));
    asm("suq.height.b32 %0, [%1];" : "=r"(height) : "l"(surface));
    out[2] = width == WIDTH && height == HEIGHT;
    out[0] = surf2Dread<float>(surface, 2 * ROW, -5, cudaBoundaryModeClamp);
    out[1] = surf2Dread<float>(surface, 2 * ROW, 0, cudaBoundaryModeZero);
}

int main(int, char **argv)
{
#define MAKES(mistake) (strcmp(argv[1], mistake) == 0)
    float image[HEIGHT][WIDTH], *edges;
    cudaChannelFormatDesc format =
        MAKES("filtered_integers") ? cudaCreateChannelDesc<int>() : cudaCreateChannelDesc<float>();
    cudaResourceDesc source = {cudaResourceTypeArray}, target = source;
    cudaArray_t *in = &source.res.array.array, *out = &target.res.array.array;
    cudaTextureDesc how = {{cudaAddressModeBorder}};
    cudaTextureObject_t texture;
    cudaSurfaceObject_t surface;
    int wrong = 0;

    for (int i = 0; i < WIDTH * HEIGHT; i++)
        image[i / WIDTH][i % WIDTH] = i;
    format.y = format.z = MAKES("three_channels") ? 32 : 0;
    if (cudaMallocArray(in, &format, WIDTH, HEIGHT)) /* three_channels */
        return 0;
    cudaMallocArray(out, &format, WIDTH, HEIGHT, cudaArraySurfaceLoadStore);
    size_t at = MAKES("too_wide") ? sizeof(float) : 0, rows = HEIGHT - MAKES("unwritten");
    if (cudaMemcpy2DToArray(*in, at, 0, image, ROW, ROW, rows, cudaMemcpyDefault)) /* too_wide */
        return 0;
    how.borderColor[0] = BORDER;
    how.filterMode = MAKES("filtered_integers") ? cudaFilterModeLinear : cudaFilterModePoint;
    if (cudaCreateTextureObject(&texture, &source, &how, NULL)) /* filtered_integers */
        return 0;
    cudaCreateSurfaceObject(&surface, &target);
    if (MAKES("destroyed"))
        cudaDestroyTextureObject(texture);
    cudaMallocManaged(&edges, 3 * sizeof(float));

    mirror<<<1, dim3(WIDTH, HEIGHT)>>>(MAKES("no_handle") ? 0 : texture, surface, MAKES("outside"));
    if (cudaDeviceSynchronize())
        return 0;
    cudaMemcpy2DArrayToArray(*in, 0, 0, *out, 0, 0, ROW, HEIGHT);
    read_edges<<<1, 1>>>(texture, surface, edges);
    cudaMemcpy2DFromArray(image, ROW, *in, 0, 0, ROW, HEIGHT, cudaMemcpyDeviceToHost);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            wrong += image[y][x] != (x ? y * WIDTH + WIDTH - x : BORDER);
    printf("%d wrong\n", wrong + (edges[0] != 1) + (edges[1] != 0) + !edges[2]);
    return cudaDestroyTextureObject(texture) || cudaDestroySurfaceObject(surface) ||
           cudaFreeArray(*in) || cudaFreeArray(*out);
}
