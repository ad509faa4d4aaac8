/* The driver's arrays, textures and surfaces are the runtime's, described in other words. */
#include "runtime/arrays.h"

#include <string.h>

static const struct {
    CUarray_format name;
    int bits;
    enum cudaChannelFormatKind kind;
} formats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, 8, cudaChannelFormatKindUnsigned},
    {CU_AD_FORMAT_UNSIGNED_INT16, 16, cudaChannelFormatKindUnsigned},
    {CU_AD_FORMAT_UNSIGNED_INT32, 32, cudaChannelFormatKindUnsigned},
    {CU_AD_FORMAT_SIGNED_INT8, 8, cudaChannelFormatKindSigned},
    {CU_AD_FORMAT_SIGNED_INT16, 16, cudaChannelFormatKindSigned},
    {CU_AD_FORMAT_SIGNED_INT32, 32, cudaChannelFormatKindSigned},
    {CU_AD_FORMAT_HALF, 16, cudaChannelFormatKindFloat},
    {CU_AD_FORMAT_FLOAT, 32, cudaChannelFormatKindFloat},
};

enum { FORMATS = sizeof formats / sizeof *formats };

/* False if there is none such. */
static bool format_of(CUarray_format name, unsigned channels, struct cudaChannelFormatDesc *format)
{
    if (name > CU_AD_FORMAT_FLOAT)
        stop_unsupported(UNUSUAL_FORMATS);
    for (size_t i = 0; i < FORMATS; i++) {
        int bits = formats[i].bits;
        *format =
            (struct cudaChannelFormatDesc){bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0,
                                           channels > 2 ? bits : 0, formats[i].kind};
        if (formats[i].name == name)
            return format_channels(format) == channels;
    }
    return false;
}

static CUarray_format name_of(const struct cudaChannelFormatDesc *format)
{
    size_t i = 0;
    while (i + 1 < FORMATS && (formats[i].bits != format->x || formats[i].kind != format->f))
        i++;
    return formats[i].name;
}

/* ---- Arrays ---- */

/* Makes an array, or else a mipmap. The two APIs' flags are the same. */
static int create(const char *api, CUarray *array, CUmipmappedArray *mipmap, unsigned levels,
                  const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    struct cudaChannelFormatDesc format;
    if (!shape)
        return REFUSE_AS(api, REFUSE_NULL);
    if (!format_of(shape->Format, shape->NumChannels, &format))
        return REFUSE_AS(api, REFUSE_VALUE);
    struct cudaExtent extent = {shape->Width, shape->Height, shape->Depth};
    return array ? array_new(api, (cudaArray_t *)array, &format, extent, shape->Flags)
                 : mipmap_new(api, (cudaMipmappedArray_t *)mipmap, &format, extent, levels,
                              shape->Flags);
}

CUresult cuArrayCreate(CUarray *pHandle, const CUDA_ARRAY_DESCRIPTOR *pAllocateArray)
{
    const CUDA_ARRAY_DESCRIPTOR *plane = pAllocateArray;
    if (!plane)
        return REFUSE(REFUSE_NULL);
    return create(__func__, pHandle, NULL, 0,
                  &(CUDA_ARRAY3D_DESCRIPTOR){plane->Width, plane->Height, 0, plane->Format,
                                             plane->NumChannels, 0});
}

CUresult cuArray3DCreate(CUarray *pHandle, const CUDA_ARRAY3D_DESCRIPTOR *pAllocateArray)
{
    return create(__func__, pHandle, NULL, 0, pAllocateArray);
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray *pHandle,
                                const CUDA_ARRAY3D_DESCRIPTOR *pMipmappedArrayDesc,
                                unsigned numMipmapLevels)
{
    return create(__func__, NULL, pHandle, numMipmapLevels, pMipmappedArrayDesc);
}

CUresult cuMipmappedArrayGetLevel(CUarray *pLevelArray, CUmipmappedArray hMipmappedArray,
                                  unsigned level)
{
    return mipmap_level(__func__, (cudaArray_t *)pLevelArray, (cudaMipmappedArray_t)hMipmappedArray,
                        level);
}

