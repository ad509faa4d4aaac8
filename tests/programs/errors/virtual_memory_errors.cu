// The rules of reserving addresses, and of creating and mapping memory.
#include <cuda.h>
#include <stdio.h>

static void show(const char *what, int status)
{
    printf("%s: %d\n", what, status);
    cudaGetLastError();
}
#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))

int main()
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    cudaFree(0);
    const size_t G = 2 << 20;
    CUmemAllocationProp good = {}, blank = {}, absent, found;
    good.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    good.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    absent = good;
    absent.location.id = 99;
    CUmemGenericAllocationHandle one, two, other;
    CUdeviceptr at, spare, base;
    size_t size;
    int value = 0;
    cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 0);
    cuMemGetAllocationGranularity(&size, &good, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
    printf("supported %d, recommended granularity %zu\n", value, size);

    SHOW(cuMemCreate(&other, 1000, &good, 0));
    SHOW(cuMemCreate(&other, 0, &good, 0));
    SHOW(cuMemCreate(&other, G, &blank, 0));
    SHOW(cuMemCreate(&other, G, &absent, 0));
    SHOW(cuMemCreate(&other, G, &good, 1));
    SHOW(cuMemCreate(&other, G << 20, &good, 0));
    SHOW(cuMemCreate(&one, G, &good, 0));
    SHOW(cuMemCreate(&two, 2 * G, &good, 0));
    SHOW(cuMemAddressReserve(&spare, 1000, 0, 0, 0));
    SHOW(cuMemAddressReserve(&spare, 4096, 0, 0, 0));
    SHOW(cuMemAddressReserve(&spare, 0, 0, 0, 0));
    SHOW(cuMemAddressReserve(&spare, G, 3, 0, 0));
    SHOW(cuMemAddressReserve(&spare, G, 0, 0, 1));
    SHOW(cuMemAddressReserve(&spare, G, 1 << 30, 0, 0));
    printf("aligned: %d\n", spare % (1 << 30) == 0);
    SHOW(cuMemAddressReserve(&at, 4 * G, 0, 0, 0));

    SHOW(cuMemMap(at + 4096, G, 0, one, 0));
    SHOW(cuMemMap(at, 4096, 0, one, 0));
    SHOW(cuMemMap(at, 2 * G, 0, one, 0));
    SHOW(cuMemMap(at, G, 0, one, 1));
    SHOW(cuMemMap(at, G, 0, 0, 0));
    SHOW(cuMemMap(spare, G, G, two, 0));
    SHOW(cuMemMap(at + 3 * G, G, 0, two, 0));
    SHOW(cuMemMap(at, 2 * G, 0, two, 0));
    SHOW(cuMemMap(at + G, G, 0, one, 0));

    CUmemAccessDesc write = {good.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemAccessDesc nobody = {absent.location, CU_MEM_ACCESS_FLAGS_PROT_READ};
    unsigned long long flags = 9;
    SHOW(cuMemGetAddressRange(&base, &size, at));
    SHOW(cuMemGetAccess(&flags, &good.location, at));
    printf("access at first: %llu\n", flags);
    SHOW(cuMemcpyHtoD(at, &value, sizeof value));
    SHOW(cuMemsetD8(at, 0, 4));
    SHOW(cuMemSetAccess(at, 3 * G, &write, 1));
    SHOW(cuMemSetAccess(at, G, &write, 1));
    SHOW(cuMemSetAccess(at, 2 * G, &write, 0));
    SHOW(cuMemSetAccess(at, 2 * G, &nobody, 1));
    SHOW(cuMemSetAccess(at, 2 * G, &write, 1));
    SHOW(cuMemGetAccess(&flags, &good.location, at + G));
    printf("access now: %llu\n", flags);
    SHOW(cuMemGetAccess(&flags, &good.location, at + 2 * G));
    SHOW(cuMemcpyHtoD(at, &value, sizeof value));
    SHOW(cuMemcpyHtoD(at + 2 * G, &value, sizeof value));
    SHOW(cuMemcpyHtoD(at + 2 * G - 2, &value, sizeof value));
    SHOW(cuMemGetAddressRange(&base, &size, at + G));
    printf("the range starts there: %d, and has %zu granules\n", base == at, size / G);
    cudaPointerAttributes kind;
    for (int i = 0; i <= 2; i += 2) {
        SHOW(cudaPointerGetAttributes(&kind, (void *)(at + i * G)));
        printf("type %d, device %d\n", kind.type, kind.device);
    }
    SHOW(cuMemRetainAllocationHandle(&other, (void *)(at + 100)));
    printf("the same handle: %d\n", other == two);
    SHOW(cuMemGetAllocationPropertiesFromHandle(&found, other));
    printf("type %d, location %d %d\n", found.type, found.location.type, found.location.id);
    SHOW(cuMemRelease(other));
    SHOW(cuMemRetainAllocationHandle(&other, (void *)(at + 2 * G)));

    cuCtxSynchronize();
    SHOW(cuMemUnmap(at, G));
    SHOW(cuMemUnmap(at + 2 * G, G));
    SHOW(cuMemAddressFree(at, G));
    SHOW(cuMemAddressFree(at, 4 * G));
    SHOW(cuMemUnmap(at, 4 * G));
    SHOW(cuMemUnmap(at, 2 * G));
    SHOW(cuMemAddressFree(at, 4 * G));
    SHOW(cuMemRelease(0));
    return 0;
}
