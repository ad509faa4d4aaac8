/* Copies and fills: what is allowed, and whether the host waits. */
#include "device/allocation.h"
#include "device/errors.h"
#include "device/graph.h"
#include "device/peers.h"
#include "device/variables.h"
#include "device/virtual_memory.h"
#include "sim/runtime_calls.h"

#include <inttypes.h>
#include <string.h>

enum { FIRST_VALID_ADDRESS = 4096 };
#define MAX_HOST_SPAN (UINT64_C(1) << 46)

/* The bytes from the address to the end of the host's block or variable; 0 if that is unknown. */
static uint64_t room_in(Device *device, HostBuffer host)
{
    if (host.kind != HOST_STATIC && host.kind != HOST_STACK)
        return host.room;
    gint64 key = (gint64)(host.room << 32 | host.frame);
    void *room;
    if (!g_hash_table_lookup_extended(device->rooms, &key, NULL, &room)) {
        room = GSIZE_TO_POINTER(host.kind == HOST_STATIC
                                    ? room_in_static(device->lines, host.frame)
                                    : room_in_local(device->lines, host.frame, host.room));
        g_hash_table_insert(device->rooms, g_memdup2(&key, sizeof key), room);
    }
    return room ? GPOINTER_TO_SIZE(room) : host.room;
}

/* A GPU cannot tell, and makes the copy. */
static void check_host_buffer(const Call *call, HostBuffer host, const char *role, uint64_t span)
{
    uint64_t room = room_in(call->device, host);
    if (host.kind == HOST_FREED) {
        refuse(call, FINDING_USE_AFTER_FREE, cudaSuccess,
               "free it only after its last use; a vector frees its data when it grows or ends",
               "its %s is host memory that has been freed", role);
        add_note(call->device, 0, lines_find(call->device->lines, &host.frame, 1),
                 "it was freed here");
    } else if (room && span > room) {
        refuse(call, FINDING_OUT_OF_BOUNDS, cudaSuccess,
               "give the host's buffer n * sizeof(T) bytes too; pass the pointer, not its address",
               "its %s is %" PRIu64 " bytes, but the host has at most %" PRIu64 " there", role,
               span, room);
    }
}

static cudaError_t check_place(const Call *call, const DevicePlace *place, const char *role,
                               HostBuffer host)
{
    uint64_t width = call->arguments->transfer.width, rows = call->arguments->transfer.rows, span;
    if (place->pitch < width)
        return misuse(call,
                      call->request.kind == REQUEST_COPY && rows > 1 && !call->is_driver_call
                          ? cudaErrorInvalidPitchValue
                          : cudaErrorInvalidValue,
                      "pitches and widths are in bytes; use the pitch that cudaMallocPitch gave",
                      "the %s's pitch, %zu, is less than the width, %" PRIu64, role, place->pitch,
                      width);
    if (__builtin_mul_overflow(rows - 1, place->pitch, &span) ||
        __builtin_add_overflow(span, width, &span))
        span = UINT64_MAX;

    const SimObject *object = place->object;
    if (!object && place->address < FIRST_VALID_ADDRESS)
        return misuse(call, cudaErrorInvalidValue,
                      "allocate it first, and check that the allocation succeeded",
                      "the %s is a null pointer", role);
    if (!object && span > MAX_HOST_SPAN)
        return misuse(call, cudaErrorInvalidValue, "compute sizes in size_t",
                      "the size, %" PRId64 " bytes, is impossible", (int64_t)span);
    const Allocation *registered = registered_allocation(call->client, place->address);
    if (registered && span > registered->host_address + registered->object->size - place->address)
        return misuse(call, cudaErrorInvalidValue, "register all of the buffer",
                      "its %s starts in %s, and runs on past the end", role,
                      registered->object->name);
    if (object && sim_is_on_heap(object) && call->request.kind == REQUEST_COPY)
        return misuse(call, cudaErrorInvalidValue,
                      "let a kernel copy between it and memory from cudaMalloc",
                      "its %s is %s, which only kernels can use", role, object->name);
    if (!object)
        check_host_buffer(call, host, role, span);
    cudaError_t error = mapping_check_place(call, place, role, g_str_equal(role, "destination"));
    if (error)
        return error;
    if (object && object->freed) {
        refuse(call, FINDING_USE_AFTER_FREE, cudaErrorInvalidValue,
               "free it only after its last use", "its %s, %s, has been freed", role, object->name);
        add_note(call->device, object->address, object->freed_at, "it was freed here");
        return cudaErrorInvalidValue;
    }
    if (object && (place->offset > object->size || span > object->size - place->offset))
        return refuse(call, FINDING_OUT_OF_BOUNDS, cudaErrorInvalidValue,
                      "sizes are in bytes, and pointers advance by elements; compare the size "
                      "with the allocation's",
                      "its %s is %" PRIu64 " bytes at offset %" PRId64 " of %s, which has %zu",
                      role, span, (int64_t)place->offset, object->name, object->size);
    return cudaSuccess;
}

