/* Allocating and freeing every kind of memory, and asking what a pointer points to. */
#include "runtime/standin.h"

#define ALLOCATE(out, ...) forward_for(out, CALL(REQUEST_ALLOCATE, .memory = {__VA_ARGS__}))
#define FREE(kind, pointer, ...) \
    forward(CALL(REQUEST_FREE, .memory = {kind, .address = WORD(pointer), __VA_ARGS__}))

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    return ALLOCATE(devPtr, ALLOCATOR_DEVICE, .size = size);
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    return bytesize ? ALLOCATE(dptr, ALLOCATOR_DEVICE, .size = bytesize) : REFUSE(REFUSE_VALUE);
}

static int allocate_rows(const char *api, void *out, size_t *pitch, size_t width, size_t rows)
{
    if (!pitch)
        return REFUSE_AS(api, REFUSE_NULL);
    if (!rows)
        width = 0;
    *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
    size_t size;
    if (*pitch < width || __builtin_mul_overflow(*pitch, rows, &size))
        size = SIZE_MAX;
    return forward_for(out, CALL_AS(api, REQUEST_ALLOCATE,
                                    .memory = {ALLOCATOR_DEVICE, .size = size, .pitch = *pitch}));
}

cudaError_t cudaMallocPitch(void **devPtr, size_t *pitch, size_t width, size_t height)
{
    return allocate_rows(__func__, devPtr, pitch, width, height);
}

CUresult cuMemAllocPitch(CUdeviceptr *dptr, size_t *pPitch, size_t WidthInBytes, size_t Height,
                         unsigned ElementSizeBytes)
{
    int error = RULES(
        {!WidthInBytes || !Height, REFUSE_EMPTY},
        {ElementSizeBytes != 4 && ElementSizeBytes != 8 && ElementSizeBytes != 16, REFUSE_VALUE});
    return error ? error : allocate_rows(__func__, dptr, pPitch, WidthInBytes, Height);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pitchedDevPtr, struct cudaExtent extent)
{
    if (!pitchedDevPtr)
        return REFUSE(REFUSE_NULL);
    *pitchedDevPtr = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return allocate_rows(__func__, &pitchedDevPtr->ptr, &pitchedDevPtr->pitch, extent.width,
                         extent.height * extent.depth);
}

cudaError_t cudaMallocHost(void **ptr, size_t size)
{
    return ALLOCATE(ptr, ALLOCATOR_PINNED, .size = size);
}

CUresult cuMemAllocHost(void **pp, size_t bytesize)
{
    return ALLOCATE(pp, ALLOCATOR_PINNED, .size = bytesize);
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
{
    return ALLOCATE(pHost, ALLOCATOR_PINNED, .size = size, .flags = flags);
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags)
{
    return ALLOCATE(pp, ALLOCATOR_PINNED, .size = bytesize, .flags = Flags);
}

cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags)
{
    return ALLOCATE(devPtr, ALLOCATOR_MANAGED, .size = size, .flags = flags);
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned flags)
{
    return !bytesize ? REFUSE(REFUSE_EMPTY)
                     : ALLOCATE(dptr, ALLOCATOR_MANAGED, .size = bytesize, .flags = flags);
}

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags)
{
    return ALLOCATE(&(void *){NULL}, ALLOCATOR_REGISTERED, WORD(ptr), size, .flags = flags);
}

CUresult cuMemHostRegister(void *p, size_t bytesize, unsigned Flags)
{
    return ALLOCATE(&(void *){NULL}, ALLOCATOR_REGISTERED, WORD(p), bytesize, .flags = Flags);
}

cudaError_t cudaFree(void *devPtr)
{
    return FREE(ALLOCATOR_DEVICE, devPtr, );
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    return FREE(ALLOCATOR_DEVICE, dptr, );
}

cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream)
{
    return FREE(ALLOCATOR_DEVICE, devPtr, IN(hStream));
}

CUresult cuMemFreeAsync(CUdeviceptr dptr, CUstream hStream)
{
    return FREE(ALLOCATOR_DEVICE, dptr, IN(hStream));
}

cudaError_t cudaFreeHost(void *ptr)
{
    return FREE(ALLOCATOR_PINNED, ptr, );
}

CUresult cuMemFreeHost(void *p)
{
    return FREE(ALLOCATOR_PINNED, p, );
}

cudaError_t cudaHostUnregister(void *ptr)
{
    return FREE(ALLOCATOR_REGISTERED, ptr, );
}

CUresult cuMemHostUnregister(void *p)
{
    return FREE(ALLOCATOR_REGISTERED, p, );
}

/* ---- Questions ---- */

/* Gives two results of a call, to those of the outputs that exist. */
static int ask_for_pair(Forwarded *call, int first, void *first_out, size_t *second_out)
{
    int error = forward(call);
    if (!error && first_out)
        *(uint64_t *)first_out = call->results[first];
    if (!error && second_out)
        *second_out = call->results[first + 1];
    return error;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    return ask_for_pair(CALL(REQUEST_MEMORY_INFO, NO_ARGUMENTS), 0, free, total);
}

CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    return ask_for_pair(CALL(REQUEST_MEMORY_INFO, NO_ARGUMENTS), 0, free, total);
}

/* Fails unless the memory is like that of the allocator, if one is given. */
#define LOCATE(allocator, pointer) \
    CALL(REQUEST_LOCATE, .memory = {allocator, .address = WORD(pointer)})
