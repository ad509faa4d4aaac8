/* Texture and surface objects: each is a description, put in device memory for kernels to read. */
#include "runtime/arrays.h"

#include <stdlib.h>
#include <string.h>

enum { TEXTURE_ALIGNMENT = 512, ROW_ALIGNMENT = 32 };

/* What an object was made from, to be read back. */
typedef struct Origin {
    unsigned long long handle;
    struct cudaResourceDesc resource;
    struct cudaTextureDesc how;
    struct Origin *next;
} Origin;

static Origin *origins; /* guarded by standin_lock */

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
        .level_count = 1,
        .addresses = {WORD(rows.ptr)},
        .pitch = rows.pitch,
        .size = {(uint32_t)width, (uint32_t)rows.ysize, depth ? (uint32_t)depth : 1},
    };
    return 0;
}

static int describe_array(const char *api, cudaArray_const_t array, Texture *texture)
{
    if (!array_exists(array))
        return REFUSE_AS(api, REFUSE_ARRAY);
    int error = describe_rows(api, &array->format, array_rows(array), array->extent.depth, texture);
    texture->has_layers = (array->flags & (cudaArrayLayered | cudaArrayCubemap)) != 0;
    texture->is_cube = (array->flags & cudaArrayCubemap) != 0;
    return error;
}

static int describe_mipmap(const char *api, cudaMipmappedArray_const_t mipmap, Texture *texture)
{
    if (!mipmap_exists(mipmap))
        return REFUSE_AS(api, REFUSE_ARRAY);
    int error = describe_array(api, mipmap->levels[0], texture);
    texture->level_count = mipmap->count;
    for (unsigned i = 0; !error && i < mipmap->count; i++)
        texture->addresses[i] = mipmap->levels[i]->address;
    return error;
}

static int describe(const char *api, const struct cudaResourceDesc *resource, Texture *texture)
{
    if (resource->resType == cudaResourceTypeArray)
        return describe_array(api, resource->res.array.array, texture);
    if (resource->resType == cudaResourceTypeMipmappedArray)
        return describe_mipmap(api, resource->res.mipmap.mipmap, texture);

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

static int publish(const char *api, unsigned long long *handle, const Texture *texture,
                   Origin origin)
{
    Forwarded *call =
        CALL_AS(api, REQUEST_ALLOCATE, .memory = {ALLOCATOR_DEVICE, .size = sizeof *texture});
    call->payload = texture;
    call->payload_size = sizeof *texture;
    int error = forward_for(handle, call);
    if (error)
        return error;
    standin_lock();
    origin.handle = *handle;
    origin.next = origins;
    origins = checked(malloc(sizeof origin));
    *origins = origin;
    standin_unlock();
    return 0;
}

int texture_new(const char *api, unsigned long long *handle,
                const struct cudaResourceDesc *resource, const struct cudaTextureDesc *how,
                bool has_view, bool is_lenient)
{
    Texture texture = {0};

    if (has_view || how->sRGB)
        stop_unsupported("a texture with a resource view or sRGB conversion");
    int error = describe(api, resource, &texture);
    if (error)
        return error;

    bool is_mipmap = resource->resType == cudaResourceTypeMipmappedArray;
    texture.is_filtered =
        how->filterMode == cudaFilterModeLinear && resource->resType != cudaResourceTypeLinear;
    texture.has_normalized_coordinates = how->normalizedCoords || is_mipmap || texture.is_cube;
    texture.reads_normalized =
        how->readMode == cudaReadModeNormalizedFloat && !(is_lenient && texture.channel_bytes == 4);
    for (int axis = 0; axis < TEXTURE_AXES; axis++)
        texture.addressing[axis] = how->addressMode[axis];
    memcpy(texture.border, how->borderColor, sizeof texture.border);
    texture.blends_levels = is_mipmap && how->mipmapFilterMode == cudaFilterModeLinear;
    texture.is_seamless = how->seamlessCubemap != 0;
    texture.is_anisotropic = how->maxAnisotropy > 1;
    texture.bias = how->mipmapLevelBias;
    texture.least_level = how->minMipmapLevelClamp;
    texture.most_level = how->maxMipmapLevelClamp;

    bool gives_integers =
        texture.kind != TEXEL_FLOAT && (!texture.reads_normalized || texture.channel_bytes == 4);
    error = RULES_AS(api, {texture.is_seamless && !texture.is_cube, REFUSE_FLAGS},
                     {texture.is_filtered && gives_integers, REFUSE_FILTER},
                     {texture.reads_normalized && texture.channel_bytes == 4, REFUSE_NORMALIZED});
    return error ? error
                 : publish(api, handle, &texture, (Origin){.resource = *resource, .how = *how});
}

int surface_new(const char *api, unsigned long long *handle,
                const struct cudaResourceDesc *resource)
{
    Texture surface = {0};

    if (resource->resType != cudaResourceTypeArray)
        return REFUSE_AS(api, REFUSE_VALUE);
    int error = describe(api, resource, &surface);
    return error ? error : publish(api, handle, &surface, (Origin){.resource = *resource});
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *pTexObject,
                                    const struct cudaResourceDesc *pResDesc,
                                    const struct cudaTextureDesc *pTexDesc,
                                    const struct cudaResourceViewDesc *pResViewDesc)
{
    return pResDesc && pTexDesc
               ? texture_new(__func__, pTexObject, pResDesc, pTexDesc, pResViewDesc, false)
               : REFUSE(REFUSE_NULL);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *pSurfObject,
                                    const struct cudaResourceDesc *pResDesc)
{
    return pResDesc ? surface_new(__func__, pSurfObject, pResDesc) : REFUSE(REFUSE_NULL);
}

/* The link that points to it, or the last link. */
static Origin **find(unsigned long long handle)
{
    Origin **link = &origins;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

static bool recall(unsigned long long handle, Origin *copy)
{
    standin_lock();
    const Origin *origin = *find(handle);
    if (origin)
        *copy = *origin;
    standin_unlock();
    return origin;
}

cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *pResDesc,
                                             cudaTextureObject_t texObject)
{
    Origin origin;
    return recall(texObject, &origin) ? ANSWER(pResDesc, origin.resource) : REFUSE(REFUSE_TEXTURE);
}

cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *pTexDesc,
                                            cudaTextureObject_t texObject)
{
    Origin origin;
    return recall(texObject, &origin) ? ANSWER(pTexDesc, origin.how) : REFUSE(REFUSE_TEXTURE);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(struct cudaResourceDesc *pResDesc,
                                             cudaSurfaceObject_t surfObject)
{
    Origin origin;
    return recall(surfObject, &origin) ? ANSWER(pResDesc, origin.resource) : REFUSE(REFUSE_TEXTURE);
}

static int destroy(const char *api, unsigned long long handle)
{
    standin_lock();
    Origin **link = find(handle), *origin = *link;
    if (origin)
        *link = origin->next;
    standin_unlock();
    free(origin);
    return forward(
        CALL_AS(api, REQUEST_FREE,
                .memory = {ALLOCATOR_DEVICE, .address = handle, .flags = FREE_WITHOUT_WAITING}));
}

TWINS(cudaDestroyTextureObject, cuTexObjectDestroy, (unsigned long long texObject),
      destroy(__func__, texObject))
TWINS(cudaDestroySurfaceObject, cuSurfObjectDestroy, (unsigned long long surfObject),
      destroy(__func__, surfObject))
