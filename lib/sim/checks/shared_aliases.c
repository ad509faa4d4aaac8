/* Every extern __shared__ array starts at the same address. Several names for that memory are fine
 * as views of it, or for one phase each. This warns where a function writes through one name,
 * overwrites that through another, and then reads through the first. */
#include "sim/checks/checks.h"

typedef struct {
    const SimSite *writer;
    const SimSite *lost; /* the write that the writer replaced, through another name */
    bool was_read;       /* since the writer wrote it */
    bool is_wanted;      /* the lost value has been asked for since */
    bool
        is_in_use; /* the lost value was never read, or the new one has been through its own name */
} Byte;

static bool in_one_function(const SimSite *a, const SimSite *b)
{
    const PtxLocation *one = a->instruction->location, *other = b->instruction->location;
    return a->function == b->function && (!one || !other || !one->inlined_at == !other->inlined_at);
}

static void warn(const SimAccess *read, uint32_t lane, const Byte *byte)
{
    const char *first = byte->lost->dynamic_array->source_name;
    const char *second = byte->writer->dynamic_array->source_name;
    Finding *finding = finding_new(
        FINDING_ALIASING, byte->writer->line,
        "Declare one extern __shared__ array, and divide it with pointers: "
        "float *second = (float *)&first[count];",
        "writing '%s' overwrites '%s': all extern __shared__ arrays start at the same address",
        second, first);
    finding->other = byte->lost->line;
    finding->note = g_strdup_printf("'%s' was written here, and is read again afterwards", first);
    finding->subject = (uintptr_t)read->warp->block->launch->kernel;
    finding->is_warning = true;
    sim_report(read->warp, sim_blame(read->warp, 1U << lane, finding));
}

static void note_write(Byte *byte, const SimSite *site)
{
    const SimSite *last = byte->writer;
    if (last && last->dynamic_array == site->dynamic_array)
        *byte =
            (Byte){site, byte->lost, .is_wanted = byte->is_wanted, .is_in_use = byte->is_in_use};
    else if (last && last->dynamic_array && site->dynamic_array && in_one_function(last, site))
        *byte = (Byte){site, last, .is_in_use = !byte->was_read};
    else
        *byte = (Byte){.writer = site};
}

/* True if both names now seem to be separate arrays. Clearing one through another view is meant. */
static bool note_read(Byte *byte, const SimSite *site)
{
    byte->was_read = true;
    if (!byte->lost)
        return false;
    byte->is_wanted |= site->dynamic_array == byte->lost->dynamic_array;
    byte->is_in_use |= site->dynamic_array == byte->writer->dynamic_array;
    return byte->is_wanted && byte->is_in_use;
}

static void on_access(SimObserver *self, const SimAccess *access)
{
    if (access->object->id != DYNAMIC_SHARED_SLOT)
        return;
    Byte *bytes = checker_block(self, access->warp);
    FOR_LANES_IN (lane, access->lanes) {
        Byte *first = bytes + access->offsets[lane];
        for (Byte *byte = first; byte < first + access->size; byte++) {
            if (access->kind != SIM_STORE && note_read(byte, access->site) &&
                checker_first_with(self, byte->lost, byte->writer))
                warn(access, lane, byte);
            if (access->kind != SIM_LOAD)
                note_write(byte, access->site);
        }
    }
}

static size_t block_bytes(const Program *program, const SimLaunch *launch)
{
    return program->has_aliases ? launch->dynamic_shared * sizeof(Byte) : 0;
}

const CheckerKind shared_aliases = {{.spaces = 1U << PTX_SHARED, .access = on_access}, block_bytes};
