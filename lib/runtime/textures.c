/* Texture and surface objects: each is a description, put in device memory for kernels to read. */
#include "runtime/arrays.h"
#include "sim/texture.h"

#include <string.h>

enum { TEXTURE_ALIGNMENT = 512, ROW_ALIGNMENT = 32 };

static int describe_rows(const char *api, const struct cudaChannelFormatDesc *format,
                         struct cudaPitchedPtr rows, size_t depth, Texture *texture)
{
    if (!format_channels(format))
        return REFUSE_AS(api, REFUSE_CHANNELS);
    size_t width = rows.xsize / format_bytes(format);
    if (!rows.ptr || !width || width > INT32_MAX || !rows.ysize || rows.ysize > INT32_MAX ||
        rows.xsize > rows.pitch)
        return REFUSE_AS(api, REFUSE_VALUE);
    *texture = (Texture){
        .magic = TEXTURE_MAGIC,
        .kind = format->f,
        .channels = format_channels(format),
        .channel_bytes = (uint32_t)format->x / 8,
        .address = WORD(rows.ptr),
        .pitch = rows.pitch,
        .size = {(uint32_t)width, (uint32_t)rows.ysize, depth ? (uint32_t)depth : 1},
    };
    return 0;
}

static int describe(const char *api, const struct cudaResourceDesc *resource, Texture *texture)
{
    if (resource->resType == cudaResourceTypeArray) {
        cudaArray_const_t array = resource->res.array.array;
        if (!array_exists(array))
            return REFUSE_AS(api, REFUSE_ARRAY);
        return describe_rows(api, &array->format, array_rows(array), array->extent.depth, texture);
    }

    const struct cudaChannelFormatDesc *format = &resource->res.linear.desc;
    size_t size = resource->res.linear.sizeInBytes;
    struct cudaPitchedPtr rows = {resource->res.linear.devPtr, size, size, 1};
    if (resource->resType == cudaResourceTypePitch2D) {
        format = &resource->res.pitch2D.desc;
        rows = (struct cudaPitchedPtr){
            resource->res.pitch2D.devPtr, resource->res.pitch2D.pitchInBytes,
            resource->res.pitch2D.width * format_bytes(format), resource->res.pitch2D.height};
        if (rows.pitch % ROW_ALIGNMENT)
            return REFUSE_AS(api, REFUSE_TEXTURE_ALIGNMENT);
    } else if (resource->resType != cudaResourceTypeLinear) {
        return REFUSE_AS(api, REFUSE_VALUE);
    }
    if (WORD(rows.ptr) % TEXTURE_ALIGNMENT)
        return REFUSE_AS(api, REFUSE_TEXTURE_ALIGNMENT);
    return describe_rows(api, format, rows, 1, texture);
}

static int publish(const char *api, unsigned long long *handle, const Texture *texture)
{
    int error = forward_for(handle, CALL_AS(api, REQUEST_ALLOCATE,
                                            .memory = {ALLOCATOR_DEVICE, .size = sizeof *texture}));
    if (error)
        return error;
    return forward(CALL_AS(api, REQUEST_COPY,
                           .transfer = {BYTES(*handle, sizeof *texture),
                                        FROM(texture, sizeof *texture, cudaMemcpyHostToDevice)}));
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *pTexObject,
                                    const struct cudaResourceDesc *pResDesc,
                                    const struct cudaTextureDesc *pTexDesc,
                                    const struct cudaResourceViewDesc *pResViewDesc)
{
    Texture texture = {0};

    if (!pResDesc || !pTexDesc)
        return REFUSE(REFUSE_NULL);
    if (pResViewDesc || pTexDesc->sRGB)
        stop_unsupported("a texture with a resource view or sRGB conversion");
    int error = describe(__func__, pResDesc, &texture);
    if (error)
        return error;

    texture.is_filtered =
        pTexDesc->filterMode == cudaFilterModeLinear && pResDesc->resType != cudaResourceTypeLinear;
    texture.has_normalized_coordinates = pTexDesc->normalizedCoords != 0;
    texture.reads_normalized = pTexDesc->readMode == cudaReadModeNormalizedFloat;
    for (int axis = 0; axis < TEXTURE_AXES; axis++)
        texture.addressing[axis] = pTexDesc->addressMode[axis];
    memcpy(texture.border, pTexDesc->borderColor, sizeof texture.border);
    if (texture.is_filtered && texture.kind != TEXEL_FLOAT &&
        (!texture.reads_normalized || texture.channel_bytes == 4))
        return REFUSE(REFUSE_FILTER);
    if (texture.reads_normalized && texture.channel_bytes == 4)
        return REFUSE(REFUSE_NORMALIZED);
    return publish(__func__, pTexObject, &texture);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *pSurfObject,
                                    const struct cudaResourceDesc *pResDesc)
{
    Texture surface;

    if (!pResDesc)
        return REFUSE(REFUSE_NULL);
    if (pResDesc->resType != cudaResourceTypeArray)
        return REFUSE(REFUSE_VALUE);
    int error = describe(__func__, pResDesc, &surface);
    return error ? error : publish(__func__, pSurfObject, &surface);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texObject)
{
    return forward(CALL(REQUEST_FREE, .memory = {ALLOCATOR_DEVICE, .address = texObject}));
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surfObject)
{
    return forward(CALL(REQUEST_FREE, .memory = {ALLOCATOR_DEVICE, .address = surfObject}));
}
