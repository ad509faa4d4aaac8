/* A GPU's attributes, which the host and kernels can both ask for. */
#ifndef WARPSCHOOL_RUNTIME_ATTRIBUTES_H
#define WARPSCHOOL_RUNTIME_ATTRIBUTES_H

#include "gpu/gpu.h"

#include <driver_types.h>
#include <limits.h>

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

#define AS_ELEMENT(attribute, field, value) [cudaDevAttr##attribute] = (value),

/* Of one below cudaDevAttrMax. Those that are not listed are features that the simulator lacks. */
static inline int gpu_attribute(const Gpu *gpu, unsigned attribute)
{
    enum { VIRTUAL_MEMORY = 102 }; /* only the driver API has a name for it */
    const int values[cudaDevAttrMax] = {[VIRTUAL_MEMORY] = 1,
                                        PROPERTIES(AS_ELEMENT) FORMER_PROPERTIES(AS_ELEMENT)};
    return values[attribute];
}

#endif
