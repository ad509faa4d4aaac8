// An array that grows in place, memory that moves to another address, and memory with two.
#include "../check.h"

#include <cuda.h>

static CUmemAllocationProp properties;
static size_t granule;

__global__ void number(int *values, size_t step, int first)
{
    values[threadIdx.x * step] = first + threadIdx.x;
}

__global__ void add_up(const int *values, size_t step, int *sum)
{
    atomicAdd(sum, values[threadIdx.x * step]);
}

static CUmemGenericAllocationHandle create()
{
    CUmemGenericAllocationHandle memory;
    CHECK(cuMemCreate(&memory, granule, &properties, 0));
    return memory;
}

static void map(CUdeviceptr at, CUmemGenericAllocationHandle memory,
                CUmemAccess_flags flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
{
    CUmemAccessDesc access = {properties.location, flags};
    CHECK(cuMemMap(at, granule, 0, memory, 0));
    CHECK(cuMemSetAccess(at, granule, &access, 1));
}

// Sixteen values lie in each granule.
static void fill(CUdeviceptr at, int granules, int first)
{
    number<<<1, 16 * granules>>>((int *)at, granule / sizeof(int) / 16, first);
}

static void show(const char *what, CUdeviceptr at, int granules)
{
    int *sum, value;
    CHECK(cudaMalloc(&sum, sizeof *sum));
    CHECK(cudaMemset(sum, 0, sizeof *sum));
    add_up<<<1, 16 * granules>>>((int *)at, granule / sizeof(int) / 16, sum);
    CHECK(cudaMemcpy(&value, sum, sizeof value, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(sum));
    printf("%s: %d\n", what, value);
}

int main()
{
    CHECK(cudaFree(0));
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    CHECK(cuMemGetAllocationGranularity(&granule, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    printf("a granule has %zu bytes\n", granule);

    CUdeviceptr array, moved, ring;
    CUmemGenericAllocationHandle first = create(), second = create();
    CHECK(cuMemAddressReserve(&array, 8 * granule, 0, 0, 0));
    map(array, first);
    fill(array, 1, 0);
    show("one granule", array, 1);
    map(array + granule, second);
    fill(array + granule, 1, 100);
    show("grown in place", array, 2);

    int across[2] = {7, 8};
    CHECK(cuMemcpyHtoD(array + granule - sizeof(int), across, sizeof across));
    show("after a copy across the seam", array, 2);

    CHECK(cuMemUnmap(array, 2 * granule));
    CHECK(cuMemAddressFree(array, 8 * granule));
    CHECK(cuMemAddressReserve(&moved, 2 * granule, 0, 0, 0));
    map(moved, second);
    map(moved + granule, first, CU_MEM_ACCESS_FLAGS_PROT_READ);
    CHECK(cuMemRelease(first));
    show("moved, and swapped", moved, 1);
    show("released, but still mapped", moved + granule, 1);

    CHECK(cuMemAddressReserve(&ring, 2 * granule, 0, 0, 0));
    map(ring, second);
    map(ring + granule, second);
    fill(ring + granule, 1, 1000);
    show("written at one address and read at two", ring, 2);
    show("and at a third", moved, 1);

    CHECK(cuMemUnmap(ring, granule));
    CHECK(cuMemUnmap(ring + granule, granule));
    CHECK(cuMemUnmap(moved, 2 * granule));
    CHECK(cuMemRelease(second));
    CHECK(cuMemAddressFree(ring, 2 * granule));
    CHECK(cuMemAddressFree(moved, 2 * granule));
    return 0;
}
