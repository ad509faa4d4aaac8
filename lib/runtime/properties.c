/* What the simulated device says of itself: its GPU's limits, with the memory that it was given. */
#include "runtime/standin.h"

#include <limits.h>
#include <stdio.h>

static const char device_name[] = "warpschool simulator";

/* The attribute, the field of cudaDeviceProp, and the value. */
#define PROPERTIES(X)                                                                   \
    X(ComputeCapabilityMajor, major, gpu->capability / 10)                              \
    X(ComputeCapabilityMinor, minor, gpu->capability % 10)                              \
    X(MultiProcessorCount, multiProcessorCount, gpu->multiprocessors)                   \
    X(WarpSize, warpSize, 32)                                                           \
    X(MaxThreadsPerBlock, maxThreadsPerBlock, GPU_MAX_THREADS_PER_BLOCK)                \
    X(MaxBlockDimX, maxThreadsDim[0], GPU_MAX_THREADS_PER_BLOCK)                        \
    X(MaxBlockDimY, maxThreadsDim[1], GPU_MAX_THREADS_PER_BLOCK)                        \
    X(MaxBlockDimZ, maxThreadsDim[2], GPU_MAX_BLOCK_Z)                                  \
    X(MaxGridDimX, maxGridSize[0], INT_MAX)                                             \
    X(MaxGridDimY, maxGridSize[1], GPU_MAX_GRID_YZ)                                     \
    X(MaxGridDimZ, maxGridSize[2], GPU_MAX_GRID_YZ)                                     \
    X(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor, gpu->threads_per_sm)    \
    X(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor, gpu->blocks_per_sm)       \
    X(MaxSharedMemoryPerBlock, sharedMemPerBlock, GPU_SHARED_PER_BLOCK)                 \
    X(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin, gpu_shared_opt_in(gpu))     \
    X(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor, gpu->shared_per_sm) \
    X(ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock, gpu->shared_reserved)    \
    X(TotalConstantMemory, totalConstMem, GPU_CONSTANT_BYTES)                           \
    X(MaxRegistersPerBlock, regsPerBlock, GPU_REGISTERS_PER_SM)                         \
    X(MaxRegistersPerMultiprocessor, regsPerMultiprocessor, GPU_REGISTERS_PER_SM)       \
    X(MaxPitch, memPitch, INT_MAX)                                                      \
    X(TextureAlignment, textureAlignment, 512)                                          \
    X(TexturePitchAlignment, texturePitchAlignment, 32)                                 \
    X(MaxTexture1DWidth, maxTexture1D, 131072)                                          \
    X(MaxTexture2DWidth, maxTexture2D[0], 131072)                                       \
    X(MaxTexture2DHeight, maxTexture2D[1], 65536)                                       \
    X(MaxTexture3DWidth, maxTexture3D[0], 16384)                                        \
    X(MaxTexture3DHeight, maxTexture3D[1], 16384)                                       \
    X(MaxTexture3DDepth, maxTexture3D[2], 16384)                                        \
    X(MaxTexture1DLayeredWidth, maxTexture1DLayered[0], 32768)                          \
    X(MaxTexture1DLayeredLayers, maxTexture1DLayered[1], 2048)                          \
    X(MaxTexture2DLayeredWidth, maxTexture2DLayered[0], 32768)                          \
    X(MaxTexture2DLayeredHeight, maxTexture2DLayered[1], 32768)                         \
    X(MaxTexture2DLayeredLayers, maxTexture2DLayered[2], 2048)                          \
    X(MaxTexture2DLinearWidth, maxTexture2DLinear[0], 131072)                           \
    X(MaxTexture2DLinearHeight, maxTexture2DLinear[1], 65000)                           \
    X(MaxTexture2DLinearPitch, maxTexture2DLinear[2], 2097120)                          \
    X(MaxTexture2DGatherWidth, maxTexture2DGather[0], 32768)                            \
    X(MaxTexture2DGatherHeight, maxTexture2DGather[1], 32768)                           \
    X(MaxTexture3DWidthAlt, maxTexture3DAlt[0], 8192)                                   \
    X(MaxTexture3DHeightAlt, maxTexture3DAlt[1], 8192)                                  \
    X(MaxTexture3DDepthAlt, maxTexture3DAlt[2], 32768)                                  \
    X(MaxSurface1DWidth, maxSurface1D, 32768)                                           \
    X(MaxSurface2DWidth, maxSurface2D[0], 131072)                                       \
    X(MaxSurface2DHeight, maxSurface2D[1], 65536)                                       \
    X(MaxSurface3DWidth, maxSurface3D[0], 16384)                                        \
    X(MaxSurface3DHeight, maxSurface3D[1], 16384)                                       \
    X(MaxSurface3DDepth, maxSurface3D[2], 16384)                                        \
    X(MaxSurface2DLayeredWidth, maxSurface2DLayered[0], 32768)                          \
    X(MaxSurface2DLayeredHeight, maxSurface2DLayered[1], 32768)                         \
    X(MaxSurface2DLayeredLayers, maxSurface2DLayered[2], 2048)                          \
    X(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem, 1)          \
    X(HostRegisterReadOnlySupported, hostRegisterReadOnlySupported, 1)                  \
    X(SurfaceAlignment, surfaceAlignment, 512)                                          \
    X(GlobalMemoryBusWidth, memoryBusWidth, gpu->memory_bus_bits)                       \
    X(L2CacheSize, l2CacheSize, gpu->l2_bytes)                                          \
    X(MaxPersistingL2CacheSize, persistingL2CacheMaxSize, gpu->persisting_l2_bytes)     \
    X(MaxAccessPolicyWindowSize, accessPolicyMaxWindowSize, gpu->access_window_bytes)   \
    X(GlobalL1CacheSupported, globalL1CacheSupported, 1)                                \
    X(LocalL1CacheSupported, localL1CacheSupported, 1)                                  \
    X(AsyncEngineCount, asyncEngineCount, gpu->copy_engines)                            \
    X(ConcurrentKernels, concurrentKernels, 1)                                          \
    X(StreamPrioritiesSupported, streamPrioritiesSupported, 1)                          \
    X(ComputePreemptionSupported, computePreemptionSupported, 1)                        \
    X(CooperativeLaunch, cooperativeLaunch, 1)                                          \
    X(UnifiedAddressing, unifiedAddressing, 1)                                          \
    X(CanMapHostMemory, canMapHostMemory, 1)                                            \
    X(HostRegisterSupported, hostRegisterSupported, 1)                                  \
    X(ManagedMemory, managedMemory, 1)                                                  \
    X(ConcurrentManagedAccess, concurrentManagedAccess, 1)                              \
    X(MemoryPoolsSupported, memoryPoolsSupported, 1)

