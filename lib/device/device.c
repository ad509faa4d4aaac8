/* The device's life, and its loop: read a request, check its shape, serve it, reply. */
#include "device/state.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_KERNEL_OUTPUT = 64 << 20 }; /* between two waits, when output is not captured */
static const double CALL_MILLISECONDS = 0.002;

/* ---- Kernel output ---- */

static void on_print(const char *text, size_t length, bool is_error, void *data)
{
    Device *device = data;
    size_t limit = device->options.capture_limit;
    GString *output = is_error && !limit ? device->kernel_errors : device->kernel_output;
    if (output->len + length > (limit ? limit : MAX_KERNEL_OUTPUT)) {
        device->is_flooded = true;
        return;
    }
    g_string_append_len(output, text, (gssize)length);
    device->unflushed += length;
}

static void print_in_child(Device *device, GString *text, bool is_error)
{
    for (size_t done = 0; device->window && done < text->len; done += WINDOW_SIZE) {
        size_t size = MIN(text->len - done, WINDOW_SIZE);
        memcpy(device->window, text->str + done, size);
        device_command(device, &(Notice){NOTICE_PRINT, .values = {size, is_error}});
    }
    g_string_truncate(text, 0);
}

/* As on a GPU, what kernels print joins the program's own output when the host waits. */
void device_flush_output(Device *device)
{
    bool has_any = device->unflushed > 0;
    device->unflushed = 0;
    if (has_any && !device->options.capture_limit) {
        print_in_child(device, device->kernel_output, false);
        print_in_child(device, device->kernel_errors, true);
    }
}

/* ---- Services of the device as a whole ---- */

static cudaError_t serve_hello(Device *device, Call *call)
{
    int fd;
    if (device->window || !(device->window = shared_memory_new(WINDOW_SIZE, &fd))) {
        device_stop(device, DEVICE_GARBLED);
        return cudaErrorInitializationError;
    }
    child_notify(device, &(Notice){.kind = NOTICE_WINDOW}, fd);
    close(fd);
    call->results[1] = sim_gpu(device->sim)->id;
    GHashTableIter blocks;
    g_hash_table_iter_init(&blocks, device->blocks);
    for (void *block; g_hash_table_iter_next(&blocks, NULL, &block);)
        block_send(device, block);
    call->results[0] = device->options.sim.memory_limit;
    return cudaSuccess;
}

static cudaError_t serve_exchange(Device *device, Call *call)
{
    device->message = g_bytes_new(call->payload, call->payload_size);
    return cudaSuccess;
}

static cudaError_t serve_nothing(G_GNUC_UNUSED Device *device, G_GNUC_UNUSED Call *call)
{
    return cudaSuccess;
}

static cudaError_t serve_reset(Device *device, Call *call)
{
    host_wait(device, &device->all);
    streams_reset(device, call->log.at);
    memory_reset(device, call->log.at);
    modules_reset(device);
    /* Only a new process recovers from a fault. */
    if (device->fault)
        device->fault = device->sticky = cudaErrorDevicesUnavailable;
    return cudaSuccess;
}

static cudaError_t serve_set_heap_limit(Device *device, Call *call)
{
    if (call->arguments->memory.size > device->options.sim.memory_limit)
        return decline(device, call, PROBE_CAPABILITY, cudaErrorMemoryAllocation,
                       "ask for a smaller heap", "the heap would be larger than the device");
    sim_set_heap_limit(device->sim, call->arguments->memory.size);
    return cudaSuccess;
}

typedef enum {
    ORDINARY,
    PAST_FAULTS, /* works in spite of a sticky error */
    ANY_TIME,    /* even inside a host function; is no CUDA call, and is not logged */
} Admission;