CUresult cuArrayDestroy(CUarray hArray)
{
    return array_free(__func__, (cudaArray_t)hArray);
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray hMipmappedArray)
{
    return mipmap_free(__func__, (cudaMipmappedArray_t)hMipmappedArray);
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR *pArrayDescriptor, CUarray hArray)
{
    cudaArray_const_t array = (cudaArray_t)hArray;
    if (!array_exists(array))
        return REFUSE(REFUSE_ARRAY);
    CUDA_ARRAY3D_DESCRIPTOR shape = {array->extent.width,
                                     array->extent.height,
                                     array->extent.depth,
                                     name_of(&array->format),
                                     format_channels(&array->format),
                                     array->flags};
    return ANSWER(pArrayDescriptor, shape);
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR *pArrayDescriptor, CUarray hArray)
{
    cudaArray_const_t array = (cudaArray_t)hArray;
    if (!array_exists(array))
        return REFUSE(REFUSE_ARRAY);
    CUDA_ARRAY_DESCRIPTOR plane = {array->extent.width, array->extent.height,
                                   name_of(&array->format), format_channels(&array->format)};
    return ANSWER(pArrayDescriptor, plane);
}

/* ---- Textures and surfaces ---- */

/* The kinds of resource are numbered alike. False if it has no possible format. */
static bool convert(const CUDA_RESOURCE_DESC *from, struct cudaResourceDesc *to)
{
    *to = (struct cudaResourceDesc){.resType = (enum cudaResourceType)from->resType};
    switch (from->resType) {
    case CU_RESOURCE_TYPE_ARRAY:
        to->res.array.array = (cudaArray_t)from->res.array.hArray;
        return true;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
        to->res.mipmap.mipmap = (cudaMipmappedArray_t)from->res.mipmap.hMipmappedArray;
        return true;
    case CU_RESOURCE_TYPE_LINEAR:
        to->res.linear.devPtr = POINTER(from->res.linear.devPtr);
        to->res.linear.sizeInBytes = from->res.linear.sizeInBytes;
        return format_of(from->res.linear.format, from->res.linear.numChannels,
                         &to->res.linear.desc);
    default:
        to->res.pitch2D.devPtr = POINTER(from->res.pitch2D.devPtr);
        to->res.pitch2D.width = from->res.pitch2D.width;
        to->res.pitch2D.height = from->res.pitch2D.height;
        to->res.pitch2D.pitchInBytes = from->res.pitch2D.pitchInBytes;
        return format_of(from->res.pitch2D.format, from->res.pitch2D.numChannels,
                         &to->res.pitch2D.desc);
    }
}

CUresult cuTexObjectCreate(CUtexObject *pTexObject, const CUDA_RESOURCE_DESC *pResDesc,
                           const CUDA_TEXTURE_DESC *pTexDesc,
                           const CUDA_RESOURCE_VIEW_DESC *pResViewDesc)
{
    struct cudaResourceDesc resource;
    if (!pResDesc || !pTexDesc)
        return REFUSE(REFUSE_NULL);
    if (!convert(pResDesc, &resource))
        return REFUSE(REFUSE_VALUE);

    unsigned flags = pTexDesc->flags;
    struct cudaTextureDesc how = {
        .filterMode = (enum cudaTextureFilterMode)pTexDesc->filterMode,
        .readMode =
            flags & CU_TRSF_READ_AS_INTEGER ? cudaReadModeElementType : cudaReadModeNormalizedFloat,
        .sRGB = (flags & CU_TRSF_SRGB) != 0,
        .normalizedCoords = (flags & CU_TRSF_NORMALIZED_COORDINATES) != 0,
        .maxAnisotropy = pTexDesc->maxAnisotropy,
        .mipmapFilterMode = (enum cudaTextureFilterMode)pTexDesc->mipmapFilterMode,
        .mipmapLevelBias = pTexDesc->mipmapLevelBias,
        .minMipmapLevelClamp = pTexDesc->minMipmapLevelClamp,
        .maxMipmapLevelClamp = pTexDesc->maxMipmapLevelClamp,
        .disableTrilinearOptimization = (flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION) != 0,
        .seamlessCubemap = (flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0,
    };
    memcpy(how.addressMode, pTexDesc->addressMode, sizeof how.addressMode);
    memcpy(how.borderColor, pTexDesc->borderColor, sizeof how.borderColor);
    return texture_new(__func__, pTexObject, &resource, &how, pResViewDesc, true);
}

CUresult cuSurfObjectCreate(CUsurfObject *pSurfObject, const CUDA_RESOURCE_DESC *pResDesc)
{
    struct cudaResourceDesc resource;
    if (!pResDesc)
        return REFUSE(REFUSE_NULL);
    return convert(pResDesc, &resource) ? surface_new(__func__, pSurfObject, &resource)
                                        : REFUSE(REFUSE_VALUE);
}