/* CUDA 13 keeps these as attributes only. */
#define FORMER_PROPERTIES(X)                                   \
    X(ClockRate, clockRate, gpu->clock_khz)                    \
    X(MemoryClockRate, memoryClockRate, gpu->memory_clock_khz) \
    X(MaxTexture1DLinearWidth, maxTexture1DLinear, 1 << 28)    \
    X(GpuOverlap, deviceOverlap, 1)                            \
    X(SingleToDoublePrecisionPerfRatio, singleToDoublePrecisionPerfRatio, gpu->fp32_per_fp64)

#define AS_FIELD(attribute, field, value) .field = (value),
#define AS_ELEMENT(attribute, field, value) [cudaDevAttr##attribute] = (value),

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    const Gpu *gpu = device_gpu();
    struct cudaDeviceProp properties = {
        .totalGlobalMem = device_memory_size(),
#if CUDART_VERSION < 13000
        FORMER_PROPERTIES(AS_FIELD)
#endif
            PROPERTIES(AS_FIELD)
    };
    snprintf(properties.uuid.bytes, sizeof properties.uuid.bytes, "ws-%s", gpu->name);
    snprintf(properties.name, sizeof properties.name, "%s", device_name);
    return device == 0 ? ANSWER(prop, properties) : REFUSE(REFUSE_DEVICE);
}

/* The two APIs number attributes alike. The rest are features that this device lacks. */
static int get_attribute(const char *api, int *value, unsigned attribute, int device)
{
    const Gpu *gpu = device_gpu();
    const int values[cudaDevAttrMax] = {PROPERTIES(AS_ELEMENT) FORMER_PROPERTIES(AS_ELEMENT)};
    if (!value)
        return REFUSE_AS(api, REFUSE_NULL);
    if (device != 0)
        return REFUSE_AS(api, REFUSE_DEVICE);
    if (attribute == 0 || attribute >= cudaDevAttrMax)
        return REFUSE_AS(api, REFUSE_UNAVAILABLE);
    *value = values[attribute];
    return 0;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    return get_attribute(__func__, value, attr, device);
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    return get_attribute(__func__, pi, attrib, dev);
}

static int give_text(const char *api, char *out, int size, int device, const char *text)
{
    if (device != 0 || !out || size <= 0)
        return REFUSE_AS(api, device ? REFUSE_DEVICE : REFUSE_VALUE);
    snprintf(out, (size_t)size, "%s", text);
    return 0;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    return give_text(__func__, name, len, dev, device_name);
}

