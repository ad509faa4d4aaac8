#include "device/hazards.h"

#include "device/errors.h"
#include "device/kernel.h"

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
    g_string_append_printf(text, " in %s", use->is_in_graph ? "a graph" : use->stream->name);
    const GpuContext *context = use->stream->context;
    if (context->client->contexts->len > 1 &&
        (use->is_in_graph || use->stream != context->default_stream))
        g_string_append_printf(text, " on device %u", context->ordinal);
    return g_string_free(text, false);
}

void hazards_prune(Allocation *allocation)
{
    for (guint i = allocation->uses->len; i-- > 0;) {
        const Use *use = allocation->uses->pdata[i];
        if (vector_has(&use->stream->context->client->waited_for, use->ticket))
            g_ptr_array_remove_index(allocation->uses, i);
    }
}

void hazards_check_idle(const Call *call, Allocation *allocation, const char *why, const char *fix)
{
    hazards_prune(allocation);
    for (guint i = allocation->uses->len; i-- > 0;) {
        const Use *use = allocation->uses->pdata[i];
        if (source_line_equal(use->at, allocation->made_at) && !use->is_kernel)
            continue;
        g_autofree char *work = use_describe(use);
        g_autofree char *note = g_strdup_printf("%s %s it, and the host has not waited", work,
                                                touch_verb(use->touch.kind));
        refuse(call, FINDING_STREAM_ORDER, cudaSuccess, fix, "%s %s", allocation->object->name,
               why);
        add_note(call->device, allocation->object->address, use->at, note);
        break;
    }
}

static bool is_by(const Use *use, const Work *work)
{
    return use->ticket.queue == work->ticket.queue && use->ticket.number == work->ticket.number;
}

void hazards_forget(const Work *work)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, work->client->device->allocations);
    for (Allocation *allocation; g_hash_table_iter_next(&all, NULL, (void **)&allocation);)
        for (guint i = allocation->uses->len; i-- > 0;)
            if (is_by(allocation->uses->pdata[i], work))
                g_ptr_array_remove_index(allocation->uses, i);
}

static bool is_in_one_of(const Use *use, const GArray *queues)
{
    for (guint i = 0; i < queues->len; i++)
        if (use->ticket.queue == g_array_index(queues, uint32_t, i))
            return true;
    return false;
}

void hazards_take_over(const Work *work, const GArray *queues)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, work->client->device->allocations);
    for (Allocation *allocation; g_hash_table_iter_next(&all, NULL, (void **)&allocation);)
        for (guint i = 0; i < allocation->uses->len; i++)
            if (is_in_one_of(allocation->uses->pdata[i], queues))
                ((Use *)allocation->uses->pdata[i])->ticket = work->ticket;
}

/* An atomic that is not system-wide is one only among the threads of its GPU. */
static bool are_out_of_scope(const Use *a, const Use *b)
{
    TouchKind first = a->touch.kind, second = b->touch.kind;
    return a->stream->context != b->stream->context &&
           ((first == TOUCH_ATOMIC && (second == TOUCH_ATOMIC || second == TOUCH_SYSTEM_ATOMIC)) ||
            (first == TOUCH_SYSTEM_ATOMIC && second == TOUCH_ATOMIC));
}

/* Kernels that both use fences may be ordering their accesses with flags of their own. */
static bool may_conflict(const Use *a, const Use *b)
{
    TouchKind first = a->touch.kind, second = b->touch.kind;
    return (touch_writes(first) || touch_writes(second)) &&
           (first < TOUCH_ATOMIC || second < TOUCH_ATOMIC || are_out_of_scope(a, b)) &&
           !(a->has_fenced && b->has_fenced);
}

const char *touch_verb(TouchKind kind)
{
    return touch_writes(kind) ? "writes" : "reads";
}

