/* A run of bytes that knows which of them are defined, and where each undefined one came from. */
#ifndef WARPSCHOOL_SIM_REGION_H
#define WARPSCHOOL_SIM_REGION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Names the source of an undefined value. Its low bits say what has happened to it since. */
typedef uint16_t Origin;
enum {
    ORIGIN_NONE = 0,
    ORIGIN_COMPUTED = 1,      /* went through arithmetic, so it is more than a copy */
    ORIGIN_MAYBE_PADDING = 2, /* was stored as a part of something larger */
    ORIGIN_STEP = 4,
    ORIGIN_UNSET = 1 * ORIGIN_STEP, /* a register that nothing has set, or read yet */
    ORIGIN_TAG = 2 * ORIGIN_STEP,
    ORIGIN_FIRST_FREE = 3 * ORIGIN_STEP,
};

static inline Origin origin_source(Origin origin)
{
    return origin & (Origin) ~(ORIGIN_STEP - 1);
}

enum { ORIGIN_STRETCH = 2048 };

typedef struct {
    uint8_t *bytes;
    size_t size;
    size_t defined_prefix; /* all before this is defined: what keeps loads quick */
    uint64_t *defined;     /* a bit per byte; NULL if everything always counts as defined */
    Origin *origins;       /* one per byte, made when an undefined value is first stored */
    bool *has_origins; /* with them: whether each stretch of ORIGIN_STRETCH bytes may have any */
    bool borrowed;
    bool bitmap_lags; /* all was defined at once, and the bits have not been set to say so */
} Region;

bool region_init(Region *region, size_t size, void *backing, bool tracked);
void region_init_sparse(Region *region, size_t size, bool tracked); /* for stacks */
void region_clear(Region *region);

bool region_is_defined(const Region *region, size_t offset, size_t size);
bool region_is_untouched(const Region *region, size_t offset, size_t size);

/* An undefined byte's origin; ORIGIN_NONE if nobody wrote it. */
static inline Origin region_origin(const Region *region, size_t offset)
{
    return region->origins ? region->origins[offset] : ORIGIN_NONE;
}

/* concurrent: other threads may be defining neighbouring bytes. */
void region_define(Region *region, size_t offset, size_t size, bool concurrent);
void region_undefine(Region *region, size_t offset, size_t size, Origin origin);
void region_extend_prefix(Region *region);

/* For a naturally aligned access, which lies within one word of the bitmap. */
static inline uint64_t region_bits(size_t offset, uint32_t size)
{
    return ((UINT64_C(1) << size) - 1) << (offset % 64);
}

static inline bool region_byte_is_defined(const Region *region, size_t offset)
{
    return offset < region->defined_prefix || region->defined[offset / 64] & region_bits(offset, 1);
}

#endif
