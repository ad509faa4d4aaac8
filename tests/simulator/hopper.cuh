// Hopper's instructions, as the tests use them.
#include <cuda.h>
#include <stdint.h>

inline __device__ unsigned shared_address(const void *pointer)
{
    return (unsigned)__cvta_generic_to_shared(pointer);
}

inline __device__ unsigned remote(const void *pointer, unsigned rank)
{
    unsigned address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;"
        : "=r"(address)
        : "r"(shared_address(pointer)), "r"(rank));
    return address;
}

inline __device__ void fence_proxy(void)
{
    asm volatile("fence.proxy.async;" ::: "memory");
}

inline __device__ void barrier_init(uint64_t *barrier, int arrivals)
{
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(arrivals)
                 : "memory");
    fence_proxy();
}

inline __device__ void barrier_arrive(uint64_t *barrier)
{
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(barrier)) : "memory");
}

// These are macros, so that a finding names the line that uses them.
#define barrier_expect(barrier, bytes)                                                      \
    asm volatile(                                                                           \
        "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(barrier)), \
        "r"((int)(bytes))                                                                   \
        : "memory")

#define barrier_wait(barrier, phase)                                                       \
    asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;" \
                 "@!p bra again; }" ::"r"(shared_address(barrier)),                        \
                 "r"((phase) % 2)                                                          \
                 : "memory")

#define load_bytes(to, from, bytes, barrier)                                         \
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes" \
                 " [%0], [%1], %2, [%3];" ::"r"(shared_address(to)),                 \
                 "l"(from), "r"((int)(bytes)), "r"(shared_address(barrier))          \
                 : "memory")

#define store_bytes(to, from, bytes)                                                      \
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to), \
                 "r"(shared_address(from)), "r"((int)(bytes))                             \
                 : "memory")

#define load_box(to, map, x, y, barrier)                                                       \
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes" \
                 " [%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(to)),                     \
                 "l"(map), "r"(x), "r"(y), "r"(shared_address(barrier))                        \
                 : "memory")

inline __device__ void commit_bulk(void)
{
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

inline __device__ void wait_for_bulk(void)
{
    asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}
