// Prints the code of each of many calls that fail, or that might be thought to.
#include <stdio.h>
#include <stdlib.h>

#define SHOW(...)                                                   \
    do {                                                            \
        cudaError_t status = (__VA_ARGS__);                         \
        printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(status)); \
        cudaGetLastError();                                         \
    } while (0)

__constant__ int table[4];

__global__ void idle()
{
}
__global__ void __launch_bounds__(64) bounded()
{
}

static void copies(char *d, char *d2, char *h, char *pinned)
{
    SHOW(cudaMemcpy(h, d, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, h, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(d, d2, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, d2, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(d, h, 16, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(h, d, 16, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(h, h + 16, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(h, h + 16, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(d, h, 16, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(pinned, d, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, pinned, 16, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(d, h, 16, (cudaMemcpyKind)7));
    SHOW(cudaMemcpy(d, h, 1025, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(h, d + 1000, 100, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(NULL, h, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(NULL, d, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(NULL, NULL, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(d, 8, h, 16, 16, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(d, 8, h, 16, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(h, 0, 16));
    SHOW(cudaMemset(d, 0, 1025));
    SHOW(cudaMemset(pinned, 0, 16));
    SHOW(cudaMemset2D(d, 8, 0, 16, 2));
    SHOW(cudaMemcpyToSymbol(table, h, 20));
    SHOW(cudaMemcpyToSymbol(table, h, 8, 12));
    SHOW(cudaMemcpyToSymbol(table, h, 16, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyFromSymbol(h, table, 16, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToSymbol("table", h, 16));
    SHOW(cudaMemcpyToSymbol(d, h, 16));
}

static void allocations(char *d, char *h, char *pinned)
{
    void *p;
    unsigned flags;
    cudaPointerAttributes attributes;
    SHOW(cudaMalloc(&p, 0));
    SHOW(cudaMallocHost(&p, 0));
    SHOW(cudaMallocManaged(&p, 0));
    SHOW(cudaMallocManaged(&p, 16, 0));
    SHOW(cudaMalloc((void **)NULL, 16));
    SHOW(cudaMalloc(&p, (size_t)1 << 50));
    SHOW(cudaMalloc(&p, (size_t)-16));
    SHOW(cudaFree(NULL));
    SHOW(cudaFree(h));
    SHOW(cudaFree(d + 4));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(d));
    SHOW(cudaFreeHost(h));
    SHOW(cudaHostGetDevicePointer(&p, h, 0));
    SHOW(cudaHostGetFlags(&flags, h));
    SHOW(cudaPointerGetAttributes(&attributes, h));
    SHOW(cudaHostUnregister(h));
    SHOW(cudaHostRegister(h, 4096, 0));
    SHOW(cudaHostRegister(h, 4096, 0));
    SHOW(cudaHostUnregister(h));
    SHOW(cudaFree(d));
    SHOW(cudaMemcpy(h, d, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaFree(d));
}

static void launches()
{
    int value;
    cudaDeviceProp properties;
    SHOW(idle<<<1, 1025>>>(), cudaGetLastError());
    SHOW(idle<<<0, 1>>>(), cudaGetLastError());
    SHOW(idle<<<1, dim3(1, 1, 65)>>>(), cudaGetLastError());
    SHOW(idle<<<dim3(1, 65536), 1>>>(), cudaGetLastError());
    SHOW(idle<<<1, 1, 49153>>>(), cudaGetLastError());
    SHOW(bounded<<<1, 65>>>(), cudaGetLastError());
    SHOW(idle<<<1, 0>>>(), cudaDeviceSynchronize());
    SHOW(cudaMemset(NULL, 0, 4), cudaDeviceSynchronize(), cudaPeekAtLastError());
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    SHOW(cudaLaunchCooperativeKernel((void *)idle, 100000, 256, NULL));
    SHOW(cudaLaunchKernel((void *)launches, 1, 1, NULL));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, idle, 0, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, idle, 2048, 0));
    SHOW(cudaSetDevice(99));
    SHOW(cudaGetDeviceProperties(&properties, 99));
    SHOW(cudaDeviceGetAttribute(&value, (cudaDeviceAttr)9999, 0));
    SHOW(cudaDeviceCanAccessPeer(&value, 0, 0));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceSetLimit((cudaLimit)77, 1));
}

static void streams(char *d, char *h)
{
    float ms;
    void *p;
    cudaStream_t s, other;
    cudaEvent_t timed, untimed, unrecorded;
    cudaGraph_t graph;
    SHOW(cudaStreamCreateWithFlags(&s, 8));
    cudaStreamCreate(&s);
    cudaStreamCreate(&other);
    cudaEventCreate(&timed);
    cudaEventCreate(&unrecorded);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    cudaEventRecord(timed);
    cudaEventRecord(untimed);
    cudaDeviceSynchronize();
    SHOW(cudaEventElapsedTime(&ms, timed, untimed));
    SHOW(cudaEventElapsedTime(&ms, timed, unrecorded));
    SHOW(cudaEventQuery(unrecorded));
    SHOW(cudaStreamWaitEvent(s, unrecorded));
    SHOW(cudaEventRecord(NULL));
    SHOW(cudaStreamDestroy(NULL));
    SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamEndCapture(s, &graph));

    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    SHOW(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
    SHOW(cudaMalloc(&p, 16));
    SHOW(cudaMemsetAsync(d, 0, 16, s));
    SHOW(cudaStreamEndCapture(s, &graph));

    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    SHOW(cudaStreamSynchronize(s));
    cudaStreamEndCapture(s, &graph);

    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    SHOW(cudaMemcpy(d, h, 16, cudaMemcpyHostToDevice));
    cudaStreamEndCapture(s, &graph);

    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    cudaEventRecord(timed, s);
    cudaStreamWaitEvent(other, timed);
    idle<<<1, 1, 0, other>>>();
    SHOW(cudaStreamEndCapture(s, &graph));
}

static void arguments(char *d, char *h)
{
    char *p;
    size_t pitch;
    cudaStream_t s;
    cudaEvent_t event;
    cudaPitchedPtr box;
    cudaStreamCreate(&s);
    SHOW(cudaHostAlloc(&p, 16, 0x100));
    SHOW(cudaHostRegister(h, 4096, 0x100));
    SHOW(cudaHostRegister(h, 0, 0));
    SHOW(cudaMallocPitch(&p, &pitch, 0, 4));
    SHOW(cudaMalloc3D(&box, make_cudaExtent(16, 0, 4)));
    SHOW(cudaMallocAsync(&p, 0, s));
    SHOW(cudaFreeAsync(NULL, s));
    SHOW(cudaFreeAsync(h, s));
    SHOW(cudaFreeHost(NULL));
    SHOW(cudaMemset(NULL, 0, 0));
    SHOW(cudaMemcpyPeer(d, 0, d + 16, 0, 16));
    SHOW(cudaMemcpy2D(d, 512, h, 16, 16, 3, cudaMemcpyHostToDevice));
    SHOW(cudaStreamAttachMemAsync(s, d));
    SHOW(cudaGetSymbolSize(&pitch, idle));
    SHOW(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
    SHOW(cudaEventCreateWithFlags(&event, 0x100));
    SHOW(cudaEventDestroy(NULL));
    SHOW(cudaStreamDestroy(cudaStreamPerThread));
    SHOW(cudaStreamBeginCapture(s, (cudaStreamCaptureMode)9));
    SHOW(cudaLaunchHostFunc(s, NULL, NULL));
    SHOW(cudaGraphLaunch(NULL, s));
    SHOW(cudaSetDevice(-1));
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    SHOW(cudaSetDeviceFlags(0x1000));
    SHOW(cudaDeviceSetCacheConfig((cudaFuncCache)9));
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 30));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    SHOW(cudaFuncSetAttribute(idle, (cudaFuncAttribute)0, 1));
}

int main()
{
    char *d, *d2, *pinned, *h = (char *)calloc(4096, 1);
    setvbuf(stdout, NULL, _IOLBF, 0);
    cudaMalloc(&d, 1024);
    cudaMalloc(&d2, 1024);
    cudaMallocHost(&pinned, 1024);
    copies(d, d2, h, pinned);
    launches();
    streams(d, h);
    allocations(d2, h, pinned);
    arguments(d, h);
    return 0;
}
