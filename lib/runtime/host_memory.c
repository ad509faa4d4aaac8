/* How much room there is at an address in ordinary host memory, so that a copy which overruns it
 * has a name. Recent heap blocks are remembered in a small table, where a newer one may take the
 * place of an older; the stack is measured by its frames. */
#include "runtime/standin.h"

#include <pthread.h>
#include <stdlib.h>
#include <unwind.h>

enum { SLOT_BITS = 10, LARGEST_STACK = 1 << 30 };

/* glibc's own names for them. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void __libc_free(void *memory);

typedef struct {
    uintptr_t start;
    size_t size;
} HeapBlock;

static HeapBlock blocks[1 << SLOT_BITS];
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

static HeapBlock *slot_of(const void *memory)
{
    return &blocks[WORD(memory) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS)];
}

static void *remember(void *memory, size_t size)
{
    lock();
    *slot_of(memory) = (HeapBlock){WORD(memory), memory ? size : 0};
    unlock();
    return memory;
}

static void forget(const void *memory)
{
    if (is_cuda_address(memory))
        forward(CALL_AS("free", REQUEST_HOST_FREE, .memory = {.address = WORD(memory)}));
    lock();
    if (slot_of(memory)->start == WORD(memory))
        *slot_of(memory) = (HeapBlock){0};
    unlock();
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

EXPORT void *realloc(void *memory, size_t size)
{
    forget(memory);
    return remember(__libc_realloc(memory, size), size);
}

EXPORT void free(void *memory)
{
    forget(memory);
    __libc_free(memory);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static size_t room_in_heap(uintptr_t address)
{
    size_t room = 0;
    lock();
    for (const HeapBlock *block = blocks; block < blocks + (1 << SLOT_BITS) && !room; block++)
        if (address - block->start < block->size)
            room = block->start + block->size - address;
    unlock();
    return room;
}

typedef struct {
    uintptr_t address;
    size_t room;
} StackSearch;

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *data)
{
    StackSearch *search = data;
    uintptr_t end = _Unwind_GetCFA(frame);
    search->room = end > search->address ? end - search->address : 0;
    return search->room ? _URC_END_OF_STACK : _URC_NO_REASON;
}

size_t host_room(uint64_t address)
{
    StackSearch search = {address, 0};
    if (is_cuda_address(POINTER(address)))
        return 0;
    if (address - WORD(&search) < LARGEST_STACK)
        _Unwind_Backtrace(visit_frame, &search);
    return search.room ? search.room : room_in_heap(address);
}
