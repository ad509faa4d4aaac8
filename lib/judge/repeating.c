#include "judge/repeating.h"

#include <sys/mman.h>
#include <unistd.h>

/* The count of pages is a prime, so that an index which has lost a high bit finds other data. */
enum { LARGEST_PAGE = 64 * 1024, PAGES_IN_PERIOD = 31 };

Repeating repeating_new(size_t size, size_t element_size)
{
    if (!element_size)
        return (Repeating){size, 0, -1};
    size_t period = (size_t)LARGEST_PAGE * PAGES_IN_PERIOD;
    while (period % element_size)
        period += (size_t)LARGEST_PAGE * PAGES_IN_PERIOD;
    Repeating repeating = {size, period, memfd_create("period", MFD_CLOEXEC)};
    if (repeating.file >= 0 && ftruncate(repeating.file, (off_t)period) != 0)
        repeating_clear(&repeating);
    return repeating;
}

void repeating_clear(Repeating *repeating)
{
    if (repeating->period && repeating->file >= 0)
        close(repeating->file);
    repeating->file = -1;
}

/* With room past the end, so that the end of one array belongs to no other. */
static size_t span(const Repeating *repeating)
{
    return repeating->size + repeating->period + LARGEST_PAGE;
}

static uint8_t *map(const Repeating *repeating, int sharing)
{
    const int access = PROT_READ | PROT_WRITE;
    uint8_t *view =
        mmap(NULL, span(repeating), access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (view == MAP_FAILED)
        return NULL;
    /* A few scattered elements are touched, and each would cost a huge page. */
    madvise(view, span(repeating), MADV_NOHUGEPAGE);
    for (size_t at = 0; repeating->period && at < repeating->size; at += repeating->period) {
        if (mmap(view + at, repeating->period, access, sharing | MAP_FIXED | MAP_NORESERVE,
                 repeating->file, 0) == MAP_FAILED) {
            repeating_unmap(repeating, view);
            return NULL;
        }
    }
    return view;
}

uint8_t *repeating_original(const Repeating *repeating)
{
    return map(repeating, MAP_SHARED);
}

uint8_t *repeating_copy(const Repeating *repeating)
{
    return map(repeating, MAP_PRIVATE);
}

void repeating_unmap(const Repeating *repeating, uint8_t *view)
{
    if (view)
        munmap(view, span(repeating));
}
