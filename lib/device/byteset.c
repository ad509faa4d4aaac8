/* Sets of bytes, compared 64 at a time. */
#include "device/byteset.h"

#include <glib.h>
#include <string.h>

/* The set's bits for the bytes from 64 * index. */
static uint64_t word_of(const ByteSet *set, size_t index)
{
    size_t first = set->begin / 64, last = (set->end - 1) / 64;
    if (index < first || index > last)
        return 0;
    if (set->bits)
        return set->bits[index - first];
    return UINT64_MAX << (index == first ? set->begin % 64 : 0) &
           UINT64_MAX >> (index == last ? 63 - (set->end - 1) % 64 : 0);
}

ByteSet byteset_take(uint64_t *bits, size_t begin, size_t end)
{
    size_t size = ((end - 1) / 64 - begin / 64 + 1) * sizeof *bits;
    ByteSet set = {begin, end, bits + begin / 64}, whole = {begin, end, NULL};
    set.bits = byteset_includes(&set, &whole) ? NULL : g_memdup2(set.bits, size);
    memset(bits + begin / 64, 0, size);
    return set;
}

ByteSet byteset_of_rows(size_t begin, size_t width, size_t rows, size_t pitch)
{
    ByteSet set = {begin, begin + (rows - 1) * pitch + width, NULL};
    if (rows > 1 && width < pitch) {
        set.bits = g_new0(uint64_t, (set.end - begin) / 64 + 2);
        for (size_t row = 0, at = begin % 64; row < rows; row++, at += pitch)
            bitmap_mark(set.bits, at, at + width);
    }
    return set;
}

size_t byteset_count(const ByteSet *set)
{
    if (!set->bits)
        return set->end - set->begin;
    size_t count = 0;
    for (size_t index = set->begin / 64; index * 64 < set->end; index++)
        count += (size_t)__builtin_popcountll(word_of(set, index));
    return count;
}

size_t byteset_next(const ByteSet *set, size_t at, bool is_in)
{
    while (at < set->end && (bool)(word_of(set, at / 64) >> at % 64 & 1) != is_in)
        at++;
    return at;
}

size_t byteset_first_common(const ByteSet *a, const ByteSet *b)
{
    size_t begin = MAX(a->begin, b->begin), end = MIN(a->end, b->end);
    for (size_t index = begin / 64; begin < end && index * 64 < end; index++) {
        uint64_t common = word_of(a, index) & word_of(b, index);
        if (common)
            return index * 64 + (size_t)__builtin_ctzll(common);
    }
    return NO_BYTE;
}

bool byteset_includes(const ByteSet *set, const ByteSet *part)
{
    if (part->begin < set->begin || part->end > set->end)
        return false;
    for (size_t index = part->begin / 64; set->bits && index * 64 < part->end; index++)
        if (word_of(part, index) & ~word_of(set, index))
            return false;
    return true;
}
