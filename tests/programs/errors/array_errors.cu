// Prints the codes of calls on cubemaps, mipmaps and the driver's arrays, and what they describe.
#include <cuda.h>
#include <stdio.h>

#define SHOW(...)                                             \
    do {                                                      \
        printf("%s: %d\n", #__VA_ARGS__, (int)(__VA_ARGS__)); \
        cudaGetLastError();                                   \
    } while (0)

static const cudaChannelFormatDesc f32 = {32, 0, 0, 0, cudaChannelFormatKindFloat};

static void describe_levels(cudaExtent extent, unsigned levels, unsigned flags)
{
    cudaMipmappedArray_t mipmap;
    cudaArray_t level;
    cudaError_t status = cudaMallocMipmappedArray(&mipmap, &f32, extent, levels, flags);

    printf("%zu x %zu x %zu, %u levels, flags %u: %d", extent.width, extent.height, extent.depth,
           levels, flags, status);
    for (int i = 0; !status && !cudaGetMipmappedArrayLevel(&level, mipmap, i); i++) {
        cudaArrayGetInfo(NULL, &extent, &flags, level);
        printf(", %zu x %zu x %zu (%u)", extent.width, extent.height, extent.depth, flags);
    }
    printf("\n");
    if (!status)
        cudaFreeMipmappedArray(mipmap);
    cudaGetLastError();
}

static void shapes(void)
{
    cudaArray_t a;
    SHOW(cudaMalloc3DArray(&a, &f32, {4, 4, 6}, cudaArrayCubemap));
    SHOW(cudaMalloc3DArray(&a, &f32, {4, 5, 6}, cudaArrayCubemap));
    SHOW(cudaMalloc3DArray(&a, &f32, {4, 4, 12}, cudaArrayCubemap));
    SHOW(cudaMalloc3DArray(&a, &f32, {4, 4, 12}, cudaArrayCubemap | cudaArrayLayered));
    SHOW(cudaMalloc3DArray(&a, &f32, {4, 4, 8}, cudaArrayCubemap | cudaArrayLayered));
    SHOW(cudaMalloc3DArray(&a, &f32, {1, 1, 2052}, cudaArrayCubemap | cudaArrayLayered));
    SHOW(cudaMallocArray(&a, &f32, 4, 4, cudaArrayCubemap));
    describe_levels({9, 0, 0}, 9, 0);
    describe_levels({4, 17, 0}, 9, cudaArraySurfaceLoadStore);
    describe_levels({4, 4, 0}, 0, 0);
    describe_levels({2, 3, 9}, 9, 0);
    describe_levels({2, 3, 9}, 9, cudaArrayLayered);
    describe_levels({2, 2, 6}, 9, cudaArrayCubemap);
    describe_levels({2, 3, 6}, 2, cudaArrayCubemap);
    describe_levels({0, 0, 0}, 2, 0);
}

static void mipmaps(void)
{
    cudaResourceDesc resource = {cudaResourceTypeMipmappedArray}, same;
    cudaMipmappedArray_t *mipmap = &resource.res.mipmap.mipmap;
    cudaTextureDesc how = {}, told;
    cudaTextureObject_t texture;
    cudaSurfaceObject_t surface;
    cudaArray_t level, again;

    SHOW(cudaMallocMipmappedArray(mipmap, &f32, {8, 8, 0}, 3));
    SHOW(cudaGetMipmappedArrayLevel(&level, *mipmap, 3));
    SHOW(cudaGetMipmappedArrayLevel(&level, NULL, 0));
    SHOW(cudaGetMipmappedArrayLevel(&level, *mipmap, 1));
    SHOW(cudaGetMipmappedArrayLevel(&again, *mipmap, 1));
    SHOW(level == again);
    SHOW(cudaCreateSurfaceObject(&surface, &resource));
    SHOW(cudaCreateTextureObject(&texture, &resource, &how, NULL));
    how.seamlessCubemap = true;
    SHOW(cudaCreateTextureObject(&texture, &resource, &how, NULL));
    how.seamlessCubemap = false;
    how.normalizedCoords = true;
    how.maxMipmapLevelClamp = 2;
    how.addressMode[1] = cudaAddressModeMirror;
    SHOW(cudaCreateTextureObject(&texture, &resource, &how, NULL));
    SHOW(cudaGetTextureObjectResourceDesc(&same, texture));
    SHOW(same.resType == resource.resType && same.res.mipmap.mipmap == *mipmap);
    SHOW(cudaGetTextureObjectTextureDesc(&told, texture));
    SHOW(told.addressMode[1] == how.addressMode[1] && told.maxMipmapLevelClamp == 2);
    SHOW(cudaDestroyTextureObject(texture));
    SHOW(cudaFreeMipmappedArray(*mipmap));
    SHOW(cudaFreeMipmappedArray(NULL));

    const cudaChannelFormatDesc integers = cudaCreateChannelDesc<int>();
    SHOW(cudaMallocMipmappedArray(mipmap, &integers, {8, 8, 0}, 3));
    how.mipmapFilterMode = cudaFilterModeLinear;
    SHOW(cudaCreateTextureObject(&texture, &resource, &how, NULL));
    SHOW(cudaFreeMipmappedArray(*mipmap));
}

static void driver(void)
{
    CUDA_ARRAY_DESCRIPTOR plane = {4, 2, CU_AD_FORMAT_HALF, 3};
    CUDA_ARRAY3D_DESCRIPTOR told;
    CUarray array;
    char bytes[64] = {};

    SHOW(cuArrayCreate(&array, &plane));
    plane.NumChannels = 2;
    SHOW(cuArrayCreate(&array, &plane));
    SHOW(cuArray3DGetDescriptor(&told, array));
    printf("%zu x %zu x %zu, format %d x %u\n", told.Width, told.Height, told.Depth, told.Format,
           told.NumChannels);
    CUDA_MEMCPY2D copy = {};
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = bytes;
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = array;
    copy.srcPitch = copy.WidthInBytes = 16;
    copy.Height = 3;
    SHOW(cuMemcpy2D(&copy));
    copy.Height = 2;
    SHOW(cuMemcpy2D(&copy));
    SHOW(cuArrayDestroy(array));
}

int main()
{
    shapes();
    mipmaps();
    driver();
    return 0;
}
