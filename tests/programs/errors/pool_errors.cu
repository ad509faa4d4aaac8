// The rules of memory pools, and what can be read back of them.
#include "show.h"

#include <stdint.h>

static cudaMemPool_t new_pool()
{
    cudaMemPool_t pool;
    cudaMemPoolProps where = {cudaMemAllocationTypePinned};
    where.location = {cudaMemLocationTypeDevice, 0};
    cudaMemPoolCreate(&pool, &where);
    return pool;
}

static bool is_current(cudaMemPool_t pool)
{
    cudaMemPool_t current;
    cudaDeviceGetMemPool(&current, 0);
    return current == pool;
}

static void print_attributes(cudaMemPool_t pool)
{
    int by_events, by_luck, by_waiting;
    uint64_t threshold;
    cudaMemPoolGetAttribute(pool, cudaMemPoolReuseFollowEventDependencies, &by_events);
    cudaMemPoolGetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &by_luck);
    cudaMemPoolGetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &by_waiting);
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold);
    printf("reuse %d %d %d, threshold %llu\n", by_events, by_luck, by_waiting,
           (unsigned long long)threshold);
}

static void choosing(cudaMemPool_t usual)
{
    cudaMemPool_t own = new_pool();
    printf("pools differ: %d\n", own != usual && own != new_pool());
    SHOW(cudaDeviceSetMemPool(0, own));
    printf("current: own %d, usual %d\n", is_current(own), is_current(usual));
    SHOW(cudaDeviceSetMemPool(0, NULL));
    SHOW(cudaDeviceSetMemPool(99, own));
    SHOW(cudaDeviceGetMemPool(&own, 99));
    SHOW(cudaMemPoolDestroy(own));
    printf("current: usual %d\n", is_current(usual));
    SHOW(cudaMemPoolDestroy(usual));
    SHOW(cudaMemPoolDestroy(NULL));
}

static void creating()
{
    cudaMemPool_t pool;
    cudaMemPoolProps where = {};
    SHOW(cudaMemPoolCreate(&pool, NULL));
    SHOW(cudaMemPoolCreate(&pool, &where));
    where.location = {cudaMemLocationTypeDevice, 0};
    SHOW(cudaMemPoolCreate(&pool, &where));
    where.allocType = cudaMemAllocationTypePinned;
    where.location.id = 99;
    SHOW(cudaMemPoolCreate(&pool, &where));
}

static void attributes(cudaMemPool_t usual)
{
    cudaMemPool_t own = new_pool();
    uint64_t much = UINT64_MAX, none = 0;
    int no = 0;
    SHOW(cudaMemPoolSetAttribute(own, cudaMemPoolAttrReleaseThreshold, &much));
    SHOW(cudaMemPoolSetAttribute(own, cudaMemPoolReuseAllowOpportunistic, &no));
    print_attributes(own);
    print_attributes(usual);
    SHOW(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemCurrent, &none));
    SHOW(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemHigh, &none));
    SHOW(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemHigh, &much));
    SHOW(cudaMemPoolSetAttribute(own, (cudaMemPoolAttr)99, &none));
}

int main()
{
    cudaMemPool_t usual;
    setvbuf(stdout, NULL, _IOLBF, 0);
    cudaDeviceGetDefaultMemPool(&usual, 0);
    choosing(usual);
    creating();
    attributes(usual);
}