/* Pinned and managed memory may stand on either side. */
static bool contradicts(const DevicePlace *place, bool is_said_to_be_device)
{
    return place->kind == (is_said_to_be_device ? MEMORY_PAGEABLE : MEMORY_DEVICE) &&
           place->address >= FIRST_VALID_ADDRESS;
}

static cudaError_t check_direction(const Call *call, const Task *task)
{
    static const char *const directions[] = {"host to host", "host to device", "device to host",
                                             "device to device"};
    uint64_t direction = call->arguments->transfer.direction;
    const char *fix = "the order is destination, source, size, direction; a device pointer comes "
                      "from cudaMalloc or cudaGetSymbolAddress";
    if (direction == cudaMemcpyDefault)
        return cudaSuccess;
    if (direction > cudaMemcpyDefault)
        return misuse(call, cudaErrorInvalidMemcpyDirection, fix, "%" PRIu64 " is not a direction",
                      direction);
    bool to_device = direction == cudaMemcpyHostToDevice || direction == cudaMemcpyDeviceToDevice;
    bool from_device = direction >= cudaMemcpyDeviceToHost;
    bool is_to_wrong = contradicts(&task->to, to_device);
    bool is_from_wrong = contradicts(&task->from, from_device);
    if ((!to_device && (strstr(call->name, "ToSymbol") || strstr(call->name, "ToArray"))) ||
        (!from_device && (strstr(call->name, "FromSymbol") || strstr(call->name, "FromArray"))))
        return misuse(call, cudaErrorInvalidMemcpyDirection, "pass cudaMemcpyDefault",
                      "the copy is called %s, but a symbol or an array is on the device",
                      directions[direction]);
    if (!is_to_wrong && !is_from_wrong)
        return cudaSuccess;
    /* A GPU takes device memory that is called host memory for what it is. */
    bool fails = (is_to_wrong && to_device) || (is_from_wrong && from_device);
    return misuse(call, fails ? cudaErrorInvalidValue : cudaSuccess, fix,
                  "the copy is called %s, but it is from %s memory to %s memory",
                  directions[direction], task->from.kind >= MEMORY_MANAGED ? "device" : "host",
                  task->to.kind >= MEMORY_MANAGED ? "device" : "host");
}

/* Rows of different pitches are not compared. */
static void check_overlap(const Call *call, const Task *task)
{
    uint64_t width = task->arguments.transfer.width, rows = task->arguments.transfer.rows;
    uint64_t to = task->to.address, from = task->from.address,
             apart = MAX(to, from) - MIN(to, from);
    uint64_t pitch = task->to.pitch, row = apart / pitch, column = apart % pitch;
    if (!apart || (rows > 1 && pitch != task->from.pitch) ||
        !((row < rows && column < width) || (row + 1 < rows && pitch - column < width)))
        return;
    refuse(call, FINDING_ALIASING, cudaSuccess,
           "copy through a second buffer: a GPU moves the bytes in no fixed order",
           "its source and destination overlap, %" PRIu64 " bytes apart in %s", apart,
           task->to.object ? task->to.object->name : "the host's memory");
}

/* 0xffff or 0x7f7f7f7f says what will happen. */
static void check_fill_value(const Call *call)
{
    uint32_t value = (uint32_t)call->arguments->transfer.value,
             repeated = (value & 0xff) * 0x01010101;
    if (call->arguments->transfer.value_size != 1 || value <= UINT8_MAX ||
        value >= (uint32_t)INT8_MIN || value == repeated || value == (uint16_t)repeated)
        return;
    device_warn(
        call->device,
        finding_new(FINDING_API_MISUSE, call->at,
                    call->arguments->transfer.width
                        ? "to set each element to a value, use a kernel or copy from the host"
                        : "the order is pointer, value, size",
                    "%s sets every byte, so %" PRId32 " is cut to %#x, and an int becomes %" PRId32,
                    call->name, (int32_t)value, value & 0xff, (int32_t)repeated));
}

static Task transfer_of(const Call *call, const WorkType *type)
{
    Task task = task_of(call, type);
    task.to = place_of(call->client, task.arguments.transfer.to);
    task.to.pitch = task.arguments.transfer.to_pitch;
    if (type == &copy_work) {
        task.from = place_of(call->client, task.arguments.transfer.from);
        task.from.pitch = task.arguments.transfer.from_pitch;
    }
    task.needs_host = !task.to.object || (type == &copy_work && !task.from.object);
    return task;
}

static bool is_empty(const Call *call)
{
    return call->arguments->transfer.width == 0 || call->arguments->transfer.rows == 0;
}

/* The rules are those of "API synchronization behavior" in NVIDIA's manual. */
static Submission submission_of(const Task *task)
{
    DeviceMemoryKind to = task->to.kind, from = task->from.kind;
    bool is_async = task->arguments.transfer.is_async;
    if (is_async ? to == MEMORY_PAGEABLE || (to == MEMORY_PINNED && from && from <= MEMORY_PINNED)
                 : to != MEMORY_DEVICE || (from && from != MEMORY_DEVICE))
        return to == MEMORY_DEVICE && from == MEMORY_PAGEABLE ? SUBMIT_STAGED : SUBMIT_AWAITED;
    return task->needs_host ? SUBMIT_PROMPT : SUBMIT_HELD;
}

