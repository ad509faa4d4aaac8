/* Launches, and questions about kernels. */
#include "runtime/standin.h"

#include <string.h>

static void pack_extra(void **extra, char *packed, size_t *size)
{
    const void *buffer = NULL;
    size_t given = 0;
    for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = extra[1];
        else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
            given = *(size_t *)extra[1];
    }
    *size = !buffer ? 0 : given < MAX_PARAM_BYTES ? given : MAX_PARAM_BYTES;
    if (buffer)
        memcpy(packed, buffer, *size);
}

int launch(const char *api, const LaunchCall *launch)
{
    KernelEntry *kernel;
    int error = find_kernel(api, launch->kernel, &kernel);
    if (error || (error = RULES_AS(api, {launch->arguments && launch->extra, REFUSE_TWO_SOURCES})))
        return error;

    shadows_review(api);
    char packed[MAX_PARAM_BYTES];
    size_t size = 0;
    for (uint32_t i = 0; launch->arguments && i < kernel->parameter_count; i++) {
        Parameter parameter = kernel->parameters[i];
        memset(packed + size, 0, parameter.offset - size);
        memcpy(packed + parameter.offset, launch->arguments[i], parameter.size);
        size = parameter.offset + parameter.size;
    }
    if (launch->extra)
        pack_extra(launch->extra, packed, &size);
    shadows_note_arguments(api, packed, size);

    Forwarded *call =
        CALL_AS(api, REQUEST_LAUNCH,
                .launch = {.kernel = kernel->handle,
                           .shared = (unsigned)launch->shared, /* as the driver takes it */
                           .stream = WORD(launch->stream),
                           .is_cooperative = launch->is_cooperative,
                           .cluster = {launch->cluster.x, launch->cluster.y, launch->cluster.z},
                           .grid = {launch->grid.x, launch->grid.y, launch->grid.z},
                           .block = {launch->block.x, launch->block.y, launch->block.z}});
    call->payload = packed;
    call->payload_size = size;
    call->frames = launch->frames;
    return forward(call);
}

/* ---- kernel<<<...>>>(...) pushes its configuration, then calls a stub that pops it ---- */

EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, void *stream);
EXPORT cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
                                              void **stream);
EXPORT cudaError_t __cudaGetKernel(const void **kernel, const void *function);
EXPORT cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                      size_t shared, cudaStream_t stream);
EXPORT __typeof__(__cudaLaunchKernel) __cudaLaunchKernel_ptsz;

/* The stub has the line of the kernel's definition, so the launch's own is taken at the push. */
typedef struct {
    LaunchCall launch;
    uint32_t frames[MAX_FRAMES];
} Configuration;

enum { MAX_NESTED_LAUNCHES = 8 }; /* an argument's expression may itself launch */
static _Thread_local Configuration pushed[MAX_NESTED_LAUNCHES];
static _Thread_local int pushed_count;
static _Thread_local const Configuration *popped;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, void *stream)
{
    if (pushed_count == MAX_NESTED_LAUNCHES)
        stop_unsupported("launches nested in arguments this deeply");
    Configuration *top = &pushed[pushed_count++];
    top->launch = (LaunchCall){.grid = grid, .block = block, .shared = shared, .stream = stream};
    memset(top->frames, 0, sizeof top->frames);
    top->frames[0] = frame_of_return(__builtin_return_address(0));
    if (!posting_knows_site(top->frames[0]))
        capture_frames(top->frames, 0);
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void **stream)
{
    if (pushed_count == 0)
        return REFUSE(REFUSE_VALUE);
    popped = &pushed[--pushed_count];
    *grid = popped->launch.grid;
    *block = popped->launch.block;
    *shared = popped->launch.shared;
    *stream = popped->launch.stream;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void **kernel, const void *function)
{
    *kernel = function;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared, cudaStream_t stream)
{
    const uint32_t *frames = popped ? popped->frames : NULL;
    popped = NULL;
    return launch(frames ? "<<<>>>" : "cudaLaunchKernel",
                  &(LaunchCall){kernel, grid, block, shared, stream, arguments, .frames = frames});
}

