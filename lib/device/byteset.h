/* Sets of an object's bytes: a whole range, or a bitmap over one. */
#ifndef WARPSCHOOL_DEVICE_BYTESET_H
#define WARPSCHOOL_DEVICE_BYTESET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t begin, end;
    uint64_t *bits; /* NULL for every byte; else owned, and word 0 has the bit of begin */
} ByteSet;

#define NO_BYTE SIZE_MAX

/* Sets the bits of a range, in a bitmap with one for each byte. */
static inline void bitmap_mark(uint64_t *bits, size_t begin, size_t end)
{
    size_t word = begin / 64, last = (end - 1) / 64;
    uint64_t mask = UINT64_MAX << begin % 64;
    for (; word < last; word++, mask = UINT64_MAX)
        bits[word] |= mask;
    bits[last] |= mask & UINT64_MAX >> (63 - (end - 1) % 64);
}

/* Moves a range out of such a bitmap, leaving zeros. */
ByteSet byteset_take(uint64_t *bits, size_t begin, size_t end);
ByteSet byteset_of_rows(size_t begin, size_t width, size_t rows, size_t pitch);

size_t byteset_count(const ByteSet *set);
/* The first byte from `at` on that is in the set, or that is not; its end if there is none. */
size_t byteset_next(const ByteSet *set, size_t at, bool is_in);
size_t byteset_first_common(const ByteSet *a, const ByteSet *b); /* or NO_BYTE */
bool byteset_includes(const ByteSet *set, const ByteSet *part);

#endif