enum { LOCATED_ALLOCATOR, LOCATED_ADDRESS, LOCATED_BASE, LOCATED_SIZE, LOCATED_FLAGS, LOCATED_GPU };

CUresult cuMemGetAddressRange(CUdeviceptr *pbase, size_t *psize, CUdeviceptr dptr)
{
    return ask_for_pair(LOCATE(ALLOCATOR_DEVICE, dptr), LOCATED_BASE, pbase, psize);
}

static int get_device_pointer(const char *api, void *out, void *host, unsigned flags)
{
    Forwarded *call =
        CALL_AS(api, REQUEST_LOCATE, .memory = {ALLOCATOR_PINNED, .address = WORD(host)});
    int error =
        flags ? REFUSE_AS(api, REFUSE_FLAGS) : ask_for_pair(call, LOCATED_ADDRESS, out, NULL);
    return error ? error
                 : RULES_AS(api, {call->results[LOCATED_ALLOCATOR] == ALLOCATOR_MANAGED,
                                  REFUSE_NOT_PINNED});
}

cudaError_t cudaHostGetDevicePointer(void **pDevice, void *pHost, unsigned flags)
{
    return get_device_pointer(__func__, pDevice, pHost, flags);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *pdptr, void *p, unsigned Flags)
{
    return get_device_pointer(__func__, pdptr, p, Flags);
}

cudaError_t cudaHostGetFlags(unsigned *pFlags, void *pHost)
{
    Forwarded *call = LOCATE(ALLOCATOR_PINNED, pHost);
    int error = forward(call);
    return error ? error : ANSWER(pFlags, call->results[LOCATED_FLAGS] | cudaHostAllocMapped);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
{
    static const enum cudaMemoryType types[ALLOCATORS] = {
        [ALLOCATOR_NONE] = cudaMemoryTypeUnregistered, [ALLOCATOR_DEVICE] = cudaMemoryTypeDevice,
        [ALLOCATOR_PINNED] = cudaMemoryTypeHost,       [ALLOCATOR_MANAGED] = cudaMemoryTypeManaged,
        [ALLOCATOR_REGISTERED] = cudaMemoryTypeHost,
    };
    Forwarded *call = LOCATE(ALLOCATOR_NONE, ptr);
    int error = forward(call);
    if (error)
        return error;
    Allocator allocator = call->results[LOCATED_ALLOCATOR];
    struct cudaPointerAttributes found = {
        .type = types[allocator],
        .device =
            allocator == ALLOCATOR_NONE ? cudaInvalidDeviceId : (int)call->results[LOCATED_GPU],
        .devicePointer = POINTER(call->results[LOCATED_ADDRESS]),
        .hostPointer = allocator == ALLOCATOR_DEVICE ? NULL : (void *)ptr,
    };
    return ANSWER(attributes, found);
}

/* ---- Hints about where managed memory should live ---- */

#if CUDART_VERSION >= 13000
#define LOCATION struct cudaMemLocation location
#define LOCATION_AND_FLAGS LOCATION, unsigned flags
#define LOCATION_IS_VALID (location.type != cudaMemLocationTypeInvalid && !flags)
#define LOCATION_IS_GPU (location.type == cudaMemLocationTypeDevice)
#define LOCATION_EXISTS (location.type != cudaMemLocationTypeDevice || is_gpu(location.id))
#else
#define LOCATION int device
#define LOCATION_AND_FLAGS LOCATION
#define LOCATION_IS_VALID true
#define LOCATION_IS_GPU (device != cudaCpuDeviceId)
#define LOCATION_EXISTS (is_gpu(device) || device == cudaCpuDeviceId)
#endif

cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, LOCATION_AND_FLAGS,
                                 cudaStream_t stream)
{
    int error = RULES({!LOCATION_EXISTS, REFUSE_DEVICE}, {!LOCATION_IS_VALID, REFUSE_VALUE},
                      {!count, REFUSE_EMPTY});
    if (error)
        return error;
    return forward(
        CALL(REQUEST_PREFETCH, .memory = {ALLOCATOR_MANAGED, WORD(devPtr), count,
                                          .flags = LOCATION_IS_GPU, .stream = WORD(stream)}));
}

cudaError_t cudaMemAdvise(const void *devPtr, size_t count, enum cudaMemoryAdvise advice, LOCATION)
{
    bool needs_location =
        advice > cudaMemAdviseUnsetReadMostly && advice != cudaMemAdviseUnsetPreferredLocation;
    int error = RULES({advice < cudaMemAdviseSetReadMostly || advice > cudaMemAdviseUnsetAccessedBy,
                       REFUSE_VALUE},
                      {needs_location && !LOCATION_EXISTS, REFUSE_DEVICE}, {!count, REFUSE_EMPTY});
    return error ? error : forward(LOCATE(ALLOCATOR_MANAGED, devPtr));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *devPtr, size_t length,
                                     unsigned flags)
{
    Forwarded *call = LOCATE(ALLOCATOR_MANAGED, devPtr);
    int error = forward(call);
    bool is_legacy = stream == cudaStreamLegacy || (!stream && per_thread_depth == 0);
    return error ? error
                 : RULES({flags == cudaMemAttachSingle && is_legacy, REFUSE_FLAGS},
                         {length && length != call->results[LOCATED_SIZE], REFUSE_VALUE});
}