/* Pageable memory is the program's again when an upload returns, even if the upload has to wait. */
static cudaError_t submit_transfer(Call *call, Task *task)
{
    Submission how = submission_of(task);
    uint64_t target = task->arguments.transfer.stream;
    const Stream *stream = handle_peek(call->client, target, HANDLE_STREAM);
    if (task->arguments.transfer.names_gpus && stream && stream->capture.graph)
        return capture_forbids(call, stream);
    bool is_for_graph =
        stream ? stream->capture.graph != NULL
               : handle_peek(call->client, target, HANDLE_NODE) || call->context->captures->len;
    g_autoptr(GBytes) staged = NULL;
    if (how == SUBMIT_PROMPT && task->from.kind == MEMORY_PAGEABLE && !is_for_graph &&
        call->client->scheduler.pending) {
        task->payload = staged = transfer_stage(call->client, task);
        task->needs_host = false;
    }
    return submit(call, target, task, how);
}

static cudaError_t check_copy(Call *call)
{
    Task task = transfer_of(call, &copy_work);
    cudaError_t error = check_direction(call, &task);
    if (!error)
        error = check_place(call, &task.to, "destination", task.arguments.transfer.to_buffer);
    if (!error)
        error = check_place(call, &task.from, "source", task.arguments.transfer.from_buffer);
    if (error)
        return error;
    check_overlap(call, &task);
    peers_check_copy(call, &task);
    return cudaSuccess;
}

static cudaError_t check_fill(Call *call)
{
    Task task = transfer_of(call, &fill_work);
    uint64_t size = task.arguments.transfer.value_size;
    if (contradicts(&task.to, true))
        return misuse(call, cudaErrorInvalidValue, "use memset for host memory",
                      "the pointer is to ordinary host memory");
    if ((size != 1 && size != 2 && size != 4) ||
        (task.to.address | task.arguments.transfer.width) % size)
        return misuse(call, cudaErrorInvalidValue, "align the pointer to the value's size",
                      "the range is not made of whole, aligned values");
    return check_place(call, &task.to, "destination", (HostBuffer){0});
}

static cudaError_t submit_checked(Call *call)
{
    Task task = transfer_of(call, call->request.kind == REQUEST_COPY ? &copy_work : &fill_work);
    return submit_transfer(call, &task);
}

/* ---- Virtual memory, where neighbouring addresses may be in different objects ---- */

static bool crosses_seam(const Call *call, uint64_t address, uint64_t pitch)
{
    uint64_t room = mapping_room(call->device, address);
    const Arguments *arguments = call->arguments;
    return room != UINT64_MAX && pitch >= arguments->transfer.width &&
           (arguments->transfer.rows - 1) * pitch + arguments->transfer.width > room;
}

static HostBuffer further_on(Device *device, HostBuffer host, uint64_t distance)
{
    uint64_t room = room_in(device, host);
    return (HostBuffer){HOST_HEAP, 0, room > distance ? room - distance : 0};
}

/* Each piece is the call's transfer in turn. */
static cudaError_t serve_in_pieces(Call *call, Service *serve_piece)
{
    __typeof__(call->request.arguments.transfer) whole = call->arguments->transfer,
                                                 *piece = &call->request.arguments.transfer;
    if (!crosses_seam(call, whole.to, whole.to_pitch) &&
        !crosses_seam(call, whole.from, whole.from_pitch))
        return serve_piece(call);
    if (handle_peek(call->client, whole.stream, HANDLE_NODE))
        return stop_unsupported(call, SEVERAL_MAPPINGS);
    cudaError_t error = cudaSuccess;
    for (uint64_t row = 0; row < whole.rows && !error; row++) {
        for (uint64_t done = 0; done < whole.width && !error; done += piece->width) {
            piece->to = whole.to + row * whole.to_pitch + done;
            piece->from = whole.from + row * whole.from_pitch + done;
            piece->rows = 1;
            piece->width = MIN(whole.width - done, MIN(mapping_room(call->device, piece->to),
                                                       mapping_room(call->device, piece->from)));
            if (row || done) {
                piece->to_buffer = further_on(call->device, whole.to_buffer, piece->to - whole.to);
                piece->from_buffer =
                    further_on(call->device, whole.from_buffer, piece->from - whole.from);
            }
            error = serve_piece(call);
        }
    }
    *piece = whole;
    return error;
}

static cudaError_t serve_transfer(Call *call, Service *check)
{
    if (is_empty(call))
        return cudaSuccess;
    cudaError_t error = serve_in_pieces(call, check);
    return error ? error : serve_in_pieces(call, submit_checked);
}

cudaError_t serve_copy(Call *call)
{
    cudaError_t sticky = is_empty(call) ? cudaSuccess : call->context->sticky;
    return sticky ? sticky : serve_transfer(call, check_copy);
}

cudaError_t serve_fill(Call *call)
{
    check_fill_value(call);
    return serve_transfer(call, check_fill);
}
