/* Fat binaries: nvcc's container for a program's PTX and machine code. Only the PTX is read. */
#ifndef WARPSCHOOL_PTX_FATBIN_H
#define WARPSCHOOL_PTX_FATBIN_H

#include "ptx/ptx.h"

enum {
    FATBIN_MAGIC = (int)0xba55ed50,
    FATBIN_HEADER_SIZE = 16,
    FATBIN_MAX_PTX_SIZE = 256 * 1024 * 1024, /* of all its PTX together, once decompressed */
};

/* The size of the whole fat binary that starts with these FATBIN_HEADER_SIZE bytes, or 0 if they
 * start none. It reads no further than a byte that differs from the magic number, so a string of
 * PTX may be passed too. Inline, so that its callers need not link this library. */
static inline size_t fatbin_size(const void *header)
{
    const uint8_t *bytes = header;
    for (int i = 0; i < 4; i++)
        if (bytes[i] != (uint8_t)((uint32_t)FATBIN_MAGIC >> (8 * i)))
            return 0;
    uint64_t body_size = 0;
    for (int i = 7; i >= 0; i--)
        body_size = body_size << 8 | bytes[8 + i];
    size_t header_size = bytes[6] | (size_t)bytes[7] << 8;
    if (header_size < FATBIN_HEADER_SIZE || body_size > SIZE_MAX - header_size)
        return 0;
    return header_size + body_size;
}

typedef struct {
    uint32_t target; /* 80 for compute_80 */
    char *text;      /* ends in a NUL, which length does not count */
    size_t length;
} FatbinPtx;

/* Its FatbinPtx entries in order, decompressed; none if it holds only machine code. NULL with a
 * PTX_ERROR if it is damaged. The array owns the entries. */
GPtrArray *fatbin_read_ptx(const void *data, size_t size, GError **error);

/* The entry that a driver would compile for a device: the newest that is not newer than it. Failing
 * that the oldest, since its instructions may all be known. NULL if there are none. */
const FatbinPtx *fatbin_choose_ptx(const GPtrArray *entries, uint32_t device_target);

#endif