static const char *fix_for(const Use *earlier, const Use *later)
{
    if (later->is_in_graph && earlier->is_in_graph)
        return "make one node depend on the other";
    if (are_out_of_scope(earlier, later))
        return "atomics are atomic only within one device: use their _system forms, such as "
               "atomicAdd_system, or give each device a result of its own";
    if (earlier->stream->context != later->stream->context)
        return "devices do not wait for one another, even in their default streams: record an "
               "event after the first, and make the second's stream wait for it";
    if (earlier->is_library || later->is_library)
        return "a library works in the stream that it was given, by cublasSetStream or its kin, or "
               "else in the default one: put both in one stream, or order them with an event";
    if (!earlier->is_kernel && !strstr(earlier->name, "Async") && !earlier->is_in_graph)
        return "this call may return before the bytes have arrived, and a non-blocking stream does "
               "not wait for it: use its Async form in that stream, or call cudaDeviceSynchronize";
    return "put both in one stream, or record an event after the first and make the second's "
           "stream wait for it";
}

static void report(Device *device, const Use *earlier, const Use *later, size_t byte)
{
    const SimObject *object = later->touch.object;
    g_autofree char *first = use_describe(earlier), *second = use_describe(later);
    Finding *finding =
        finding_new(FINDING_STREAM_ORDER, later->at, fix_for(earlier, later),
                    "%s %s byte %zu of %s, and may run before other work on it is done", second,
                    touch_verb(later->touch.kind), byte, object->name);
    finding->other = earlier->at;
    finding->note = g_strdup_printf("%s %s it, and nothing orders the two", first,
                                    touch_verb(earlier->touch.kind));
    finding->subject = object->address;
    device_report(device, finding);
}

static void report_absent(Device *device, const Use *use, const Allocation *allocation)
{
    g_autofree char *user = use_describe(use);
    Finding *finding = finding_new(
        FINDING_USE_AFTER_FREE, use->at,
        "put the use after the allocation's node and before the free's; for a use after the graph, "
        "leave the free out of it",
        "%s %s %s, which is a graph's, and exists only from its node until it is freed", user,
        touch_verb(use->touch.kind), allocation->object->name);
    finding->other = allocation->freed_at;
    finding->note = allocation->freed_at.file ? g_strdup("it was freed here") : NULL;
    finding->subject = allocation->object->address;
    finding->effects = 1U << FINDING_UNINITIALIZED;
    device_report(device, finding);
}

/* Whatever conflicts with the old use, and is not after it, will be so with the new one too. */
static bool supersedes(const Use *use, const Use *old)
{
    return (use->touch.kind == old->touch.kind || use->touch.kind == TOUCH_WRITE) &&
           byteset_includes(&use->touch.bytes, &old->touch.bytes);
}

void hazards_add(const Work *work, Touch touch, bool has_fenced)
{
    Device *device = work->client->device;
    const Task *task = &work->task;
    bool is_kernel = task->type == &launch_work;
    Use *use = g_new(Use, 1);
    *use = (Use){.touch = touch,
                 .ticket = work->ticket,
                 .at = task->at,
                 .name = is_kernel ? kernel_name(task->subject) : task->name,
                 .stream = work->stream,
                 .is_kernel = is_kernel,
                 .is_library = task->type == &library_work,
                 .is_in_graph = work->is_in_graph,
                 .has_fenced = has_fenced};
    if (!device->options.sim.checks || touch.object->freed) {
        use_free(use);
        return;
    }

    Allocation *allocation = allocation_of(device, touch.object);
    if (allocation->is_absent && !allocation->is_accused) {
        allocation->is_accused = true;
        report_absent(device, use, allocation);
    }
    hazards_prune(allocation);
    for (guint i = allocation->uses->len; i-- > 0;) {
        const Use *old = allocation->uses->pdata[i];
        if (is_by(old, work) || vector_has(&work->after, old->ticket)) {
            if (supersedes(use, old))
                g_ptr_array_remove_index(allocation->uses, i);
        } else if (!allocation->is_accused && may_conflict(use, old)) {
            size_t byte = byteset_first_common(&touch.bytes, &old->touch.bytes);
            allocation->is_accused = byte != NO_BYTE;
            if (allocation->is_accused)
                report(device, old, use, byte);
        }
    }
    if (allocation->uses->len == MAX_USES)
        g_ptr_array_remove_index(allocation->uses, 0);
    g_ptr_array_add(allocation->uses, use);
    guard_watch(allocation);
}