static const struct {
    Service *serve;
    DeviceCallKind logged_as;
    Admission admission;
} services[OP_COUNT] = {
    [OP_HELLO] = {serve_hello, CALL_OTHER, ANY_TIME},
    [OP_SIGNAL] = {serve_signal, CALL_OTHER, ANY_TIME},
    [OP_EXCHANGE] = {serve_exchange, CALL_OTHER, PAST_FAULTS},
    [OP_UNSUPPORTED] = {serve_unsupported, CALL_OTHER, ANY_TIME},
    [OP_HOST_FREE] = {serve_host_free, CALL_OTHER, ANY_TIME},
    [OP_ERROR_READ] = {serve_error_read, CALL_OTHER, ANY_TIME},
    [OP_REFUSE] = {serve_refuse, CALL_OTHER, ORDINARY},
    [OP_NOTHING] = {serve_nothing, CALL_OTHER, ORDINARY},
    [OP_RESET] = {serve_reset, CALL_SYNCHRONIZE, PAST_FAULTS},
    [OP_SET_HEAP_LIMIT] = {serve_set_heap_limit, CALL_OTHER, ORDINARY},
    [OP_ALLOCATE] = {serve_allocate, CALL_ALLOCATE, ORDINARY},
    [OP_FREE] = {serve_free, CALL_FREE, ORDINARY},
    [OP_MEMORY_INFO] = {serve_memory_info, CALL_OTHER, ORDINARY},
    [OP_LOCATE] = {serve_locate, CALL_OTHER, ORDINARY},
    [OP_COPY] = {serve_copy, CALL_COPY, ORDINARY},
    [OP_FILL] = {serve_fill, CALL_FILL, ORDINARY},
    [OP_LOAD] = {serve_load, CALL_OTHER, ORDINARY},
    [OP_UNLOAD] = {serve_unload, CALL_OTHER, ORDINARY},
    [OP_FIND_KERNEL] = {serve_find_kernel, CALL_OTHER, ORDINARY},
    [OP_FIND_VARIABLE] = {serve_find_variable, CALL_OTHER, ORDINARY},
    [OP_KERNEL_INFO] = {serve_kernel_info, CALL_OTHER, ORDINARY},
    [OP_SET_SHARED_SIZE] = {serve_set_shared_size, CALL_OTHER, ORDINARY},
    [OP_LAUNCH] = {serve_launch, CALL_LAUNCH, ORDINARY},
    [OP_STREAM_CREATE] = {serve_stream_create, CALL_OTHER, ORDINARY},
    [OP_STREAM_DESTROY] = {serve_stream_destroy, CALL_OTHER, ORDINARY},
    [OP_STREAM_INFO] = {serve_stream_info, CALL_OTHER, ORDINARY},
    [OP_STREAM_SYNCHRONIZE] = {serve_stream_synchronize, CALL_SYNCHRONIZE, ORDINARY},
    [OP_STREAM_WAIT] = {serve_stream_wait, CALL_STREAM_WAIT, ORDINARY},
    [OP_DEVICE_SYNCHRONIZE] = {serve_device_synchronize, CALL_SYNCHRONIZE, ORDINARY},
    [OP_HOST_FUNCTION] = {serve_host_function, CALL_OTHER, ORDINARY},
    [OP_EVENT_CREATE] = {serve_event_create, CALL_OTHER, ORDINARY},
    [OP_EVENT_DESTROY] = {serve_event_destroy, CALL_OTHER, ORDINARY},
    [OP_EVENT_RECORD] = {serve_event_record, CALL_RECORD, ORDINARY},
    [OP_EVENT_SYNCHRONIZE] = {serve_event_synchronize, CALL_SYNCHRONIZE, ORDINARY},
    [OP_EVENT_ELAPSED] = {serve_event_elapsed, CALL_ELAPSED, ORDINARY},
    [OP_CAPTURE_BEGIN] = {serve_capture_begin, CALL_OTHER, ORDINARY},
    [OP_CAPTURE_END] = {serve_capture_end, CALL_OTHER, ORDINARY},
    [OP_GRAPH_CREATE] = {serve_graph_create, CALL_OTHER, ORDINARY},
    [OP_GRAPH_DESTROY] = {serve_graph_destroy, CALL_OTHER, ORDINARY},
    [OP_GRAPH_ADD] = {serve_graph_add, CALL_OTHER, ORDINARY},
    [OP_GRAPH_LINK] = {serve_graph_link, CALL_OTHER, ORDINARY},
    [OP_GRAPH_NODES] = {serve_graph_nodes, CALL_OTHER, ORDINARY},
    [OP_NODE_TYPE] = {serve_node_type, CALL_OTHER, ORDINARY},
    [OP_GRAPH_COPY] = {serve_graph_copy, CALL_OTHER, ORDINARY},
    [OP_GRAPH_FIND] = {serve_graph_find, CALL_OTHER, ORDINARY},
    [OP_GRAPH_UPDATE] = {serve_graph_update, CALL_OTHER, ORDINARY},
    [OP_GRAPH_LAUNCH] = {serve_graph_launch, CALL_OTHER, ORDINARY},
};

/* ---- The loop ---- */

void device_stop(Device *device, DeviceEnding how)
{
    if (device->end.how != DEVICE_RUNNING)
        return;
    bool is_listening = how == DEVICE_HUNG || how == DEVICE_UNSUPPORTED || how == DEVICE_SIGNALLED;
    device->end.how = how;
    child_end(device, is_listening);
}

static void entry_free(void *data)
{
    DeviceCall *entry = data;
    clock_clear(entry->clock);
    g_free(entry->clock);
    g_free(entry);
}

