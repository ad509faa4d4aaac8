/* Making, freeing and copying CUDA arrays. */
#include "runtime/arrays.h"

#include <stdlib.h>

static struct cudaArray *arrays; /* guarded by standin_lock */

unsigned format_channels(const struct cudaChannelFormatDesc *format)
{
    int bits = format->x;
    unsigned channels = format->z ? 4 : format->y ? 2 : 1;
    bool is_uniform = format->y == (channels > 1 ? bits : 0) && format->z == format->w &&
                      format->z == (channels > 2 ? bits : 0);

    if (format->f > cudaChannelFormatKindNone)
        stop_unsupported(UNUSUAL_FORMATS);
    if (format->f == cudaChannelFormatKindNone || !is_uniform)
        return 0;
    return bits == 32 || bits == 16 || (bits == 8 && format->f != cudaChannelFormatKindFloat)
               ? channels
               : 0;
}

size_t format_bytes(const struct cudaChannelFormatDesc *format)
{
    return (size_t)format_channels(format) * (size_t)format->x / 8;
}

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind f)
{
    return (struct cudaChannelFormatDesc){x, y, z, w, f};
}

/* The link that points to it, or the last link. */
static struct cudaArray **find(cudaArray_const_t array)
{
    struct cudaArray **link = &arrays;
    while (*link && *link != array)
        link = &(*link)->next;
    return link;
}

bool array_exists(cudaArray_const_t array)
{
    standin_lock();
    bool exists = *find(array);
    standin_unlock();
    return exists;
}

bool mipmap_exists(cudaMipmappedArray_const_t mipmap)
{
    standin_lock();
    cudaArray_const_t array = arrays;
    while (array && array->mipmap != mipmap)
        array = array->next;
    standin_unlock();
    return mipmap && array;
}

static size_t at_least_one(size_t size)
{
    return size ? size : 1;
}

struct cudaPitchedPtr array_rows(cudaArray_const_t array)
{
    size_t pitch = array->extent.width * format_bytes(&array->format);
    return (struct cudaPitchedPtr){POINTER(array->address), pitch, pitch,
                                   at_least_one(array->extent.height)};
}

static bool is_possible(struct cudaExtent extent, unsigned flags)
{
    bool layered = flags & (cudaArrayLayered | cudaArrayCubemap);
    size_t side = layered ? 32768 : extent.depth ? 16384 : 131072;

    if (flags & cudaArrayTextureGather && (!extent.height || extent.depth))
        return false;
    return extent.width && extent.width <= side && extent.height <= (side < 65536 ? side : 65536) &&
           extent.depth <= (layered ? 2048 : side) &&
           (layered ? extent.depth : extent.height || !extent.depth);
}

static bool is_cube(struct cudaExtent extent, unsigned flags)
{
    return extent.width == extent.height &&
           (flags & cudaArrayLayered ? extent.depth % CUBE_FACES == 0 : extent.depth == CUBE_FACES);
}

int array_new(const char *api, cudaArray_t *out, const struct cudaChannelFormatDesc *format,
              struct cudaExtent extent, unsigned flags)
{
    if (!out || !format)
        return REFUSE_AS(api, REFUSE_NULL);
    if (flags & ~(unsigned)(cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayTextureGather |
                            cudaArrayCubemap))
        stop_unsupported("a sparse or graphics array");
    if (!format_channels(format))
        return REFUSE_AS(api, REFUSE_CHANNELS);
    if (flags & cudaArrayCubemap && !is_cube(extent, flags))
        return REFUSE_AS(api, REFUSE_CUBEMAP);
    if (!is_possible(extent, flags))
        return REFUSE_AS(api, REFUSE_VALUE);

