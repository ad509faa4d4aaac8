/* Copies and fills. The device knows one shape, rows of bytes, and each call is a case of it. */
#include "runtime/arrays.h"

#define COPY(...) forward(CALL(REQUEST_COPY, .transfer = {__VA_ARGS__}))
#define FILL(...) forward(CALL(REQUEST_FILL, .transfer = {__VA_ARGS__}))

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    return COPY(BYTES(dst, count), FROM(src, count, kind));
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return COPY(BYTES(dst, count), FROM(src, count, kind), IN(stream));
}

cudaError_t cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                         size_t height, enum cudaMemcpyKind kind)
{
    return COPY(ROWS(dst, dpitch, width, height), FROM(src, spitch, kind));
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    return COPY(ROWS(dst, dpitch, width, height), FROM(src, spitch, kind), IN(stream));
}

static uint64_t slice_address(struct cudaPitchedPtr base, struct cudaPos position, size_t z)
{
    return WORD(base.ptr) + ((position.z + z) * base.ysize + position.y) * base.pitch + position.x;
}

int copy_3d(const char *api, const struct cudaMemcpy3DParms *asked, void *stream, bool is_async)
{
    if (!asked)
        return REFUSE_AS(api, REFUSE_NULL);
    struct cudaMemcpy3DParms rows = *asked, *copy = &rows;
    int error = copy_without_arrays(api, copy);
    if (!error && copy->extent.depth > 1)
        error = RULES_AS(api, {copy->extent.height > MIN(copy->srcPtr.ysize, copy->dstPtr.ysize),
                               REFUSE_SLICES});
    for (size_t z = 0; z < copy->extent.depth && !error; z++) {
        uint64_t to = slice_address(copy->dstPtr, copy->dstPos, z);
        uint64_t from = slice_address(copy->srcPtr, copy->srcPos, z);
        error = forward(CALL_AS(
            api, REQUEST_COPY,
            .transfer = {ROWS(to, copy->dstPtr.pitch, copy->extent.width, copy->extent.height),
                         FROM(from, copy->srcPtr.pitch, copy->kind), .stream = WORD(stream),
                         .is_async = is_async}));
    }
    return error;
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *p)
{
    return copy_3d(__func__, p, NULL, false);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *p, cudaStream_t stream)
{
    return copy_3d(__func__, p, stream, true);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *src, size_t count, size_t offset,
                               enum cudaMemcpyKind kind)
{
    uint64_t address;
    int error = find_symbol(__func__, symbol, &address, NULL);
    return error ? error : COPY(BYTES(address + offset, count), FROM(src, count, kind));
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t count,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    uint64_t address;
    int error = find_symbol(__func__, symbol, &address, NULL);
    return error ? error : COPY(BYTES(address + offset, count), FROM(src, count, kind), IN(stream));
}

cudaError_t cudaMemcpyFromSymbol(void *dst, const void *symbol, size_t count, size_t offset,
                                 enum cudaMemcpyKind kind)
{
    uint64_t address;
    int error = find_symbol(__func__, symbol, &address, NULL);
    return error ? error : COPY(BYTES(dst, count), FROM(address + offset, count, kind));
}

cudaError_t cudaMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t count, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream)
{
    uint64_t address;
    int error = find_symbol(__func__, symbol, &address, NULL);
    return error ? error : COPY(BYTES(dst, count), FROM(address + offset, count, kind), IN(stream));
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count)
{
    return FILL(BYTES(devPtr, count), WITH(value, 1));
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    return FILL(BYTES(devPtr, count), WITH(value, 1), IN(stream));
}

cudaError_t cudaMemset2D(void *devPtr, size_t pitch, int value, size_t width, size_t height)
{
    return FILL(ROWS(devPtr, pitch, width, height), WITH(value, 1));
}

cudaError_t cudaMemset2DAsync(void *devPtr, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream)
{
    return FILL(ROWS(devPtr, pitch, width, height), WITH(value, 1), IN(stream));
}

static int fill_3d(const char *api, struct cudaPitchedPtr base, int value, struct cudaExtent extent,
                   void *stream, bool is_async)
{
    int error = 0;
    for (size_t z = 0; z < extent.depth && !error; z++) {
        uint64_t to = slice_address(base, (struct cudaPos){0}, z);
        error = forward(
            CALL_AS(api, REQUEST_FILL,
                    .transfer = {ROWS(to, base.pitch, extent.width, extent.height), WITH(value, 1),
                                 .stream = WORD(stream), .is_async = is_async}));
    }
    return error;
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr pitchedDevPtr, int value, struct cudaExtent extent)
{
    return fill_3d(__func__, pitchedDevPtr, value, extent, NULL, false);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr pitchedDevPtr, int value,
                              struct cudaExtent extent, cudaStream_t stream)
{
    return fill_3d(__func__, pitchedDevPtr, value, extent, stream, true);
}