void device_add_log(Device *device, const DeviceCall *entry, const Clock *clock)
{
    if (!device->options.keep_log)
        return;
    DeviceCall *copy = g_memdup2(entry, sizeof *entry);
    copy->clock = g_new0(Clock, 1);
    clock_copy(copy->clock, clock);
    g_ptr_array_add(device->log, copy);
    if (device->options.logged)
        device->options.logged(copy, device->options.sim.data);
}

/* The name goes into findings, so it is kept to plain characters. Its "_v2" is left out. */
static const char *take_name(Device *device, char *name, size_t capacity)
{
    name[capacity - 1] = '\0';
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_<> ", '?');
    char *version = strstr(name, "_v");
    if (version && g_ascii_isdigit(version[2]))
        *version = '\0';
    return g_string_chunk_insert_const(device->names, name);
}

static bool receive_call(Device *device, Call *call)
{
    Request *request = &call->request;
    if (!child_receive(device, request, sizeof *request))
        return false;
    if (request->operation >= OP_COUNT || request->payload_size > MAX_PAYLOAD ||
        (request->operation != OP_HELLO && !device->window)) {
        device_stop(device, DEVICE_GARBLED);
        return false;
    }
    const char *name = take_name(device, request->name, sizeof request->name);
    call->arguments = &request->arguments;
    call->is_driver_call = g_str_has_prefix(name, "cu") && !g_str_has_prefix(name, "cuda");
    call->log = (DeviceCall){.kind = services[request->operation].logged_as,
                             .name = name,
                             .at = lines_find(device->lines, request->frames, MAX_FRAMES)};
    call->payload_size = request->payload_size;
    call->payload = g_malloc0(call->payload_size + 1);
    return child_receive(device, call->payload, call->payload_size);
}

static void reply(Device *device, Notice notice, const void *payload)
{
    guard_settle(device);
    if (child_notify(device, &notice, -1))
        child_send(device, payload, notice.payload_size, -1);
}

static cudaError_t admit_and_serve(Device *device, Call *call)
{
    Operation operation = call->request.operation;
    if (device->callback && services[operation].admission != ANY_TIME)
        return misuse(device, call, cudaErrorNotPermitted,
                      "make the call from the thread that queued the host function",
                      "a host function may not call CUDA");
    if (device->sticky && services[operation].admission == ORDINARY)
        return device->sticky;
    bool was_sticky = device->sticky;
    cudaError_t error = services[operation].serve(device, call);
    if (device->sticky && !was_sticky)
        report_if_fault_is_ignored(device, call);
    return error;
}

static void serve(Device *device, Call *call)
{
    Operation operation = call->request.operation;
    if (operation == OP_LAUNCH || operation == OP_COPY)
        g_clear_pointer(&device->excused, finding_free);
    device->host.milliseconds += CALL_MILLISECONDS;
    call->log.error = admit_and_serve(device, call);
    if (services[operation].admission != ANY_TIME && operation != OP_EXCHANGE)
        device_add_log(device, &call->log, call->log.clock ? call->log.clock : &device->host);

    Notice notice = {NOTICE_REPLY, call->log.error, call->answer ? call->answer->len : 0, {0}};
    memcpy(notice.values, call->results, sizeof notice.values);
    if (!device->message)
        reply(device, notice, call->answer ? call->answer->data : NULL);
    g_clear_pointer(&call->answer, g_byte_array_unref);
}

/* While it obeys a notice, the child may only fault; a host function may also try a call. */
bool device_command(Device *device, const Notice *notice)
{
    for (bool is_well = child_notify(device, notice, -1); is_well;) {
        Call call = {0};
        is_well = receive_call(device, &call);
        Operation operation = call.request.operation;
        if (is_well && operation != OP_DONE) {
            if (operation == OP_SIGNAL || notice->kind == NOTICE_CALLBACK)
                serve(device, &call);
            else
                device_stop(device, DEVICE_GARBLED);
        }
        g_free(call.payload);
        if (is_well && operation == OP_DONE)
            return true;
    }
    return false;
}

/* An endless loop of calls spends most of its time on this side. */
static void charge(Device *device, const Call *call, double seconds)
{
    device->serving_seconds += seconds;
    double limit = device->options.host_cpu_seconds;
    if (limit > 0 && device->serving_seconds > limit && call->log.at.file)
        stop_hung(device, call->log.at);
    else if (limit > 0 && device->serving_seconds > 2 * limit)
        stop_hung(device, (SourceLine){0});
}

