/* Given: the barrier that the copy engine reports to, and the driver's encoder of tensor maps. */
#ifndef TMA_CUH
#define TMA_CUH

#include <cuda.h>
#include <stdint.h>

inline __device__ unsigned shared_address(const void *pointer)
{
    return (unsigned)__cvta_generic_to_shared(pointer);
}

/* The fence lets the copy engine see the new barrier. */
inline __device__ void barrier_init(uint64_t *barrier, int arrivals)
{
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(arrivals)
                 : "memory");
    asm volatile("fence.proxy.async;" ::: "memory");
}

inline __device__ void barrier_arrive(uint64_t *barrier)
{
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(barrier)) : "memory");
}

/* Arrives, and holds the phase open until `bytes` more bytes have been delivered. */
inline __device__ void barrier_expect(uint64_t *barrier, int bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),
                 "r"(bytes)
                 : "memory");
}

/* Waits for the end of a phase. They count from 0, and the barrier knows only odd from even. */
inline __device__ void barrier_wait(uint64_t *barrier, int phase)
{
    int done;
    do {
        asm volatile("{ .reg .pred p;\n"
                     "  mbarrier.try_wait.parity.shared.b64 p, [%1], %2;\n"
                     "  selp.b32 %0, 1, 0, p; }"
                     : "=r"(done)
                     : "r"(shared_address(barrier)), "r"(phase & 1)
                     : "memory");
    } while (!done);
}

/* The encoder belongs to the driver. Asking the runtime for it saves linking with -lcuda. */
inline decltype(&cuTensorMapEncodeTiled) find_encoder(void)
{
    void *function = NULL;
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault);
#else
    cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault);
#endif
    return (decltype(&cuTensorMapEncodeTiled))function;
}

#endif
