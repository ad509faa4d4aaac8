/* Each GPU has one memory pool, which keeps nothing. */
#include "runtime/standin.h"

static char pools[MAX_GPUS];

static uint32_t gpu_of(CUmemoryPool pool)
{
    return (uint32_t)((WORD(pool) - WORD(pools)) % MAX_GPUS);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *memPool, int device)
{
    return is_gpu(device) ? ANSWER(memPool, (cudaMemPool_t)&pools[device]) : REFUSE(REFUSE_DEVICE);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *memPool, int device)
{
    return cudaDeviceGetDefaultMemPool(memPool, device);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *memPool, const struct cudaMemPoolProps *poolProps)
{
    if (poolProps && poolProps->location.type != cudaMemLocationTypeDevice)
        stop_unsupported("a pool of host memory");
    return poolProps ? cudaDeviceGetDefaultMemPool(memPool, poolProps->location.id)
                     : (cudaError_t)REFUSE(REFUSE_NULL);
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t memPool UNUSED)
{
    return ACCEPT();
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool UNUSED, enum cudaMemPoolAttr attr UNUSED,
                                    void *value UNUSED)
{
    return ACCEPT();
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool UNUSED, size_t minBytesToKeep UNUSED)
{
    return ACCEPT();
}

static int allocate(const char *api, void *out, size_t size, CUmemoryPool pool, CUstream stream)
{
    return forward_for(out, CALL_AS(api, REQUEST_ALLOCATE,
                                    .memory = {ALLOCATOR_DEVICE, .size = size, IN(stream),
                                               .names_gpu = true, .gpu = gpu_of(pool)}));
}

cudaError_t cudaMallocFromPoolAsync(void **ptr, size_t size, cudaMemPool_t memPool,
                                    cudaStream_t stream)
{
    return allocate(__func__, ptr, size, memPool, stream);
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *dptr, size_t bytesize, CUmemoryPool pool,
                                 CUstream hStream)
{
    return allocate(__func__, dptr, bytesize, pool, hStream);
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t memPool, const struct cudaMemAccessDesc *descList,
                                 size_t count)
{
    int error = RULES({count && !descList, REFUSE_NULL});
    for (size_t i = 0; i < count && !error; i++) {
        int visitor = descList[i].location.id;
        error = context_check_device(__func__, visitor);
        if (!error)
            error = forward(
                CALL(REQUEST_POOL_ACCESS,
                     .peer = {gpu_of(memPool), visitor,
                              .may_enter = descList[i].flags != cudaMemAccessFlagsProtNone}));
    }
    return error;
}

cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t memPool,
                                 struct cudaMemLocation *location)
{
    int error = location ? context_check_device(__func__, location->id) : REFUSE(REFUSE_NULL);
    if (error)
        return error;
    Forwarded *call =
        CALL(REQUEST_POOL_ACCESS, .peer = {gpu_of(memPool), location->id, .only_asks = true});
    error = forward(call);
    return error ? error
                 : ANSWER(flags, call->results[0] ? cudaMemAccessFlagsProtReadWrite
                                                  : cudaMemAccessFlagsProtNone);
}