cudaError_t __cudaLaunchKernel_ptsz(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                    size_t shared, cudaStream_t stream)
{
    return __cudaLaunchKernel(kernel, grid, block, arguments, shared,
                              stream ? stream : cudaStreamPerThread);
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream)
{
    return __cudaLaunchKernel(func, gridDim, blockDim, args, sharedMem, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                                        size_t sharedMem, cudaStream_t stream)
{
    return launch(__func__, &(LaunchCall){func, gridDim, blockDim, sharedMem, stream, args,
                                          .is_cooperative = true});
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    dim3 grid = {gridDimX, gridDimY, gridDimZ}, block = {blockDimX, blockDimY, blockDimZ};
    return launch(__func__, &(LaunchCall){f, grid, block, sharedMemBytes, hStream, kernelParams,
                                          .extra = extra});
}

CUresult cuLaunchCooperativeKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                                   unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                   unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                                   void **kernelParams)
{
    dim3 grid = {gridDimX, gridDimY, gridDimZ}, block = {blockDimX, blockDimY, blockDimZ};
    return launch(__func__, &(LaunchCall){f, grid, block, sharedMemBytes, hStream, kernelParams,
                                          .is_cooperative = true});
}

/* ---- Attributes and occupancy ---- */

static int ask(const char *api, RequestKind kind, const void *key, int threads, size_t shared,
               uint64_t info[RESULT_COUNT])
{
    KernelEntry *kernel;
    int error = info ? find_kernel(api, key, &kernel) : REFUSE_AS(api, REFUSE_NULL);
    if (error)
        return error;
    Forwarded *call = CALL_AS(api, kind, .launch = {kernel->handle, shared, .block = {threads}});
    error = forward(call);
    memcpy(info, call->results, sizeof call->results);
    return error;
}

static int get_attributes(const char *api, struct cudaFuncAttributes *attributes, const void *key)
{
    uint64_t info[RESULT_COUNT];
    int error = ask(api, REQUEST_KERNEL_INFO, key, 0, 0, attributes ? info : NULL);
    uint64_t clusters[RESULT_COUNT];
    KernelEntry *kernel;
    if (!error && !(error = find_kernel(api, key, &kernel)) &&
        !(error = ask_about_clusters(api, &(LaunchCall){.kernel = key}, clusters)))
        *attributes = (struct cudaFuncAttributes){
            .clusterDimMustBeSet = clusters[INFO_CLUSTER_X] != 0,
            .requiredClusterWidth = (int)clusters[INFO_CLUSTER_X],
            .requiredClusterHeight = (int)clusters[INFO_CLUSTER_Y],
            .requiredClusterDepth = (int)clusters[INFO_CLUSTER_Z],
            .sharedSizeBytes = info[INFO_SHARED],
            .constSizeBytes = kernel->constant_bytes,
            .maxDynamicSharedSizeBytes = (int)info[INFO_DYNAMIC_LIMIT],
            .numRegs = (int)info[INFO_REGISTERS],
            .maxThreadsPerBlock = (int)info[INFO_THREADS],
            .ptxVersion = (int)info[INFO_TARGET],
            .binaryVersion = (int)device_gpu()->capability,
            .preferredShmemCarveout = kernel->carveout,
        };
    return error;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func)
{
    return get_attributes(__func__, attr, func);
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    struct cudaFuncAttributes all;
    int error = get_attributes(__func__, &all, hfunc);
    if (error)
        return error;
    const int values[CU_FUNC_ATTRIBUTE_MAX] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = all.maxThreadsPerBlock,
        [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int)all.sharedSizeBytes,
        [CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES] = (int)all.constSizeBytes,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = all.numRegs,
        [CU_FUNC_ATTRIBUTE_PTX_VERSION] = all.ptxVersion,
        [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = all.binaryVersion,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = all.maxDynamicSharedSizeBytes,
        [CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = all.preferredShmemCarveout,
    };
    return attrib < CU_FUNC_ATTRIBUTE_MAX ? ANSWER(pi, values[attrib]) : REFUSE(REFUSE_VALUE);
}

/* Every other attribute is a hint. The two APIs number them alike. */
static int set_attribute(const char *api, const void *key, int attribute, int value)
{
    uint64_t info[RESULT_COUNT];
    bool is_size = attribute == cudaFuncAttributeMaxDynamicSharedMemorySize;
    bool is_carveout = attribute == cudaFuncAttributePreferredSharedMemoryCarveout;
    KernelEntry *kernel;
    int error = RULES_AS(api,
                         {attribute < cudaFuncAttributeMaxDynamicSharedMemorySize ||
                              attribute >= cudaFuncAttributeMax,
                          REFUSE_VALUE},
                         {is_carveout && (value < cudaSharedmemCarveoutDefault ||
                                          value > cudaSharedmemCarveoutMaxShared),
                          REFUSE_VALUE});
    if (error || (error = find_kernel(api, key, &kernel)))
        return error;
    if (is_carveout)
        kernel->carveout = value;
    if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed)
        return ask(api, REQUEST_ALLOW_CLUSTERS, key, 0, value != 0, info);
    return ask(api, is_size ? REQUEST_SET_SHARED_SIZE : REQUEST_KERNEL_INFO, key, 0, (size_t)value,
               info);
}

cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute attr, int value)
{
    return set_attribute(__func__, func, attr, value);
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
    return set_attribute(__func__, hfunc, attrib, value);
}

static int prefer_cache(const char *api, const void *key, unsigned preference)
{
    uint64_t info[RESULT_COUNT];
    return preference > cudaFuncCachePreferEqual ? REFUSE_AS(api, REFUSE_VALUE)
                                                 : ask(api, REQUEST_KERNEL_INFO, key, 0, 0, info);
}

cudaError_t cudaFuncSetCacheConfig(const void *func, enum cudaFuncCache cacheConfig)
{
    return prefer_cache(__func__, func, cacheConfig);
}

CUresult cuFuncSetCacheConfig(CUfunction hfunc, CUfunc_cache config)
{
    return prefer_cache(__func__, hfunc, config);
}

static int count_blocks(const char *api, int *blocks, const void *key, int threads, size_t shared)
{
    uint64_t info[RESULT_COUNT];
    if (threads <= 0)
        return REFUSE_AS(api, REFUSE_VALUE);
    int error = ask(api, REQUEST_KERNEL_INFO, key, threads, shared, blocks ? info : NULL);
    if (!error)
        *blocks = (int)info[INFO_BLOCKS];
    return error;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, const void *func,
                                                          int blockSize, size_t dynamicSMemSize)
{
    return count_blocks(__func__, numBlocks, func, blockSize, dynamicSMemSize);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *numBlocks, const void *func,
                                                                   int blockSize,
                                                                   size_t dynamicSMemSize,
                                                                   unsigned flags)
{
    return flags > cudaOccupancyDisableCachingOverride
               ? REFUSE(REFUSE_FLAGS)
               : count_blocks(__func__, numBlocks, func, blockSize, dynamicSMemSize);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize)
{
    return count_blocks(__func__, numBlocks, func, blockSize, dynamicSMemSize);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *dynamicSmemSize, const void *func,
                                                      int numBlocks, int blockSize)
{
    int possible = 0, refusal = count_blocks(__func__, &possible, func, blockSize, 0);
    if (refusal || (refusal = RULES({numBlocks < 1 || numBlocks > possible, REFUSE_VALUE})))
        return refusal;
    size_t most = 0;
    for (size_t step = device_gpu()->shared_per_sm; step > 0; step /= 2) {
        int blocks = 0, error;
        while (!(error = count_blocks(__func__, &blocks, func, blockSize, most + step)) &&
               blocks >= numBlocks)
            most += step;
        if (error)
            return error;
    }
    return ANSWER(dynamicSmemSize, most);
}

/* The largest block size of those that keep the most threads resident. */
CUresult cuOccupancyMaxPotentialBlockSize(int *minGridSize, int *blockSize, CUfunction func,
                                          CUoccupancyB2DSize blockSizeToDynamicSMemSize,
                                          size_t dynamicSMemSize, int blockSizeLimit)
{
    if (!minGridSize || !blockSize)
        return REFUSE(REFUSE_NULL);
    bool is_limited = blockSizeLimit > 0 && blockSizeLimit < GPU_MAX_THREADS_PER_BLOCK;
    *minGridSize = *blockSize = 0;
    for (int size = is_limited ? blockSizeLimit : GPU_MAX_THREADS_PER_BLOCK, most = 0; size > 0;
         size = (size - 1) / 32 * 32) {
        size_t shared =
            blockSizeToDynamicSMemSize ? blockSizeToDynamicSMemSize(size) : dynamicSMemSize;
        int blocks, error = count_blocks(__func__, &blocks, func, size, shared);
        if (error)
            return error;
        if (blocks * size > most) {
            most = blocks * size;
            *blockSize = size;
            *minGridSize = blocks * (int)device_gpu()->multiprocessors;
        }
    }
    return CUDA_SUCCESS;
}
