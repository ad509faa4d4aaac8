/* A fat binary is a header and a run of entries, each a header and a payload. NVIDIA does not
 * document the layout; the fields here are those that nvcc 12 and 13 are seen to write. */
#include "ptx/fatbin.h"

#include <lz4.h>
#include <string.h>
#include <zstd.h>

enum { KIND_PTX = 1, FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000 };

/* Little-endian, like every host that CUDA runs on. */
typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t payload_size; /* with its padding */
    uint32_t compressed_size, options_at;
    uint32_t code_version, target;
    uint32_t name_at, name_size;
    uint64_t flags, reserved, uncompressed_size;
} EntryHeader;

static void free_entry(gpointer data)
{
    FatbinPtx *entry = data;
    g_free(entry->text);
    g_free(entry);
}

static bool is_compressed(const EntryHeader *header)
{
    return header->flags & (FLAG_LZ4 | FLAG_ZSTD);
}

static bool unpack(const EntryHeader *header, const char *payload, char *text, size_t size)
{
    if (!is_compressed(header)) {
        memcpy(text, payload, size);
        return true;
    }
    if (header->compressed_size > MIN(header->payload_size, INT32_MAX))
        return false;
    if (header->flags & FLAG_ZSTD)
        return ZSTD_decompress(text, size, payload, header->compressed_size) == size;
    return LZ4_decompress_safe(payload, text, (int)header->compressed_size, (int)size) == (int)size;
}

/* Returns what is wrong, or NULL. */
static const char *add_ptx(GPtrArray *entries, const EntryHeader *header, const char *payload,
                           size_t *room)
{
    size_t size = is_compressed(header) ? header->uncompressed_size : header->payload_size;
    if (size > *room)
        return "holds more than 256 MiB of PTX";
    *room -= size;

    FatbinPtx *entry = g_new(FatbinPtx, 1);
    *entry = (FatbinPtx){.target = header->target, .text = g_malloc0(size + 1)};
    g_ptr_array_add(entries, entry);
    if (!unpack(header, payload, entry->text, size))
        return "has PTX that does not decompress";
    entry->length = strlen(entry->text);
    return NULL;
}

static const char *add_entries(GPtrArray *entries, const char *bytes, size_t size)
{
    size_t end = size < FATBIN_HEADER_SIZE ? 0 : fatbin_size(bytes);
    if (end == 0)
        return "has no valid header";
    if (end > size)
        return "is cut short";

    uint16_t first = 0;
    memcpy(&first, bytes + 6, sizeof first);
    size_t room = FATBIN_MAX_PTX_SIZE;
    for (size_t at = first; at < end;) {
        EntryHeader header;
        if (end - at < sizeof header)
            return "ends inside an entry's header";
        memcpy(&header, bytes + at, sizeof header);
        if (header.header_size < sizeof header || header.header_size > end - at ||
            header.payload_size > end - at - header.header_size)
            return "has an entry that does not fit in it";
        at += header.header_size;
        const char *fault =
            header.kind == KIND_PTX ? add_ptx(entries, &header, bytes + at, &room) : NULL;
        if (fault)
            return fault;
        at += header.payload_size;
    }
    return NULL;
}

GPtrArray *fatbin_read_ptx(const void *data, size_t size, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(free_entry);
    const char *fault = add_entries(entries, data, size);
    if (fault) {
        g_set_error(error, PTX_ERROR, 0, "the fat binary %s", fault);
        return NULL;
    }
    return g_steal_pointer(&entries);
}

static bool suits_better(uint32_t target, uint32_t rival, uint32_t device_target)
{
    if (target <= device_target && rival <= device_target)
        return target > rival;
    return target < rival;
}

const FatbinPtx *fatbin_choose_ptx(const GPtrArray *entries, uint32_t device_target)
{
    const FatbinPtx *best = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const FatbinPtx *entry = entries->pdata[i];
        /* -arch=sm_90a gives plain sm_90 too, which leaves out the code that needs the a. */
        bool is_fuller =
            best && entry->target == best->target && strstr(entry->text, ".target sm_90a");
        if (!best || is_fuller || suits_better(entry->target, best->target, device_target))
            best = entry;
    }
    return best;
}
