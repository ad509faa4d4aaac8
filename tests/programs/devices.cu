// Cases for two devices: see cases.h. No machine with two GPUs has recorded them.
#include "cases.h"
#include "check.h"

#include <chrono>
#include <cuda.h>

#define REQUIRE(condition) CHECK(!(condition))

static int *allocate_on(int device, size_t count = 1)
{
    int *memory;
    CHECK(cudaSetDevice(device));
    CHECK(cudaMalloc(&memory, count * sizeof *memory));
    CHECK(cudaMemset(memory, 0, count * sizeof *memory));
    CHECK(cudaDeviceSynchronize());
    return memory;
}

__global__ void set(int *to, int value)
{
    *to = value;
}

__global__ void trespass(int *to)
{
    *to = 1; // <- invalid-pointer
}

CASE(memory_of_the_other)
{
    int *far = allocate_on(0);
    cudaSetDevice(1);
    trespass<<<1, 1>>>(far);
    REQUIRE(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
    allocate_on(0);
}

__global__ void go_back(int *to)
{
    *to = 1; // <- invalid-pointer
}

CASE(access_goes_one_way)
{
    int *first = allocate_on(0), *second = allocate_on(1);
    CHECK(cudaDeviceEnablePeerAccess(0, 0));
    REQUIRE(cudaDeviceEnablePeerAccess(0, 0) == cudaErrorPeerAccessAlreadyEnabled);
    set<<<1, 1>>>(first, 1);
    CHECK(cudaDeviceDisablePeerAccess(0));
    CHECK(cudaDeviceEnablePeerAccess(0, 0));
    cudaSetDevice(0);
    go_back<<<1, 1>>>(second);
    cudaDeviceSynchronize();
}

__global__ void dive(int *to)
{
    *to = 1; // <- invalid-pointer
}

CASE(pools_have_their_own_access)
{
    int *pooled;
    cudaMemPool_t pool;
    cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
    CHECK(cudaMallocAsync(&pooled, sizeof *pooled, 0));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaDeviceGetDefaultMemPool(&pool, 0));
    CHECK(cudaMemPoolSetAccess(pool, &access, 1));
    cudaSetDevice(1);
    set<<<1, 1>>>(pooled, 1);
    CHECK(cudaDeviceSynchronize());
    access.flags = cudaMemAccessFlagsProtNone;
    CHECK(cudaMemPoolSetAccess(pool, &access, 1));
    CHECK(cudaDeviceEnablePeerAccess(0, 0));
    dive<<<1, 1>>>(pooled);
    cudaDeviceSynchronize();
}

CASE(stream_of_the_other)
{
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    int *own = allocate_on(1);
    set<<<1, 1, 0, stream>>>(own, 1); // <- api-misuse
    REQUIRE(cudaGetLastError() == cudaErrorInvalidResourceHandle);
}

CASE(event_of_the_other)
{
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaSetDevice(1);
    cudaEventRecord(event); // <- api-misuse
}

CASE(time_between_devices)
{
    cudaEvent_t events[2];
    for (int d = 0; d < 2; d++) {
        cudaSetDevice(d);
        cudaEventCreate(&events[d]);
        cudaEventRecord(events[d]);
        cudaEventSynchronize(events[d]);
    }
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, events[0], events[1]); // <- api-misuse
}

CASE(waits_for_the_wrong_device)
{
    int *both;
    cudaMallocManaged(&both, sizeof *both);
    set<<<1, 1>>>(both, 1);
    cudaSetDevice(1);
    cudaDeviceSynchronize();
    printf("%d\n", *both); // <- stream-order
}

CASE(default_streams_are_apart)
{
    int *second = allocate_on(1), *first = allocate_on(0);
    set<<<1, 1>>>(first, 1);
    cudaSetDevice(1);
    cudaMemcpyPeerAsync(second, 1, first, 0, sizeof *first); // <- stream-order
    cudaDeviceSynchronize();
}

CASE(plain_peer_copy_takes_turns)
{
    int *second = allocate_on(1), *first = allocate_on(0), value;
    set<<<1, 1>>>(first, 7);
    cudaSetDevice(1);
    cudaMemcpyPeer(second, 1, first, 0, sizeof *first);
    cudaSetDevice(0);
    set<<<1, 1>>>(first, 8);
    cudaMemcpy(&value, second, sizeof value, cudaMemcpyDefault);
    REQUIRE(value == 7);
}

CASE(devices_swapped_in_a_copy)
{
    int *first = allocate_on(0), *second = allocate_on(1);
    cudaMemcpyPeer(second, 0, first, 1, sizeof *first); // <- warning api-misuse
}

__global__ void count(int *counter)
{
    atomicAdd(counter, 1);
}

CASE(atomics_of_one_device)
{
    int *counter = allocate_on(0);
    count<<<1, 32>>>(counter);
    cudaSetDevice(1);
    cudaDeviceEnablePeerAccess(0, 0);
    count<<<1, 32>>>(counter); // <- stream-order
    cudaDeviceSynchronize();
}