    struct cudaArray array = {0, *format, extent, flags, NULL, NULL};
    struct cudaPitchedPtr rows = array_rows(&array);
    size_t size = rows.pitch * rows.ysize * at_least_one(extent.depth);
    int error = forward_for(
        &array.address, CALL_AS(api, REQUEST_ALLOCATE, .memory = {ALLOCATOR_DEVICE, .size = size}));
    if (error)
        return error;
    if (!(*out = malloc(sizeof array)))
        return cudaErrorMemoryAllocation;
    standin_lock();
    array.next = arrays;
    *(arrays = *out) = array;
    standin_unlock();
    return 0;
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *desc,
                            size_t width, size_t height, unsigned flags)
{
    return array_new(__func__, array, desc, (struct cudaExtent){width, height, 0}, flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *desc,
                              struct cudaExtent extent, unsigned flags)
{
    return array_new(__func__, array, desc, extent, flags);
}

int array_free(const char *api, cudaArray_t array)
{
    standin_lock();
    struct cudaArray **link = find(array);
    bool exists = *link;
    if (exists)
        *link = array->next;
    standin_unlock();
    if (!exists)
        return REFUSE_AS(api, REFUSE_ARRAY);
    uint64_t address = array->address;
    free(array);
    return forward(CALL_AS(api, REQUEST_FREE, .memory = {ALLOCATOR_DEVICE, .address = address}));
}

/* A mipmap's level lasts as long as the mipmap. */
cudaError_t cudaFreeArray(cudaArray_t array)
{
    return !array || (array_exists(array) && array->mipmap) ? ACCEPT()
                                                            : array_free(__func__, array);
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *desc, cudaArray_const_t array)
{
    return array_exists(array) ? ANSWER(desc, array->format) : REFUSE(REFUSE_ARRAY);
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *desc, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_t array)
{
    if (!array_exists(array))
        return REFUSE(REFUSE_ARRAY);
    if (desc)
        *desc = array->format;
    if (extent)
        *extent = array->extent;
    if (flags)
        *flags = array->flags;
    return cudaSuccess;
}

/* ---- Copies ---- */

static bool fits(size_t start, size_t count, size_t size)
{
    return start <= size && count <= size - start;
}

/* The position and the extent are in bytes. */
static int replace_array(const char *api, cudaArray_t *array, struct cudaPos at,
                         struct cudaExtent extent, struct cudaPitchedPtr *rows)
{
    if (!*array)
        return 0;
    if (!array_exists(*array))
        return REFUSE_AS(api, REFUSE_ARRAY);
    *rows = array_rows(*array);
    size_t depth = at_least_one((*array)->extent.depth);
    *array = NULL;
    return fits(at.x, extent.width, rows->pitch) && fits(at.y, extent.height, rows->ysize) &&
                   fits(at.z, extent.depth, depth)
               ? 0
               : REFUSE_AS(api, REFUSE_ARRAY_RANGE);
}

int replace_arrays(const char *api, struct cudaMemcpy3DParms *copy)
{
    int error = replace_array(api, &copy->srcArray, copy->srcPos, copy->extent, &copy->srcPtr);
    return error ? error
                 : replace_array(api, &copy->dstArray, copy->dstPos, copy->extent, &copy->dstPtr);
}

/* cudaMemcpy3D counts an array's x, and then the width too, in elements. */
int copy_without_arrays(const char *api, struct cudaMemcpy3DParms *copy)
{
    size_t from = array_exists(copy->srcArray) ? format_bytes(&copy->srcArray->format) : 1;
    size_t to = array_exists(copy->dstArray) ? format_bytes(&copy->dstArray->format) : 1;

    if ((copy->srcArray && copy->srcPtr.ptr) || (copy->dstArray && copy->dstPtr.ptr))
        return REFUSE_AS(api, REFUSE_TWO_SOURCES);
    copy->srcPos.x *= from;
    copy->dstPos.x *= to;
    copy->extent.width *= copy->srcArray ? from : to;
    return replace_arrays(api, copy);
}

typedef struct {
    struct cudaMemcpy3DParms parts;
    cudaStream_t stream;
    bool is_async;
} ArrayCopy;

static int copy_rows(const char *api, ArrayCopy *copy)
{
    int error = replace_arrays(api, &copy->parts);
    return error ? error : copy_3d(api, &copy->parts, copy->stream, copy->is_async);
}

/* A run of bytes that starts anywhere in a row and goes on into the next ones. */
static int copy_run(const char *api, ArrayCopy *copy)
{
    struct cudaMemcpy3DParms *parts = &copy->parts;
    cudaArray_t *ends[] = {&parts->srcArray, &parts->dstArray};
    struct cudaPitchedPtr *pointers[] = {&parts->srcPtr, &parts->dstPtr};
    struct cudaPos *positions[] = {&parts->srcPos, &parts->dstPos};

    for (size_t i = 0; i < 2; i++) {
        if (array_exists(*ends[i])) {
            struct cudaPitchedPtr rows = array_rows(*ends[i]);
            size_t start = positions[i]->y * rows.pitch + positions[i]->x;
            if (!fits(start, parts->extent.width, rows.pitch * rows.ysize))
                return REFUSE_AS(api, REFUSE_ARRAY_RANGE);
            pointers[i]->ptr = POINTER(WORD(rows.ptr) + start);
            *positions[i] = (struct cudaPos){0};
            *ends[i] = NULL;
        }
        pointers[i]->pitch = parts->extent.width;
    }
    return copy_rows(api, copy);
}

#define PARTS(width, height, ...) .parts = {.extent = {width, height, 1}, .kind = kind, __VA_ARGS__}
#define TO_ARRAY(x, y) .dstArray = dst, .dstPos = {x, y, 0}
#define FROM_ARRAY(x, y) .srcArray = (cudaArray_t)src, .srcPos = {x, y, 0}
#define TO_ROWS(pitch_) .dstPtr = {.ptr = dst, .pitch = (pitch_)}
#define FROM_ROWS(pitch_) .srcPtr = {.ptr = (void *)src, .pitch = (pitch_)}

/* Defines a copy and its Async twin. */
#define ARRAY_COPY(name, how, parts, ...)                                               \
    cudaError_t name(__VA_ARGS__, enum cudaMemcpyKind kind)                             \
    {                                                                                   \
        return how(__func__, &(ArrayCopy){parts});                                      \
    }                                                                                   \
    cudaError_t name##Async(__VA_ARGS__, enum cudaMemcpyKind kind, cudaStream_t stream) \
    {                                                                                   \
        return how(__func__, &(ArrayCopy){parts, .stream = stream, .is_async = true});  \
    }

// clang-format off
ARRAY_COPY(cudaMemcpy2DToArray, copy_rows,
           PARTS(width, height, TO_ARRAY(wOffset, hOffset), FROM_ROWS(spitch)),
           cudaArray_t dst, size_t wOffset, size_t hOffset, const void *src, size_t spitch,
           size_t width, size_t height)
ARRAY_COPY(cudaMemcpy2DFromArray, copy_rows,
           PARTS(width, height, TO_ROWS(dpitch), FROM_ARRAY(wOffset, hOffset)),
           void *dst, size_t dpitch, cudaArray_const_t src, size_t wOffset, size_t hOffset,
           size_t width, size_t height)
ARRAY_COPY(cudaMemcpyToArray, copy_run,
           PARTS(count, 1, TO_ARRAY(wOffset, hOffset), FROM_ROWS(0)),
           cudaArray_t dst, size_t wOffset, size_t hOffset, const void *src, size_t count)
ARRAY_COPY(cudaMemcpyFromArray, copy_run,
           PARTS(count, 1, TO_ROWS(0), FROM_ARRAY(wOffset, hOffset)),
           void *dst, cudaArray_const_t src, size_t wOffset, size_t hOffset, size_t count)
// clang-format on

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t dst, size_t wOffsetDst, size_t hOffsetDst,
                                     cudaArray_const_t src, size_t wOffsetSrc, size_t hOffsetSrc,
                                     size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return copy_rows(__func__, &(ArrayCopy){PARTS(width, height, TO_ARRAY(wOffsetDst, hOffsetDst),
                                                  FROM_ARRAY(wOffsetSrc, hOffsetSrc))});
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t dst, size_t wOffsetDst, size_t hOffsetDst,
                                   cudaArray_const_t src, size_t wOffsetSrc, size_t hOffsetSrc,
                                   size_t count, enum cudaMemcpyKind kind)
{
    return copy_run(__func__, &(ArrayCopy){PARTS(count, 1, TO_ARRAY(wOffsetDst, hOffsetDst),
                                                 FROM_ARRAY(wOffsetSrc, hOffsetSrc))});
}