GBytes *device_serve(Device *device)
{
    while (device->end.how == DEVICE_RUNNING && !device->message) {
        Call call = {0};
        double began = thread_cpu_seconds();
        if (receive_call(device, &call) && call.request.operation == OP_DONE)
            device_stop(device, DEVICE_GARBLED);
        if (device->end.how == DEVICE_RUNNING)
            serve(device, &call);
        charge(device, &call, thread_cpu_seconds() - began);
        g_free(call.payload);
    }
    if (!device->message) {
        stall_end(device);
        memory_check_ends(device);
    }
    if (device->excused && device->end.how == DEVICE_EXITED && device->end.status != 0)
        findings_add(sim_findings(device->sim), g_steal_pointer(&device->excused));
    return g_steal_pointer(&device->message);
}

void device_answer(Device *device, const void *answer, size_t size)
{
    reply(device, (Notice){.kind = NOTICE_REPLY, .payload_size = size}, answer);
}

/* ---- Life ---- */

static bool on_poll(void *data)
{
    const Device *device = data;
    const SimOptions *owner = &device->options.sim;
    return device->is_flooded || (owner->cancelled && owner->cancelled(owner->data));
}

static SimDyeing on_dye(const SimSite *site, void *data)
{
    const SimOptions *owner = &((Device *)data)->options.sim;
    return owner->dye(site, owner->data);
}

Device *device_new(const DeviceOptions *options)
{
    Device *device = g_new0(Device, 1);
    SimOptions sim = options->sim;
    sim.print = on_print;
    sim.cancelled = on_poll;
    sim.dye = sim.dye ? on_dye : NULL;
    sim.data = device;

    device->options = *options;
    device->sim = sim_new(&sim);
    device->lines = lines_open(options->executable, options->library_dirs);
    device->child = (Child){.socket = -1, .output = -1};
    device->names = g_string_chunk_new(1024);
    device->allocation_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    device->handles = g_ptr_array_new_with_free_func(handle_free);
    device->log = g_ptr_array_new_with_free_func(entry_free);
    device->host_output = g_string_new(NULL);
    device->kernel_output = g_string_new(NULL);
    device->kernel_errors = g_string_new(NULL);
    device->blocks = g_hash_table_new_full(NULL, NULL, NULL, block_free);
    device->registered = g_ptr_array_new();
    device->watched = g_ptr_array_new();
    device->on_host = g_ptr_array_new();
    device->unset = g_ptr_array_new();
    device->thread_streams = g_hash_table_new(NULL, NULL);
    device->spare_lanes = g_array_new(false, false, sizeof(uint32_t));
    device->captures = g_ptr_array_new();
    device->footprint = footprint_new();
    sim_observe(device->sim, footprint_observer(device->footprint));
    streams_init(device);
    return device;
}

void device_free(Device *device)
{
    if (!device)
        return;
    device_stop(device, DEVICE_CANCELLED);
    g_hash_table_unref(device->blocks);
    sim_destroy(device->sim);
    footprint_free(device->footprint);
    lines_close(device->lines);
    if (device->window)
        munmap(device->window, WINDOW_SIZE);
    g_string_chunk_free(device->names);
    g_ptr_array_unref(device->handles);
    g_ptr_array_unref(device->log);
    g_clear_pointer(&device->excused, finding_free);
    g_string_free(device->host_output, true);
    g_string_free(device->kernel_output, true);
    g_string_free(device->kernel_errors, true);
    g_ptr_array_unref(device->registered);
    g_ptr_array_unref(device->watched);
    g_ptr_array_unref(device->on_host);
    g_ptr_array_unref(device->unset);
    g_clear_pointer(&device->stall.polled, g_ptr_array_unref);
    g_hash_table_unref(device->allocation_names);
    g_clear_pointer(&device->substitutes, g_ptr_array_unref);
    g_hash_table_unref(device->thread_streams);
    g_array_unref(device->spare_lanes);
    g_ptr_array_unref(device->captures);
    clock_clear(&device->host);
    clock_clear(&device->all);
    clock_clear(&device->blocking);
    g_free(device);
}

Sim *device_sim(Device *device)
{
    return device->sim;
}

DeviceEnd device_end(const Device *device)
{
    return device->end;
}

GString *device_host_output(Device *device)
{
    return device->host_output;
}

GString *device_kernel_output(Device *device)
{
    return device->kernel_output;
}

size_t device_unflushed_output(const Device *device)
{
    return device->unflushed;
}

GPtrArray *device_log(Device *device)
{
    return device->log;
}

int device_synchronize(Device *device)
{
    guard_take_from_host(device);
    return host_wait(device, &device->all);
}

bool device_is_idle(const Device *device)
{
    return clock_covers(&device->host, &device->all);
}

bool device_call_precedes(const DeviceCall *earlier, const DeviceCall *later)
{
    return clock_covers(later->clock, earlier->clock);
}
