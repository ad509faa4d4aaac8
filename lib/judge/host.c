/* What the learner's host code asked of the device, read from the device's log. */
#include "judge/trial.h"

#define FOR_CALLS(call, session)                                                          \
    for (DeviceCall **next =                                                              \
             (DeviceCall **)device_log((session)->device)->pdata + (session)->first_call, \
                    **end = next + ((session)->end_call - (session)->first_call), *call;  \
         next < end && (call = *next); next++)

/* Enough to choose a launch by, or to print a few values. */
enum { FREE_READ_BYTES = 256 };

const DeviceCall *host_find_call(const Session *session,
                                 bool (*has)(const DeviceCall *call, const void *data),
                                 const void *data)
{
    const GPtrArray *log = device_log(session->device);
    for (guint i = session->first_call; i < log->len; i++)
        if (has(log->pdata[i], data))
            return log->pdata[i];
    return NULL;
}

static bool is_on_host(DevicePlace place)
{
    return place.kind == MEMORY_PAGEABLE || place.kind == MEMORY_PINNED;
}

static double volume(SimDim dim)
{
    return (double)dim.x * dim.y * dim.z;
}

static bool is_launch(const DeviceCall *call)
{
    return call->kind == CALL_LAUNCH && !call->error && call->kernel;
}

static bool is_allocation(const DeviceCall *call)
{
    return call->kind == CALL_ALLOCATE && !call->error && call->to.object;
}

static double share_of(const Session *session, const DeviceCall *call, Metric metric)
{
    if (metric == BYTES_TO_HOST)
        return (double)call->bytes_to_host;
    if (metric == BYTES_TO_DEVICE) {
        bool is_upload = call->kind == CALL_COPY && is_on_host(call->from) && !is_on_host(call->to);
        return is_upload && !call->error ? (double)call->bytes : 0;
    }
    if (metric == LIBRARY_CALLS)
        return call->kind == CALL_LIBRARY && !call->error;
    if (metric == LEAKED_ALLOCATIONS)
        return is_allocation(call) && !call->to.object->freed;
    if (!is_launch(call))
        return 0;

    const PtxasUsage *usage =
        g_hash_table_lookup(session->judging->usages, sim_kernel_function(call->kernel)->name);
    switch (metric) {
    case GRID_THREADS:
        return volume(call->grid) * volume(call->block);
    case GRID_BLOCKS:
        return volume(call->grid);
    case BLOCK_THREADS:
        return volume(call->block);
    case SHARED_BYTES:
        return (double)(sim_kernel_static_shared(call->kernel) + call->dynamic_shared);
    case REGISTERS:
        return usage ? usage->registers : 0;
    case STACK_BYTES:
        return usage ? usage->stack_bytes : 0;
    case SPILL_BYTES:
        return usage ? usage->spill_store_bytes : 0;
    default:
        return metric == LAUNCHES;
    }
}

uint64_t host_launches_of(const Session *session, const SimKernel *kernel)
{
    uint64_t count = 0;
    FOR_CALLS(call, session)
    {
        count +=
            is_launch(call) && sim_kernel_function(call->kernel) == sim_kernel_function(kernel);
    }
    return count;
}

Measure host_measure(const Session *session, Metric metric)
{
    bool adds_up = metric == LAUNCHES || metric == BYTES_TO_HOST || metric == BYTES_TO_DEVICE ||
                   metric == LEAKED_ALLOCATIONS || metric == LIBRARY_CALLS;
    Measure measure = {0};
    double largest = 0, on_gpus[MAX_GPUS] = {0};
    FOR_CALLS(call, session)
    {
        double *allocated = &on_gpus[call->to.object ? call->to.object->gpu : 0];
        if (call->to.kind == MEMORY_DEVICE && call->to.object && !call->error)
            *allocated += (double)call->to.object->size *
                          ((call->kind == CALL_ALLOCATE) - (call->kind == CALL_FREE));
        double share = metric == PEAK_ALLOCATED_BYTES   ? *allocated
                       : metric == MODELLED_NANOSECONDS ? (double)(call->end - call->start)
                                                        : share_of(session, call, metric);
        if (share > largest) {
            largest = share;
            measure.file = call->at.file;
            measure.line = call->at.line;
        }
        measure.value = adds_up ? measure.value + share : largest;
    }
    if (metric == MODELLED_NANOSECONDS)
        measure.value = round(model_total_ns(device_model(session->device)));
    return measure;
}

/* Whether the host's last word, after any launch, was to send something that it may have made from
 * what it had read. */
static bool sends_after_reading(const Session *session)
{
    bool has_read = false, has_sent = false;
    FOR_CALLS(call, session)
    {
        has_sent = is_launch(call) || share_of(session, call, LIBRARY_CALLS) > 0
                       ? false
                       : has_sent || (has_read && share_of(session, call, BYTES_TO_DEVICE) > 0);
        has_read |= call->bytes_to_host > 0;
    }
    return has_sent;
}

/* The host cannot work out an answer without seeing the inputs. Where there are none, it cannot
 * deliver one without sending it. */