__global__ void rally(volatile int *ball, int side)
{
    for (int stroke = side; stroke < 40; stroke += 2) {
        while (*ball != stroke)
            continue;
        *ball = stroke + 1;
    }
}

CASE(kernels_answer_one_another)
{
    int *ball = allocate_on(0);
    rally<<<1, 1>>>(ball, 1);
    CHECK(cudaSetDevice(1));
    CHECK(cudaDeviceEnablePeerAccess(0, 0));
    rally<<<1, 1>>>(ball, 0);
    CHECK(cudaDeviceSynchronize());
}

CASE(each_has_its_memory_and_its_reset)
{
    size_t before, after, total;
    void *large;
    cudaStream_t stream;
    int *kept = allocate_on(0);
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMemGetInfo(&before, &total));
    cudaSetDevice(1);
    CHECK(cudaMalloc(&large, total / 4 * 3));
    REQUIRE(cudaMalloc(&large, total / 2) == cudaErrorMemoryAllocation);
    cudaSetDevice(0);
    CHECK(cudaMemGetInfo(&after, &total));
    REQUIRE(after == before);
    cudaSetDevice(1);
    CHECK(cudaDeviceReset());
    cudaSetDevice(0);
    set<<<1, 1, 0, stream>>>(kept, 1);
    CHECK(cudaStreamSynchronize(stream));
}

__global__ void nap()
{
    for (int i = 0; i < 2000; i++)
        __nanosleep(1000000);
}

static double seconds_for_naps(int first, int second)
{
    auto start = std::chrono::steady_clock::now();
    for (int device : {first, second}) {
        cudaSetDevice(device);
        nap<<<1, 1>>>();
    }
    for (int device : {first, second}) {
        cudaSetDevice(device);
        cudaDeviceSynchronize();
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

CASE(devices_overlap_in_modelled_time)
{
    REQUIRE(seconds_for_naps(0, 1) < 0.7 * seconds_for_naps(0, 0));
}

CASE(driver_contexts)
{
    CUcontext contexts[2];
    CUdeviceptr memory[2];
    CUdevice device;
    int value, ordinal;
    CHECK(cuInit(0));
    for (int d = 0; d < 2; d++) {
        CHECK(cuDeviceGet(&device, d));
        CHECK(cuDevicePrimaryCtxRetain(&contexts[d], device));
        CHECK(cuCtxSetCurrent(contexts[d]));
        CHECK(cuMemAlloc(&memory[d], sizeof value));
    }
    CHECK(cuCtxGetDevice(&device));
    CHECK(cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, memory[1]));
    CHECK(cuCtxEnablePeerAccess(contexts[0], 0));
    set<<<1, 1>>>((int *)memory[0], 5);
    CHECK(cuMemcpyPeer(memory[1], contexts[1], memory[0], contexts[0], sizeof value));
    CHECK(cuMemcpyDtoH(&value, memory[1], sizeof value));
    REQUIRE(value == 5 && device == 1 && ordinal == 1);
}

static cudaTextureObject_t texture_on(int device)
{
    cudaTextureObject_t texture;
    cudaTextureDesc how = {};
    cudaResourceDesc row = {cudaResourceTypeLinear};
    row.res.linear = {allocate_on(device), cudaCreateChannelDesc<int>(), sizeof(int)};
    CHECK(cudaCreateTextureObject(&texture, &row, &how, NULL));
    return texture;
}

__global__ void fetch(cudaTextureObject_t texture, int *to)
{
    *to = tex1Dfetch<int>(texture, 0); // <- invalid-pointer
}

CASE(texture_of_the_other)
{
    cudaTextureObject_t texture = texture_on(0);
    int *near = allocate_on(1);
    CHECK(cudaDeviceEnablePeerAccess(0, 0));
    fetch<<<1, 1>>>(texture, near);
}

__global__ void look_around(cudaTextureObject_t texture, int *to)
{
    *to = texCubemap<int>(texture, 1, 0, 0); // <- api-misuse
}

CASE(texture_is_no_cubemap)
{
    look_around<<<1, 1>>>(texture_on(0), allocate_on(0));
}

__global__ void swim(int *to)
{
    *to = 1; // <- invalid-pointer
}

CASE(one_pool_is_open_and_one_is_not)
{
    int *shared, *kept;
    cudaMemPool_t open, closed;
    cudaMemPoolProps where = {cudaMemAllocationTypePinned};
    where.location = {cudaMemLocationTypeDevice, 0};
    cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
    CHECK(cudaMemPoolCreate(&open, &where));
    CHECK(cudaMemPoolCreate(&closed, &where));
    CHECK(cudaMemPoolSetAccess(open, &access, 1));
    CHECK(cudaDeviceSetMemPool(0, open));
    CHECK(cudaMallocAsync(&shared, sizeof *shared, 0));
    CHECK(cudaMallocAsync(&kept, sizeof *kept, closed, 0));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaSetDevice(1));
    set<<<1, 1>>>(shared, 1);
    swim<<<1, 1>>>(kept);
}
