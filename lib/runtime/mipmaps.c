/* A mipmap is a list of arrays, each half the size of the one before. */
#include "runtime/arrays.h"

#include <stdlib.h>

static size_t halved(size_t size)
{
    return size > 1 ? size / 2 : size;
}

static void free_levels(const char *api, cudaMipmappedArray_t mipmap)
{
    for (unsigned i = 0; i < mipmap->count; i++)
        array_free(api, mipmap->levels[i]);
    free(mipmap);
}

int mipmap_new(const char *api, cudaMipmappedArray_t *out,
               const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
               unsigned levels, unsigned flags)
{
    if (!out)
        return REFUSE_AS(api, REFUSE_NULL);
    cudaMipmappedArray_t mipmap = checked(calloc(1, sizeof *mipmap));
    bool has_layers = flags & (cudaArrayLayered | cudaArrayCubemap), is_smallest;
    do {
        cudaArray_t *level = &mipmap->levels[mipmap->count];
        int error = array_new(api, level, format, extent, flags);
        if (error) {
            free_levels(api, mipmap);
            return error;
        }
        (*level)->mipmap = mipmap;
        is_smallest = extent.width == 1 && extent.height <= 1 && (has_layers || extent.depth <= 1);
        extent = (struct cudaExtent){halved(extent.width), halved(extent.height),
                                     has_layers ? extent.depth : halved(extent.depth)};
    } while (++mipmap->count < levels && !is_smallest);
    *out = mipmap;
    return 0;
}

int mipmap_level(const char *api, cudaArray_t *out, cudaMipmappedArray_const_t mipmap,
                 unsigned level)
{
    if (!mipmap_exists(mipmap))
        return REFUSE_AS(api, REFUSE_ARRAY);
    int error = RULES_AS(api, {!out, REFUSE_NULL}, {level >= mipmap->count, REFUSE_LEVEL});
    if (!error)
        *out = mipmap->levels[level];
    return error;
}

int mipmap_free(const char *api, cudaMipmappedArray_t mipmap)
{
    if (!mipmap_exists(mipmap))
        return REFUSE_AS(api, REFUSE_ARRAY);
    free_levels(api, mipmap);
    return 0;
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *mipmappedArray,
                                     const struct cudaChannelFormatDesc *desc,
                                     struct cudaExtent extent, unsigned numLevels, unsigned flags)
{
    return mipmap_new(__func__, mipmappedArray, desc, extent, numLevels, flags);
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *levelArray,
                                       cudaMipmappedArray_const_t mipmappedArray, unsigned level)
{
    return mipmap_level(__func__, levelArray, mipmappedArray, level);
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmappedArray)
{
    return mipmappedArray ? mipmap_free(__func__, mipmappedArray) : ACCEPT();
}
