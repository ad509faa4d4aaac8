#include "sim/pages.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

enum { SMALLEST_MAPPING = 256 * 1024, HUGE_PAGE = 2 * 1024 * 1024, VECTOR_ALIGNMENT = 64 };

/* Memory this large is often touched only here and there, and each touch should then cost little.
 */
enum { SPARSE_BYTES = 512 * 1024 * 1024 };

static void *map_pages(size_t size, bool is_sparse)
{
    if (size < SMALLEST_MAPPING)
        return g_aligned_alloc0(1, MAX(size, 1), VECTOR_ALIGNMENT);
    /* Faulting in 4 KiB at a time would take longer than a simple kernel does. */
    int eager = size < HUGE_PAGE && !is_sparse ? MAP_POPULATE : 0;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | eager, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, size, is_sparse ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
    return pages;
}

void *pages_try_new(size_t size)
{
    return map_pages(size, size >= SPARSE_BYTES);
}

static void *or_give_up(void *pages, size_t size)
{
    if (!pages)
        g_error("the simulator could not get %zu bytes of memory", size);
    return pages;
}

void *pages_new(size_t size)
{
    return or_give_up(pages_try_new(size), size);
}

void *pages_new_sparse(size_t size)
{
    return or_give_up(map_pages(size, true), size);
}

void pages_zero(void *pages, size_t size)
{
    if (size <= PAGES_WORTH_KEEPING)
        memset(pages, 0, size);
    else
        madvise(pages, size, MADV_DONTNEED);
}

void pages_free(void *pages, size_t size)
{
    if (size < SMALLEST_MAPPING)
        g_aligned_free(pages);
    else if (pages)
        munmap(pages, size);
}
