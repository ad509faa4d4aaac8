#include "sim/pages.h"

#include <glib.h>
#include <string.h>
#include <sys/mman.h>

enum { SMALLEST_MAPPING = 256 * 1024, HUGE_PAGE = 2 * 1024 * 1024, VECTOR_ALIGNMENT = 64 };

/* Memory this large is often touched only here and there, and each touch should then cost little.
 */
enum { SPARSE_BYTES = 512 * 1024 * 1024 };

void *pages_try_new(size_t size)
{
    if (size < SMALLEST_MAPPING)
        return g_aligned_alloc0(1, MAX(size, 1), VECTOR_ALIGNMENT);
    /* Faulting in 4 KiB at a time would take longer than a simple kernel does. */
    int eager = size < HUGE_PAGE ? MAP_POPULATE : 0;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | eager, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, size, size < SPARSE_BYTES ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return pages;
}

void *pages_new(size_t size)
{
    void *pages = pages_try_new(size);
    if (!pages)
        g_error("the simulator could not get %zu bytes of memory", size);
    return pages;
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
