// with: -rdc=true
// Calls that a kernel makes: their answers, and the codes of those that fail.
#include <stdio.h>

#define SHOW(...) ((__VA_ARGS__), show(#__VA_ARGS__))

static __device__ void show(const char *what)
{
    printf("%s: %s\n", what, cudaGetErrorName(cudaGetLastError()));
}

__global__ void nothing()
{
}

__global__ void __launch_bounds__(64) narrow()
{
}

__global__ void roomy()
{
}

__global__ void launches()
{
    SHOW(nothing<<<1, 1024>>>());
    SHOW(nothing<<<0, 1>>>());
    SHOW(nothing<<<1, 0>>>());
    SHOW(nothing<<<1, 1025>>>());
    SHOW(nothing<<<dim3(1, 65536), 1>>>());
    SHOW(nothing<<<1, dim3(1, 1, 65)>>>());
    SHOW(nothing<<<1, 1, 48 << 10>>>());
    SHOW(nothing<<<1, 1, 64 << 10>>>());
    SHOW(roomy<<<1, 1, 64 << 10>>>());
    SHOW(narrow<<<1, 128>>>());
    SHOW(nothing<<<1, 1, 0, cudaStreamPerThread>>>());
}

__global__ void streams()
{
    cudaStream_t stream;
    cudaEvent_t event;
    SHOW(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    SHOW(cudaStreamCreateWithFlags(&stream, 7));
    SHOW(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    SHOW(cudaEventCreateWithFlags(&event, cudaEventDefault));
    SHOW(cudaEventCreateWithFlags(&event, cudaEventDisableTiming | cudaEventBlockingSync));
    SHOW(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    SHOW(cudaStreamWaitEvent(stream, event, 0));
    SHOW(cudaEventRecord(event, 0));
    SHOW(cudaEventRecord(event, cudaStreamTailLaunch));
    SHOW(cudaEventRecord(event, cudaStreamFireAndForget));
    SHOW(cudaStreamWaitEvent(cudaStreamTailLaunch, event, 0));
    SHOW(cudaStreamWaitEvent(cudaStreamFireAndForget, event, 0));
    SHOW(cudaEventDestroy(event));
    SHOW(cudaStreamDestroy(stream));
}

__global__ void transfers(char *memory)
{
    void *block;
    SHOW(cudaMemcpyAsync(memory, memory + 64, 8, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyAsync(memory, memory + 64, 8, cudaMemcpyDefault));
    SHOW(cudaMemcpyAsync(memory, memory + 64, 0, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy2DAsync(memory, 4, memory + 64, 8, 8, 2, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemsetAsync(memory, 0, 0));
    SHOW(cudaMemsetAsync(memory, 0, 8, cudaStreamTailLaunch));
    SHOW(cudaMemsetAsync(memory + 128, 0, 8, cudaStreamFireAndForget));
    SHOW(cudaMalloc(&block, 1 << 30));
    SHOW(cudaFree(nullptr));
}

__global__ void questions()
{
    int value = -1;
    size_t limit = 0;
    cudaFuncAttributes attributes;
    SHOW(cudaGetDevice(&value));
    printf("%d\n", value);
    SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrMaxThreadsPerMultiProcessor, 0));
    printf("%d\n", value);
    SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
    SHOW(cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount));
    printf("%d\n", int(limit));
    SHOW(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    printf("%d\n", int(limit));
    SHOW(cudaFuncGetAttributes(&attributes, (const void *)narrow));
    printf("%d\n", attributes.maxThreadsPerBlock);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, (const void *)nothing, 256, 0));
    printf("%d\n", value);
}

// Each thread has a last error of its own, which a success leaves alone.
__global__ void last_errors()
{
    nothing<<<threadIdx.x, 1>>>();
    nothing<<<1, 1>>>();
    cudaError_t peeked = cudaPeekAtLastError(), taken = cudaGetLastError();
    for (int turn = 0; turn < 2; turn++, __syncthreads())
        if (threadIdx.x == turn)
            printf("%d %d %d: %s\n", peeked, taken, cudaGetLastError(), cudaGetErrorString(taken));
}

// None of these can start before their parent ends.
__global__ void too_many_tails()
{
    cudaError_t error = cudaSuccess;
    int launched = 0;
    for (; launched < 3000 && !error; launched++) {
        nothing<<<1, 1, 0, cudaStreamTailLaunch>>>();
        error = cudaGetLastError();
    }
    printf("%s, after about %d\n", cudaGetErrorName(error), (launched + 50) / 100 * 100);
}

static void finish()
{
    printf("the host: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

int main()
{
    char *memory;
    cudaMalloc(&memory, 256);
    cudaMemset(memory, 0, 256);
    cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10);
    launches<<<1, 1>>>(), finish();
    streams<<<1, 1>>>(), finish();
    transfers<<<1, 1>>>(memory), finish();
    questions<<<1, 1>>>(), finish();
    last_errors<<<1, 2>>>(), finish();
    too_many_tails<<<1, 1>>>(), finish();
    cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4096);
    too_many_tails<<<1, 1>>>(), finish();
}
