/* What lies at an address in ordinary host memory, so that a copy which overruns it, or uses it
 * after free, has a name. Recent heap blocks are remembered in a small table, where a newer one may
 * take the place of an older. Freed ones are kept from malloc for a while. */
#include "runtime/standin.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <unwind.h>

enum {
    SLOT_BITS = 9,
    SLOTS =
        2 << SLOT_BITS, /* half are for large blocks, so that small ones cannot drive them out */
    LARGE = 1024,
    KEPT_BLOCKS = 64,
    LARGEST_KEPT = 4 << 20, /* larger ones go back to the system, and then a use is a fault */
    SMALLEST_KEPT = 4,
    LARGEST_STACK = 1 << 30,
};

/* glibc's own names for them. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *memory);

typedef struct {
    uintptr_t start;
    size_t size;
    uint32_t freed_by; /* a frame, or 0 */
} HeapBlock;

static HeapBlock live[SLOTS], freed[2][KEPT_BLOCKS];
static size_t freed_count[2];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

__attribute__((constructor)) static void survive_forks(void)
{
    pthread_atfork(lock, unlock, unlock);
}

static HeapBlock *slot_of(const void *memory, bool is_large)
{
    return &live[2 * (WORD(memory) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS)) + is_large];
}

static void *remember(void *memory, size_t size)
{
    lock();
    *slot_of(memory, size >= LARGE) = (HeapBlock){WORD(memory), memory ? size : 0, 0};
    unlock();
    return memory;
}

/* Returns its size, or 0 if it was not remembered. */
static size_t forget(void *memory)
{
    if (is_cuda_address(memory))
        forward(CALL_AS("free", REQUEST_HOST_FREE, .memory = {.address = WORD(memory)}));
    watch_cut_wires(WORD(memory), malloc_usable_size(memory));
    size_t size = 0;
    lock();
    for (int is_large = 0; is_large < 2; is_large++) {
        HeapBlock *block = slot_of(memory, is_large);
        if (block->start == WORD(memory)) {
            size = block->size;
            *block = (HeapBlock){0};
        }
    }
    unlock();
    return size;
}

static HeapBlock *find(HeapBlock *blocks, size_t count, uintptr_t address)
{
    for (size_t i = 0; i < count; i++)
        if (address - blocks[i].start < blocks[i].size)
            return &blocks[i];
    return NULL;
}

static HeapBlock *find_freed(uintptr_t address)
{
    HeapBlock *small = find(freed[0], KEPT_BLOCKS, address);
    return small ? small : find(freed[1], KEPT_BLOCKS, address);
}

/* Returns the block to free in its place. One that is freed twice reaches malloc's own check. */
static void *keep(void *memory, size_t size, uint32_t frame)
{
    bool is_large = size >= LARGE;
    void *released = memory;
    lock();
    HeapBlock *earlier = size ? NULL : find_freed(WORD(memory));
    if (earlier) {
        *earlier = (HeapBlock){0};
    } else if (size >= SMALLEST_KEPT && size <= LARGEST_KEPT) {
        HeapBlock *oldest = &freed[is_large][freed_count[is_large]++ % KEPT_BLOCKS];
        released = POINTER(oldest->start);
        *oldest = (HeapBlock){WORD(memory), size, frame};
    }
    unlock();
    if (earlier)
        __libc_free(memory);
    return released;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EXPORT void *malloc(size_t size)
{
    return remember(__libc_malloc(size), size);
}

EXPORT void *calloc(size_t count, size_t size)
{
    return remember(__libc_calloc(count, size), count * size);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    return remember(__libc_memalign(alignment, size), size);
}

EXPORT int posix_memalign(void **out, size_t alignment, size_t size)
{
    if (alignment < sizeof *out || alignment & (alignment - 1))
        return EINVAL;
    void *memory = aligned_alloc(alignment, size);
    if (memory)
        *out = memory;
    return memory ? 0 : ENOMEM;
}

/* glibc compares a block's old contents with marks of its own, which is no use of them. */
EXPORT void *realloc(void *memory, size_t size)
{
    watch_is_blind++;
    forget(memory);
    void *moved = remember(__libc_realloc(memory, size), size);
    watch_is_blind--;
    return moved;
}

EXPORT void free(void *memory)
{
    if (!memory)
        return;
    watch_is_blind++;
    __libc_free(keep(memory, forget(memory), frame_of_return(__builtin_return_address(0))));
    watch_is_blind--;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

HostBuffer host_buffer_in_heap(uint64_t address)
{
    lock();
    const HeapBlock *block = find(live, SLOTS, address), *gone = block ? NULL : find_freed(address);
    HostBuffer buffer = block  ? (HostBuffer){HOST_HEAP, 0, block->start + block->size - address}
                        : gone ? (HostBuffer){HOST_FREED, gone->freed_by, 0}
                               : (HostBuffer){HOST_UNKNOWN, 0, 0};
    unlock();
    return buffer;
}

typedef struct {
    uintptr_t address;
    HostBuffer found;
} StackSearch;

/* Each frame that is visited gives the end of the one before, which it called. */
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *data)
{
    StackSearch *search = data;
    uintptr_t end = _Unwind_GetCFA(frame);
    if (end > search->address) {
        search->found = (HostBuffer){HOST_STACK, search->found.frame, end - search->address};
        return _URC_END_OF_STACK;
    }
    search->found.frame = frame_of_return(POINTER(_Unwind_GetIP(frame)));
    return _URC_NO_REASON;
}

HostBuffer host_buffer_at(uint64_t address)
{
    StackSearch search = {address, {HOST_UNKNOWN, 0, 0}};
    if (is_cuda_address(POINTER(address)))
        return search.found;
    if (frame_at(address))
        return (HostBuffer){HOST_STATIC, frame_at(address), 0};
    if (address - WORD(&search) < LARGEST_STACK)
        _Unwind_Backtrace(visit_frame, &search);
    return search.found.kind == HOST_STACK ? search.found : host_buffer_in_heap(address);
}

bool host_owns_pages(uint64_t address)
{
    return is_cuda_address(POINTER(address)) || frame_at(address) ||
           host_buffer_in_heap(address).kind == HOST_HEAP;
}