// clang-format off
TWINS(cudaDeviceGetPCIBusId, cuDeviceGetPCIBusId, (char *id, int size, int device),
      give_text(__func__, id, size, device, "0000:00:00.0"))
// clang-format on

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    return dev == 0 ? ANSWER(bytes, device_memory_size()) : REFUSE(REFUSE_DEVICE);
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice dev)
{
    int error = get_attribute(__func__, major, cudaDevAttrComputeCapabilityMajor, dev);
    return error ? error : get_attribute(__func__, minor, cudaDevAttrComputeCapabilityMinor, dev);
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    return ANSWER(driverVersion, CUDART_VERSION);
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
    return ANSWER(runtimeVersion, CUDART_VERSION);
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    return ANSWER(driverVersion, CUDART_VERSION);
}

/* ---- Settings ---- */

enum { LARGEST_STACK = 512 << 10 };

static size_t limits[] = {
    [cudaLimitStackSize] = 1024,
    [cudaLimitPrintfFifoSize] = 8 << 20,
    [cudaLimitMallocHeapSize] = 8 << 20,
    [cudaLimitDevRuntimeSyncDepth] = 2,
    [cudaLimitDevRuntimePendingLaunchCount] = 2048,
    [cudaLimitMaxL2FetchGranularity] = 64,
    [cudaLimitPersistingL2CacheSize] = 0,
};
static unsigned device_flags;
static enum cudaFuncCache cache_preference;

static int set_limit(const char *api, unsigned limit, size_t value)
{
    if (limit > cudaLimitPersistingL2CacheSize ||
        (limit == cudaLimitStackSize && value > LARGEST_STACK))
        return REFUSE_AS(api, REFUSE_UNAVAILABLE);
    RequestKind kind = limit == cudaLimitMallocHeapSize ? REQUEST_SET_HEAP_LIMIT
                       : limit == cudaLimitStackSize    ? REQUEST_SET_STACK_LIMIT
                                                        : REQUEST_NOTHING;
    int error = forward(CALL_AS(api, kind, .memory = {.size = value}));
    if (!error)
        limits[limit] = value;
    return error;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    return set_limit(__func__, limit, value);
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    return set_limit(__func__, limit, value);
}

cudaError_t cudaDeviceGetLimit(size_t *pValue, enum cudaLimit limit)
{
    return limit <= cudaLimitPersistingL2CacheSize ? ANSWER(pValue, limits[limit])
                                                   : REFUSE(REFUSE_UNAVAILABLE);
}

CUresult cuCtxGetLimit(size_t *pvalue, CUlimit limit)
{
    return (CUresult)cudaDeviceGetLimit(pvalue, (enum cudaLimit)limit);
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    if (flags > cudaDeviceMask)
        return REFUSE(REFUSE_VALUE);
    device_flags = flags;
    return ACCEPT();
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    return ANSWER(flags, device_flags | cudaDeviceMapHost);
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache cacheConfig)
{
    if (cacheConfig > cudaFuncCachePreferEqual)
        return REFUSE(REFUSE_VALUE);
    cache_preference = cacheConfig;
    return ACCEPT();
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *pCacheConfig)
{
    return ANSWER(pCacheConfig, cache_preference);
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *pConfig)
{
    return ANSWER(pConfig, cudaSharedMemBankSizeFourByte);
}

/* These tune or profile hardware. Not every toolkit declares them all. */
#define HINT(Result, name, parameters) \
    EXPORT Result name parameters;     \
    Result name parameters             \
    {                                  \
        return ACCEPT();               \
    }

// NOLINTBEGIN(readability-redundant-declaration)
HINT(cudaError_t, cudaDeviceSetSharedMemConfig, (enum cudaSharedMemConfig config UNUSED))
HINT(cudaError_t, cudaFuncSetCacheConfig, (const void *f UNUSED, enum cudaFuncCache c UNUSED))
HINT(cudaError_t, cudaFuncSetSharedMemConfig,
     (const void *f UNUSED, enum cudaSharedMemConfig c UNUSED))
HINT(cudaError_t, cudaCtxResetPersistingL2Cache, (void))
HINT(cudaError_t, cudaProfilerStart, (void))
HINT(cudaError_t, cudaProfilerStop, (void))
HINT(CUresult, cuFuncSetCacheConfig, (CUfunction f UNUSED, CUfunc_cache c UNUSED))
HINT(CUresult, cuCtxSetCacheConfig, (CUfunc_cache c UNUSED))
// NOLINTEND(readability-redundant-declaration)