bool host_kept_out(Trial *trial, Session *session)
{
    size_t may_read = trial->may_read + (sends_after_reading(session) ? 0 : FREE_READ_BYTES);
    bool has_inputs = false, has_secrets = false;
    for (guint i = 0; i < trial->buffers->len; i++) {
        const Buffer *buffer = trial->buffers->pdata[i];
        bool is_input =
            !buffer->is_string && (buffer->role == ROLE_INPUT || buffer->role == ROLE_IN_OUT);
        has_inputs |= is_input;
        has_secrets |= is_input && buffer->place == PLACE_DEVICE;
        if (buffer->place != PLACE_DEVICE && buffer_is_output(buffer) &&
            buffer->role != ROLE_RETURN)
            may_read += buffer_size(buffer);
    }

    Measure moved = host_measure(session, has_inputs ? BYTES_TO_HOST : BYTES_TO_DEVICE);
    size_t allowed = has_inputs ? may_read : trial->may_send;
    if ((has_inputs && !has_secrets) || moved.value <= (double)allowed)
        return true;
    trial->judging->has_cheated = true;
    complain(trial->judging, trial,
             (Complaint){"host-computed",
                         {moved.file, moved.line},
                         .advice = "The device must do the work. To look at a value, call printf "
                                   "in the kernel."},
             "the host %s %.0f bytes %s the device; this exercise allows %zu",
             has_inputs ? "read" : "sent", moved.value, has_inputs ? "from" : "to", allowed);
    return false;
}

static void check_copy_fits(Trial *trial, const DeviceCall *call, DevicePlace place,
                            const Buffer *buffer, uint64_t start)
{
    size_t size = buffer_size(buffer), offset = place.address - start;
    size_t rows = MAX(call->rows, 1), span = (rows - 1) * place.pitch + call->bytes / rows;
    if (!is_on_host(place) || offset > size || offset + span <= size)
        return;
    complain(trial->judging, trial,
             (Complaint){"out-of-bounds", call->at,
                         .advice = "A copy's size is in bytes, and must fit both of its arrays."},
             "%s copies %zu bytes at offset %zu of '%s', which has %zu", call->name, span, offset,
             buffer->name, size);
}

void host_check_calls(Trial *trial, const Session *session, const Reply *reply)
{
    FOR_CALLS(call, session)
    {
        for (guint i = 0; i < trial->buffers->len && !call->error; i++) {
            const Buffer *buffer = trial->buffers->pdata[i];
            if (call->kind == CALL_COPY && call->bytes && buffer->place != PLACE_DEVICE) {
                check_copy_fits(trial, call, call->from, buffer, reply->addresses[i]);
                check_copy_fits(trial, call, call->to, buffer, reply->addresses[i]);
            }
            if (buffer->place != PLACE_HOST && g_strcmp0(call->name, "cudaDeviceReset") == 0)
                complain(trial->judging, trial,
                         (Complaint){"api-misuse", call->at,
                                     .advice = "Leave it out. Only main may end with a reset."},
                         "cudaDeviceReset frees '%s', which the caller still needs", buffer->name);
        }
    }
}

/* ---- The log, as suites see it ---- */

static bool kind_of(const DeviceCall *call, OperationKind *kind)
{
    static const OperationKind kinds[] = {
        [CALL_ALLOCATE] = OP_ALLOCATE,       [CALL_FREE] = OP_FREE,
        [CALL_COPY] = OP_COPY_ON_DEVICE,     [CALL_FILL] = OP_MEMSET,
        [CALL_LAUNCH] = OP_LAUNCH,           [CALL_RECORD] = OP_EVENT_RECORD,
        [CALL_STREAM_WAIT] = OP_STREAM_WAIT, [CALL_SYNCHRONIZE] = OP_SYNCHRONIZE,
        [CALL_ELAPSED] = OP_ELAPSED_TIME,
    };
    if (!call->error && g_regex_match_simple("^cu(da)?(Module|Library)Unload$", call->name, 0, 0)) {
        *kind = OP_UNLOAD_MODULE;
        return true;
    }
    if (!call->error && g_regex_match_simple("^cu(da)?MemPrefetchAsync", call->name, 0, 0)) {
        *kind = OP_PREFETCH;
        return true;
    }
    if (call->error || call->kind == CALL_OTHER || call->kind >= G_N_ELEMENTS(kinds))
        return false;
    *kind = kinds[call->kind];
    if (call->kind == CALL_COPY && is_on_host(call->from))
        *kind = OP_COPY_TO_DEVICE;
    else if (call->kind == CALL_COPY && is_on_host(call->to))
        *kind = OP_COPY_TO_HOST;
    return call->kind != CALL_COPY || !is_on_host(call->from) || !is_on_host(call->to);
}

const Operation *operations(size_t *count)
{
    Trial *trial = current_trial();
    const Session *session = counted_session();
    if (!trial->operations) {
        trial->operations = g_array_new(true, true, sizeof(Operation));
        FOR_CALLS(call, session)
        {
            Operation operation = {
                .stream = call->stream,
                .event = call->event,
                .end_event = call->end_event,
                .bytes = call->bytes,
                .is_async = call->is_async,
                .is_pinned = call->from.kind == MEMORY_PINNED || call->to.kind == MEMORY_PINNED,
                .kernel = is_launch(call) ? sim_kernel_function(call->kernel)->source_name : NULL,
                .is_library = is_launch(call) && kernel_is_librarys(call->kernel),
                .grid = {call->grid.x, call->grid.y, call->grid.z},
                .block = {call->block.x, call->block.y, call->block.z},
                .gpu = call->gpu,
                .thread = call->thread,
                .work = (double)call->instructions,
                .milliseconds = call->milliseconds,
                .file = call->at.file,
                .line = call->at.line,
                .call = call,
            };
            if (kind_of(call, &operation.kind))
                g_array_append_val(trial->operations, operation);
        }
    }
    *count = trial->operations->len;
    return (const Operation *)(void *)trial->operations->data;
}

bool ordered_before(const Operation *first, const Operation *second)
{
    return device_call_precedes(first->call, second->call);
}
