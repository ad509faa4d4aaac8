/* Memory pools. They keep nothing, and differ only in which GPUs may use their memory. */
#include "runtime/standin.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct CUmemPoolHandle_st {
    struct CUmemPoolHandle_st *next; /* of those that the program has created */
    uint32_t gpu;
    uint64_t serial; /* as Arguments numbers it */

    /* Hints, kept only to be read back. */
    bool forbids_reuse[cudaMemPoolAttrReleaseThreshold];
    uint64_t release_threshold;
} Pool;

static Pool defaults[MAX_GPUS], *created;
static Pool *_Atomic chosen[MAX_GPUS]; /* NULL for the default one */
static atomic_ulong pools_made;

static Pool *default_pool(int gpu)
{
    defaults[gpu].gpu = (uint32_t)gpu;
    return &defaults[gpu];
}

static Pool *current_pool(int gpu)
{
    Pool *pool = chosen[gpu];
    return pool ? pool : default_pool(gpu);
}

/* The link that points at it, or else the last one. Hold the lock. */
static Pool **link_to(const Pool *pool)
{
    Pool **link = &created;
    while (*link && *link != pool)
        link = &(*link)->next;
    return link;
}

static int check_pool(const char *api, const Pool *pool)
{
    standin_lock();
    bool exists = WORD(pool) - WORD(defaults) < sizeof defaults || *link_to(pool);
    standin_unlock();
    return RULES_AS(api, {!exists, REFUSE_POOL});
}

/* ---- A device's pools ---- */

TWINS(cudaDeviceGetDefaultMemPool, cuDeviceGetDefaultMemPool, (CUmemoryPool * pool, int device),
      is_gpu(device) ? ANSWER(pool, default_pool(device)) : REFUSE(REFUSE_DEVICE))

TWINS(cudaDeviceGetMemPool, cuDeviceGetMemPool, (CUmemoryPool * pool, int device),
      is_gpu(device) ? ANSWER(pool, current_pool(device)) : REFUSE(REFUSE_VALUE))

static int choose(const char *api, int device, Pool *pool)
{
    int error = is_gpu(device) ? check_pool(api, pool) : REFUSE_AS(api, REFUSE_VALUE);
    if (!error && !(error = RULES_AS(api, {(int)pool->gpu != device, REFUSE_VALUE})))
        chosen[device] = pool;
    return error;
}

TWINS(cudaDeviceSetMemPool, cuDeviceSetMemPool, (int device, CUmemoryPool pool),
      choose(__func__, device, pool))

static int create(const char *api, Pool **out, const CUmemPoolProps *properties)
{
    if (!out || !properties)
        return REFUSE_AS(api, REFUSE_NULL);
    CUmemLocation where = properties->location;
    if (where.type > CU_MEM_LOCATION_TYPE_DEVICE ||
        properties->allocType > CU_MEM_ALLOCATION_TYPE_PINNED)
        stop_unsupported("a pool of host or managed memory");
    int error = RULES_AS(api, {!where.type || !properties->allocType, REFUSE_POOL_KIND},
                         {!is_gpu(where.id), REFUSE_VALUE});
    if (error)
        return error;
    Pool *pool = *out = checked(malloc(sizeof *pool));
    standin_lock();
    *pool = (Pool){.next = created, .gpu = (uint32_t)where.id, .serial = ++pools_made};
    created = pool;
    standin_unlock();
    return 0;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *memPool, const struct cudaMemPoolProps *poolProps)
{
    return create(__func__, memPool, (const CUmemPoolProps *)poolProps);
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *poolProps)
{
    return create(__func__, pool, poolProps);
}

/* Its allocations live on. */
static int destroy(const char *api, Pool *pool)
{
    int error = check_pool(api, pool);
    if (error || (error = RULES_AS(api, {!pool->serial, REFUSE_DEFAULT_POOL})))
        return error;
    standin_lock();
    *link_to(pool) = pool->next;
    if (chosen[pool->gpu] == pool)
        chosen[pool->gpu] = NULL;
    standin_unlock();
    free(pool);
    return 0;
}

TWINS(cudaMemPoolDestroy, cuMemPoolDestroy, (CUmemoryPool pool), destroy(__func__, pool))

/* ---- Attributes ---- */

static int check_attribute(const char *api, const Pool *pool, unsigned attribute, const void *value)
{
    int error = check_pool(api, pool);
    return error ? error
                 : RULES_AS(api, {!value, REFUSE_NULL},
                            {!attribute || attribute > cudaMemPoolAttrUsedMemHigh, REFUSE_VALUE});
}

