/* The driver's forms of calls that other files answer for the runtime API. */
#include "runtime/standin.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

/* ---- Devices and contexts ---- */

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device)
{
    struct cudaDeviceProp properties;
    int error = cudaGetDeviceProperties(&properties, device);
    return error ? error : ANSWER(uuid, properties.uuid);
}

#if CUDA_VERSION < 13000
CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device)
{
    return cuDeviceGetUuid(uuid, device);
}
#else
CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context)
{
    return context ? ANSWER(device, context_gpu(context)) : (int)cuCtxGetDevice(device);
}

CUresult cuCtxSynchronize_v2(CUcontext context)
{
    if (!context)
        return cuCtxSynchronize();
    cuCtxPushCurrent(context);
    CUresult error = cuCtxSynchronize();
    cuCtxPopCurrent(NULL);
    return error;
}

EXPORT CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device);

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device)
{
    return cuCtxCreate(context, NULL, flags, device);
}
#endif

CUresult cuCtxGetApiVersion(CUcontext context UNUSED, unsigned *version)
{
    enum { CONTEXTS_SINCE = 3020 };
    return ANSWER(version, CONTEXTS_SINCE);
}

CUresult cuCtxGetFlags(unsigned *flags)
{
    return (CUresult)cudaGetDeviceFlags(flags);
}

CUresult cuCtxGetCacheConfig(CUfunc_cache *config)
{
    return (CUresult)cudaDeviceGetCacheConfig((enum cudaFuncCache *)config);
}

CUresult cuCtxGetSharedMemConfig(CUsharedconfig *config)
{
    return ANSWER(config, CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE);
}

/* Not every toolkit has their header. */
EXPORT CUresult cuProfilerInitialize(const char *settings, const char *output, int mode);
EXPORT CUresult cuProfilerStart(void);
EXPORT CUresult cuProfilerStop(void);

CUresult cuProfilerInitialize(const char *settings UNUSED, const char *output UNUSED,
                              int mode UNUSED)
{
    return CUDA_ERROR_NOT_SUPPORTED; /* as in every driver since CUDA 11 */
}

CUresult cuProfilerStart(void)
{
    return ACCEPT();
}

CUresult cuProfilerStop(void)
{
    return ACCEPT();
}

/* ---- Kernels ---- */

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device UNUSED)
{
    return cuFuncGetAttribute(value, attribute, (CUfunction)kernel);
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                              CUdevice device UNUSED)
{
    return cuFuncSetAttribute((CUfunction)kernel, attribute, value);
}

/* ---- Streams ---- */

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    return ask_stream(__func__, stream, STREAM_CAPTURE_STATUS, (int *)status);
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    int gpu, error = ask_stream(__func__, stream, STREAM_GPU, &gpu);
    return error ? error : ANSWER(context, context_on(gpu));
}

/* ---- Memory ---- */

/* Of memory that CUDA does not know, each attribute is 0. */
static int describe_pointer(CUpointer_attribute attribute, void *value, CUdeviceptr address,
                            const struct cudaPointerAttributes *found)
{
    bool is_known = found->type != cudaMemoryTypeUnregistered;
    CUdeviceptr base = 0;
    size_t size = 0;
    if (is_known && (attribute == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR ||
                     attribute == CU_POINTER_ATTRIBUTE_RANGE_SIZE))
        cuMemGetAddressRange(&base, &size, address);
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        return ANSWER((CUcontext *)value, is_known ? context_on(found->device) : NULL);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return ANSWER((unsigned *)value, found->type == cudaMemoryTypeManaged
                                             ? CU_MEMORYTYPE_DEVICE
                                             : (CUmemorytype)found->type);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        return ANSWER((void **)value, found->devicePointer);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        return ANSWER((void **)value, found->hostPointer);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        return ANSWER((unsigned *)value, found->type == cudaMemoryTypeManaged);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return ANSWER((int *)value, found->device);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        return ANSWER((CUdeviceptr *)value, base);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        return ANSWER((size_t *)value, size);
    default:
        stop_unsupported("that attribute of a pointer");
    }
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address)
{
    struct cudaPointerAttributes found;
    int error = cudaPointerGetAttributes(&found, POINTER(address));
    for (unsigned i = 0; i < count && !error; i++)
        error = describe_pointer(attributes[i], values[i], address, &found);
    return error;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    struct cudaPointerAttributes found;
    int error = cudaPointerGetAttributes(&found, POINTER(address));
    if (!error && found.type == cudaMemoryTypeUnregistered)
        return CUDA_ERROR_INVALID_VALUE;
    return error ? error : describe_pointer(attribute, value, address, &found);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