/* ---- The driver API: two functions for each direction, and for each size of value ---- */

#define DRIVER_COPY(name, async_name, To, From, kind)                     \
    CUresult name(To to, From from, size_t size)                          \
    {                                                                     \
        return COPY(BYTES(to, size), FROM(from, size, kind));             \
    }                                                                     \
    CUresult async_name(To to, From from, size_t size, CUstream stream)   \
    {                                                                     \
        return COPY(BYTES(to, size), FROM(from, size, kind), IN(stream)); \
    }

DRIVER_COPY(cuMemcpy, cuMemcpyAsync, CUdeviceptr, CUdeviceptr, cudaMemcpyDefault)
DRIVER_COPY(cuMemcpyHtoD, cuMemcpyHtoDAsync, CUdeviceptr, const void *, cudaMemcpyHostToDevice)
DRIVER_COPY(cuMemcpyDtoH, cuMemcpyDtoHAsync, void *, CUdeviceptr, cudaMemcpyDeviceToHost)
DRIVER_COPY(cuMemcpyDtoD, cuMemcpyDtoDAsync, CUdeviceptr, CUdeviceptr, cudaMemcpyDeviceToDevice)

#define DRIVER_FILL(name, async_name, Value)                                                 \
    CUresult name(CUdeviceptr to, Value value, size_t count)                                 \
    {                                                                                        \
        return FILL(BYTES(to, count * sizeof value), WITH(value, sizeof value));             \
    }                                                                                        \
    CUresult async_name(CUdeviceptr to, Value value, size_t count, CUstream stream)          \
    {                                                                                        \
        return FILL(BYTES(to, count * sizeof value), WITH(value, sizeof value), IN(stream)); \
    }

DRIVER_FILL(cuMemsetD8, cuMemsetD8Async, unsigned char)
DRIVER_FILL(cuMemsetD16, cuMemsetD16Async, unsigned short)
DRIVER_FILL(cuMemsetD32, cuMemsetD32Async, unsigned)

/* One end of a CUDA_MEMCPY2D or CUDA_MEMCPY3D, in the runtime's terms. */
#define END(side, z, height)                                                              \
    .side##Array =                                                                        \
        c->side##MemoryType == CU_MEMORYTYPE_ARRAY ? (cudaArray_t)c->side##Array : NULL,  \
    .side##Pos = {c->side##XInBytes, c->side##Y, z},                                      \
    .side##Ptr = {POINTER(c->side##MemoryType == CU_MEMORYTYPE_HOST ? WORD(c->side##Host) \
                                                                    : c->side##Device),   \
                  c->side##Pitch, c->side##Pitch, height}

static int copy_bytes(const char *api, struct cudaMemcpy3DParms copy, CUstream stream,
                      bool is_async)
{
    copy.kind = cudaMemcpyDefault;
    int error = replace_arrays(api, &copy);
    return error ? error : copy_3d(api, &copy, stream, is_async);
}

static int copy_2d(const char *api, const CUDA_MEMCPY2D *c, CUstream stream, bool is_async)
{
    if (!c)
        return REFUSE_AS(api, REFUSE_NULL);
    struct cudaMemcpy3DParms copy = {END(src, 0, 0), END(dst, 0, 0),
                                     .extent = {c->WidthInBytes, c->Height, 1}};
    return copy_bytes(api, copy, stream, is_async);
}

static int copy_volume(const char *api, const CUDA_MEMCPY3D *c, CUstream stream, bool is_async)
{
    if (!c)
        return REFUSE_AS(api, REFUSE_NULL);
    struct cudaMemcpy3DParms copy = {END(src, c->srcZ, c->srcHeight),
                                     END(dst, c->dstZ, c->dstHeight),
                                     .extent = {c->WidthInBytes, c->Height, c->Depth}};
    return copy_bytes(api, copy, stream, is_async);
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D *pCopy)
{
    return copy_volume(__func__, pCopy, NULL, false);
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *pCopy, CUstream hStream)
{
    return copy_volume(__func__, pCopy, hStream, true);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D *pCopy)
{
    return copy_2d(__func__, pCopy, NULL, false);
}

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *pCopy)
{
    return copy_2d(__func__, pCopy, NULL, false);
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *pCopy, CUstream hStream)
{
    return copy_2d(__func__, pCopy, hStream, true);
}
