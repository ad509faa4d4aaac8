#include "sim/region.h"

#include "sim/pages.h"

#include <glib.h>
#include <string.h>

static size_t bitmap_bytes(size_t size)
{
    return (size / 64 + 1) * sizeof(uint64_t);
}

bool region_init(Region *region, size_t size, void *backing, bool tracked)
{
    *region = (Region){.bytes = backing ? backing : pages_try_new(size),
                       .size = size,
                       .defined_prefix = tracked ? 0 : size,
                       .borrowed = backing != NULL};
    if (region->bytes && tracked)
        region->defined = pages_new(bitmap_bytes(size));
    return region->bytes != NULL;
}

void region_init_sparse(Region *region, size_t size, bool tracked)
{
    *region = (Region){.bytes = pages_new_sparse(size),
                       .size = size,
                       .defined_prefix = tracked ? 0 : size,
                       .defined = tracked ? pages_new_sparse(bitmap_bytes(size)) : NULL};
}

void region_clear(Region *region)
{
    if (!region->borrowed)
        pages_free(region->bytes, region->size);
    pages_free(region->defined, bitmap_bytes(region->size));
    pages_free(region->origins, region->size * sizeof(Origin));
    g_free(region->has_origins);
    *region = (Region){0};
}

/* The bits of one bitmap word that lie in [begin, end). */
static inline uint64_t bits_within(size_t word, size_t begin, size_t end)
{
    uint64_t bits = UINT64_MAX;
    if (word == begin / 64)
        bits <<= begin % 64;
    if (word == end / 64)
        bits &= (UINT64_C(1) << end % 64) - 1;
    return bits;
}

#define FOR_WORDS(word, offset, size) \
    for (size_t word = (offset) / 64; (word)*64 < (offset) + (size); (word)++)

bool region_is_defined(const Region *region, size_t offset, size_t size)
{
    if (offset + size <= region->defined_prefix)
        return true;
    FOR_WORDS (word, offset, size)
        if (~region->defined[word] & bits_within(word, offset, offset + size))
            return false;
    return true;
}

bool region_is_untouched(const Region *region, size_t offset, size_t size)
{
    if (!region->defined || region->origins || region->bitmap_lags)
        return false;
    FOR_WORDS (word, offset, size)
        if (region->defined[word] & bits_within(word, offset, offset + size))
            return false;
    return true;
}

void region_define(Region *region, size_t offset, size_t size, bool concurrent)
{
    if (offset + size <= region->defined_prefix)
        return;
    if (size == region->size && size > PAGES_WORTH_KEEPING) {
        region->defined_prefix = size;
        region->bitmap_lags = true;
        return;
    }
    FOR_WORDS (word, offset, size) {
        uint64_t bits = bits_within(word, offset, offset + size);
        if (bits == UINT64_MAX)
            region->defined[word] = bits;
        else if (concurrent)
            __atomic_fetch_or(&region->defined[word], bits, __ATOMIC_RELAXED);
        else
            region->defined[word] |= bits;
    }
}

static void set_origins(Region *region, size_t begin, size_t end, Origin origin)
{
    if (!region->origins) {
        region->origins = pages_new_sparse(region->size * sizeof(Origin));
        region->has_origins = g_new0(bool, region->size / ORIGIN_STRETCH + 1);
    }
    for (size_t stretch = begin / ORIGIN_STRETCH; stretch * ORIGIN_STRETCH < end; stretch++) {
        size_t from = MAX(begin, stretch * ORIGIN_STRETCH);
        size_t to = MIN(end, (stretch + 1) * ORIGIN_STRETCH);
        if (!origin && !region->has_origins[stretch])
            continue;
        region->has_origins[stretch] = origin || to - from < ORIGIN_STRETCH;
        for (size_t i = from; i < to; i++)
            region->origins[i] = origin;
    }
}

static void clear_bits(uint64_t *bits, size_t begin, size_t end)
{
    size_t first = begin / 64, last = end / 64;
    bits[first] &= ~bits_within(first, begin, end);
    bits[last] &= ~bits_within(last, begin, end);
    if (last > first)
        memset(bits + first + 1, 0, (last - first - 1) * sizeof *bits);
}

void region_undefine(Region *region, size_t offset, size_t size, Origin origin)
{
    if (!region->defined)
        return;
    if (region->bitmap_lags) {
        FOR_WORDS (word, 0, region->size)
            region->defined[word] = bits_within(word, 0, region->size);
        region->bitmap_lags = false;
    }
    clear_bits(region->defined, offset, offset + size);
    region->defined_prefix = MIN(region->defined_prefix, offset);
    if (origin || region->origins)
        set_origins(region, offset, offset + size, origin);
}

void region_extend_prefix(Region *region)
{
    if (region->defined_prefix == region->size)
        return;
    /* The bit after the last byte is never set, so the search ends. */
    size_t word = region->defined_prefix / 64;
    while (region->defined[word] == UINT64_MAX)
        word++;
    region->defined_prefix = word * 64 + (size_t)__builtin_ctzll(~region->defined[word]);
}
