// Builds a mipmap's levels with surfaces, paints a cubemap, and samples a driver's array.
#include "../check.h"

#include <cuda.h>

enum { SIDE = 8, LEVELS = 4, FACES = 6, RESULTS = 8 };

static const cudaChannelFormatDesc format = {32, 0, 0, 0, cudaChannelFormatKindFloat};
__managed__ float results[RESULTS];

__global__ void paint(cudaSurfaceObject_t to)
{
    surf2Dwrite((float)(threadIdx.x * threadIdx.y), to, threadIdx.x * sizeof(float), threadIdx.y);
}

__global__ void shrink(cudaTextureObject_t from, cudaSurfaceObject_t to)
{
    float mean = tex2D<float>(from, 2.0f * threadIdx.x + 1, 2.0f * threadIdx.y + 1);
    surf2Dwrite(mean, to, threadIdx.x * sizeof(float), threadIdx.y);
}

__global__ void sample_levels(cudaTextureObject_t texture)
{
    results[threadIdx.x] = tex2DLod<float>(texture, 0.8125f, 0.6875f, threadIdx.x * 0.5f);
}

__global__ void paint_faces(cudaSurfaceObject_t to)
{
    float value = 100.0f * blockIdx.x + 10 * threadIdx.y + threadIdx.x;
    surfCubemapwrite(value, to, threadIdx.x * sizeof(float), threadIdx.y, blockIdx.x);
}

__global__ void look_around(cudaTextureObject_t texture)
{
    float direction[] = {0.3f, -0.6f, 0.1f};
    direction[threadIdx.x / 2 % 3] = threadIdx.x % 2 ? -1 : 1;
    results[threadIdx.x] = texCubemap<float>(texture, direction[0], direction[1], direction[2]);
}

__global__ void sample_diagonal(cudaTextureObject_t texture)
{
    float at = threadIdx.x * 0.25f + 0.5f;
    results[threadIdx.x] = tex3D<float>(texture, at, at, at);
}

static void print(const char *what)
{
    CHECK(cudaDeviceSynchronize());
    printf("%s:", what);
    for (float result : results)
        printf(" %g", result);
    printf("\n");
}

static cudaResourceDesc resource_of(cudaArray_t array)
{
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = array;
    return resource;
}

static void use_a_mipmap(void)
{
    cudaResourceDesc whole = {cudaResourceTypeMipmappedArray}, above = {};
    cudaTextureDesc how = {{cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
    cudaTextureObject_t texture;

    CHECK(cudaMallocMipmappedArray(&whole.res.mipmap.mipmap, &format, {SIDE, SIDE, 0}, LEVELS,
                                   cudaArraySurfaceLoadStore));
    for (int level = 0; level < LEVELS; level++) {
        cudaArray_t array;
        cudaSurfaceObject_t surface;
        CHECK(cudaGetMipmappedArrayLevel(&array, whole.res.mipmap.mipmap, level));
        cudaResourceDesc resource = resource_of(array);
        CHECK(cudaCreateSurfaceObject(&surface, &resource));
        if (level == 0) {
            paint<<<1, dim3(SIDE, SIDE)>>>(surface);
        } else {
            CHECK(cudaCreateTextureObject(&texture, &above, &how, NULL));
            shrink<<<1, dim3(SIDE >> level, SIDE >> level)>>>(texture, surface);
        }
        CHECK(cudaDeviceSynchronize());
        CHECK(cudaDestroySurfaceObject(surface));
        CHECK(level ? cudaDestroyTextureObject(texture) : 0);
        above = resource;
    }
    how.normalizedCoords = true;
    how.mipmapFilterMode = cudaFilterModeLinear;
    how.maxMipmapLevelClamp = LEVELS - 1;
    CHECK(cudaCreateTextureObject(&texture, &whole, &how, NULL));
    sample_levels<<<1, RESULTS>>>(texture);
    print("levels");
    CHECK(cudaDestroyTextureObject(texture));
    CHECK(cudaFreeMipmappedArray(whole.res.mipmap.mipmap));
}

static void use_a_cubemap(void)
{
    cudaArray_t array;
    cudaSurfaceObject_t surface;
    cudaTextureObject_t texture;
    cudaTextureDesc how = {};

    CHECK(cudaMalloc3DArray(&array, &format, {SIDE, SIDE, FACES},
                            cudaArrayCubemap | cudaArraySurfaceLoadStore));
    cudaResourceDesc resource = resource_of(array);
    CHECK(cudaCreateSurfaceObject(&surface, &resource));
    paint_faces<<<FACES, dim3(SIDE, SIDE)>>>(surface);
    for (how.normalizedCoords = 0; how.normalizedCoords < 2; how.normalizedCoords++) {
        CHECK(cudaCreateTextureObject(&texture, &resource, &how, NULL));
        look_around<<<1, RESULTS>>>(texture);
        print("faces");
        CHECK(cudaDestroyTextureObject(texture));
    }
    CHECK(cudaDestroySurfaceObject(surface));
    CHECK(cudaFreeArray(array));
}

static void use_the_driver(void)
{
    const unsigned char texels[2][2][2] = {{{0, 10}, {20, 30}}, {{100, 120}, {200, 255}}};
    const CUDA_ARRAY3D_DESCRIPTOR shape = {2, 2, 2, CU_AD_FORMAT_UNSIGNED_INT8, 1};
    CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY};
    CUDA_TEXTURE_DESC how = {};
    CUDA_MEMCPY3D copy = {};
    CUtexObject texture;

    CHECK(cuArray3DCreate(&resource.res.array.hArray, &shape));
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = texels;
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = resource.res.array.hArray;
    copy.srcPitch = copy.srcHeight = copy.WidthInBytes = copy.Height = copy.Depth = 2;
    CHECK(cuMemcpy3D(&copy));
    how.filterMode = CU_TR_FILTER_MODE_LINEAR;
    CHECK(cuTexObjectCreate(&texture, &resource, &how, NULL));
    sample_diagonal<<<1, RESULTS>>>(texture);
    print("diagonal");
    CHECK(cuTexObjectDestroy(texture));
    CHECK(cuArrayDestroy(resource.res.array.hArray));
}

int main()
{
    use_a_mipmap();
    use_a_cubemap();
    use_the_driver();
    return 0;
}
