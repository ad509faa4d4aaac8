/* Order between streams. Each object remembers the bytes that unfinished work has touched. New work
 * that shares a byte with some, one of them writing it, must be ordered after it. */
#include "device/state.h"

enum { MAX_USES = 1024 }; /* of one object; past this the oldest are forgotten */

void use_free(void *data)
{
    Use *use = data;
    g_free(use->touch.bytes.bits);
    g_free(use);
}

char *use_describe(const Use *use)
{
    GString *text = g_string_new(use->is_kernel ? "kernel " : "");
    g_string_append(text, use->name);
    if (use->touch.line.file) {
        g_autofree char *line = line_name(use->touch.line);
        g_string_append_printf(text, " (at %s)", line);
    }
    g_autofree char *made_at = line_name(use->stream->handle.made_at);
    if (use->is_in_graph)
        g_string_append(text, " in a graph");
    else if (use->stream->handle.made_at.file)
        g_string_append_printf(text, " in a stream of %s", made_at);
    else
        g_string_append(text, " in the default stream");
    return g_string_free(text, false);
}

void hazards_prune(Device *device, Block *block)
{
    for (guint i = block->uses->len; i-- > 0;)
        if (clock_has_seen(&device->host, ((Use *)block->uses->pdata[i])->moment))
            g_ptr_array_remove_index(block->uses, i);
}

/* Kernels that both use fences may be ordering their accesses with flags of their own. */
static bool may_conflict(const Use *a, const Use *b)
{
    TouchKind first = a->touch.kind, second = b->touch.kind;
    return (touch_writes(first) || touch_writes(second)) &&
           (first < TOUCH_ATOMIC || second < TOUCH_ATOMIC) && !(a->has_fenced && b->has_fenced);
}

const char *touch_verb(TouchKind kind)
{
    return touch_writes(kind) ? "writes" : "reads";
}

static void report(Device *device, const Use *earlier, const Use *later, size_t byte)
{
    const SimObject *object = later->touch.object;
    g_autofree char *first = use_describe(earlier), *second = use_describe(later);
    Finding *finding = finding_new(
        FINDING_STREAM_ORDER, later->at,
        later->is_in_graph && earlier->is_in_graph
            ? "make one node depend on the other"
            : "put both in one stream, or record an event after the first and make the second's "
              "stream wait for it",
        "%s %s byte %zu of %s, and may run before other work on it is done", second,
        touch_verb(later->touch.kind), byte, object->name);
    finding->other = earlier->at;
    finding->note = g_strdup_printf("%s %s it, and nothing orders the two", first,
                                    touch_verb(earlier->touch.kind));
    finding->subject = object->address;
    findings_add(sim_findings(device->sim), finding);
}

/* Whatever conflicts with the old use, and is not after it, will be so with the new one too. */
static bool supersedes(const Use *use, const Use *old)
{
    return (use->touch.kind == old->touch.kind || use->touch.kind == TOUCH_WRITE) &&
           byteset_includes(&use->touch.bytes, &old->touch.bytes);
}

void hazards_add(Device *device, const Turn *turn, Touch touch, bool has_fenced)
{
    const Work *work = turn->work;
    Use *use = g_new(Use, 1);
    *use = (Use){.touch = touch,
                 .moment = turn->moment,
                 .at = work->at,
                 .name = work->kernel ? kernel_name(work->kernel) : work->name,
                 .stream = turn->stream,
                 .is_kernel = work->kernel,
                 .is_in_graph = turn->graph,
                 .has_fenced = has_fenced};
    if (!device->options.sim.checks || touch.object->freed) {
        use_free(use);
        return;
    }

    Block *block = block_of(device, touch.object);
    hazards_prune(device, block);
    for (guint i = block->uses->len; i-- > 0;) {
        const Use *old = block->uses->pdata[i];
        if (clock_has_seen(turn->clock, old->moment)) {
            if (supersedes(use, old))
                g_ptr_array_remove_index(block->uses, i);
        } else if (!block->is_accused && may_conflict(use, old)) {
            size_t byte = byteset_first_common(&touch.bytes, &old->touch.bytes);
            block->is_accused = byte != NO_BYTE;
            if (block->is_accused)
                report(device, old, use, byte);
        }
    }
    if (block->uses->len == MAX_USES)
        g_ptr_array_remove_index(block->uses, 0);
    g_ptr_array_add(block->uses, use);
    guard_watch(device, block);
}