static int set_attribute(const char *api, Pool *pool, unsigned attribute, const void *value)
{
    int error = check_attribute(api, pool, attribute, value);
    if (error)
        return error;
    bool is_peak =
        attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh;
    if (attribute < cudaMemPoolAttrReleaseThreshold)
        pool->forbids_reuse[attribute] = !*(const int *)value;
    else if (attribute == cudaMemPoolAttrReleaseThreshold)
        pool->release_threshold = *(const uint64_t *)value;
    else if (!is_peak || *(const uint64_t *)value)
        return REFUSE_AS(api, REFUSE_VALUE);
    return 0;
}

static int get_attribute(const char *api, const Pool *pool, unsigned attribute, void *value)
{
    int error = check_attribute(api, pool, attribute, value);
    if (error)
        return error;
    if (attribute < cudaMemPoolAttrReleaseThreshold)
        *(int *)value = !pool->forbids_reuse[attribute];
    else if (attribute == cudaMemPoolAttrReleaseThreshold)
        *(uint64_t *)value = pool->release_threshold;
    else
        stop_unsupported("a count of the memory in a pool");
    return 0;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
{
    return set_attribute(__func__, memPool, attr, value);
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attr, void *value)
{
    return set_attribute(__func__, pool, attr, value);
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t memPool, enum cudaMemPoolAttr attr, void *value)
{
    return get_attribute(__func__, memPool, attr, value);
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attr, void *value)
{
    return get_attribute(__func__, pool, attr, value);
}

TWINS(cudaMemPoolTrimTo, cuMemPoolTrimTo, (CUmemoryPool pool, size_t bytes_to_keep UNUSED),
      check_pool(__func__, pool))

/* ---- Allocation ---- */

static int allocate(const char *api, void *out, size_t size, const Pool *pool, CUstream stream)
{
    int error = check_pool(api, pool);
    return error ? error
                 : forward_for(out, CALL_AS(api, REQUEST_ALLOCATE,
                                            .memory = {ALLOCATOR_DEVICE, .size = size, IN(stream),
                                                       .names_gpu = true, .gpu = pool->gpu,
                                                       .pool = pool->serial}));
}

/* Only a program that has pools of its own needs to ask whose the stream is. */
static int allocate_in_current(const char *api, void *out, size_t size, CUstream stream)
{
    if (!pools_made)
        return forward_for(out, CALL_AS(api, REQUEST_ALLOCATE,
                                        .memory = {ALLOCATOR_DEVICE, .size = size, IN(stream)}));
    int gpu, error = ask_stream(api, stream, STREAM_GPU, &gpu);
    return error ? error : allocate(api, out, size, current_pool(gpu), stream);
}

cudaError_t cudaMallocAsync(void **devPtr, size_t size, cudaStream_t hStream)
{
    return allocate_in_current(__func__, devPtr, size, hStream);
}

CUresult cuMemAllocAsync(CUdeviceptr *dptr, size_t bytesize, CUstream hStream)
{
    return allocate_in_current(__func__, dptr, bytesize, hStream);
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

/* ---- Other GPUs ---- */

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t memPool, const struct cudaMemAccessDesc *descList,
                                 size_t count)
{
    int error = count && !descList ? REFUSE(REFUSE_NULL) : check_pool(__func__, memPool);
    for (size_t i = 0; i < count && !error; i++) {
        int visitor = descList[i].location.id;
        error = context_check_device(__func__, visitor);
        if (!error)
            error = forward(
                CALL(REQUEST_POOL_ACCESS,
                     .peer = {memPool->gpu, visitor, .pool = memPool->serial,
                              .may_enter = descList[i].flags != cudaMemAccessFlagsProtNone}));
    }
    return error;
}

cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t memPool,
                                 struct cudaMemLocation *location)
{
    int error = location ? context_check_device(__func__, location->id) : REFUSE(REFUSE_NULL);
    if (error || (error = check_pool(__func__, memPool)))
        return error;
    Forwarded *call =
        CALL(REQUEST_POOL_ACCESS,
             .peer = {memPool->gpu, location->id, .only_asks = true, .pool = memPool->serial});
    error = forward(call);
    return error ? error
                 : ANSWER(flags, call->results[0] ? cudaMemAccessFlagsProtReadWrite
                                                  : cudaMemAccessFlagsProtNone);
}
