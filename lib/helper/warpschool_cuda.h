/* Error checks and a device timer. They are inline so that they call whichever CUDA runtime the
 * program links, static or shared, and libwarpschool itself needs none. */
#ifndef WARPSCHOOL_CUDA_H
#define WARPSCHOOL_CUDA_H

#include "warpschool.h"

#include <cuda_runtime_api.h>

static inline void ws_check_at(cudaError_t error, const char *file, int line, const char *what)
{
    if (error != cudaSuccess)
        ws_fail(file, line, what, cudaGetErrorString(error));
}

/* Ends the program, naming the call and its line, unless the call succeeds. */
#define WS_CHECK(call) ws_check_at((call), __FILE__, __LINE__, #call)

/* Goes after a launch. A bad configuration shows at once, a fault only once the kernel has run,
 * so this waits for the device. */
#define WS_CHECK_LAUNCH()                                                             \
    do {                                                                              \
        ws_check_at(cudaGetLastError(), __FILE__, __LINE__, "kernel launch");         \
        ws_check_at(cudaDeviceSynchronize(), __FILE__, __LINE__, "kernel execution"); \
    } while (0)

/* Times the work put on a stream, on the device's own clock. */
typedef struct {
    cudaStream_t stream;
    cudaEvent_t start, stop;
} WsTimer;

static inline WsTimer ws_timer_start(cudaStream_t stream)
{
    WsTimer timer = {stream, NULL, NULL};
    WS_CHECK(cudaEventCreate(&timer.start));
    WS_CHECK(cudaEventCreate(&timer.stop));
    WS_CHECK(cudaEventRecord(timer.start, stream));
    return timer;
}

/* Waits for the work, releases the timer and returns seconds. */
static inline double ws_timer_stop(WsTimer timer)
{
    float milliseconds = 0;
    WS_CHECK(cudaEventRecord(timer.stop, timer.stream));
    WS_CHECK(cudaEventSynchronize(timer.stop));
    WS_CHECK(cudaEventElapsedTime(&milliseconds, timer.start, timer.stop));
    WS_CHECK(cudaEventDestroy(timer.start));
    WS_CHECK(cudaEventDestroy(timer.stop));
    return milliseconds / 1000.0;
}

#endif
