/* Copies and fills: what is allowed, whether the host waits, and moving the bytes. */
#include "device/state.h"

#include <inttypes.h>
#include <string.h>

enum { FIRST_VALID_ADDRESS = 4096 };
#define MAX_HOST_SPAN (UINT64_C(1) << 46)

/* The model of time, in milliseconds and bytes per millisecond. */
static const double TRANSFER_LATENCY = 0.005;
static const double PAGEABLE_RATE = 10e6, PINNED_RATE = 25e6, DEVICE_RATE = 700e6;

/* ---- Checking ---- */

static cudaError_t check_place(Device *device, const Call *call, const DevicePlace *place,
                               const char *role, uint64_t host_room)
{
    uint64_t width = call->arguments->transfer.width, rows = call->arguments->transfer.rows, span;
    if (place->pitch < width)
        return misuse(device, call,
                      call->request.operation == OP_COPY && rows > 1 && !call->is_driver_call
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
        return misuse(device, call, cudaErrorInvalidValue,
                      "allocate it first, and check that the allocation succeeded",
                      "the %s is a null pointer", role);
    if (!object && span > MAX_HOST_SPAN)
        return misuse(device, call, cudaErrorInvalidValue, "compute sizes in size_t",
                      "the size, %" PRId64 " bytes, is impossible", (int64_t)span);
    /* A GPU cannot tell, and makes the copy. */
    if (!object && host_room && span > host_room)
        return refuse(
            device, call, FINDING_OUT_OF_BOUNDS, cudaSuccess,
            "allocate n * sizeof(T) bytes on the host too; pass the pointer, not its address",
            "its %s is %" PRIu64 " bytes, but the host has at most %" PRIu64 " there", role, span,
            host_room);
    if (object && object->freed) {
        refuse(device, call, FINDING_USE_AFTER_FREE, cudaErrorInvalidValue,
               "free it only after its last use", "its %s, %s, has been freed", role, object->name);
        add_note(device, object->address, object->freed_at, "it was freed here");
        return cudaErrorInvalidValue;
    }
    if (object && (place->offset > object->size || span > object->size - place->offset))
        return refuse(device, call, FINDING_OUT_OF_BOUNDS, cudaErrorInvalidValue,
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

static cudaError_t check_direction(Device *device, const Call *call, const Work *work)
{
    static const char *const directions[] = {"host to host", "host to device", "device to host",
                                             "device to device"};
    uint64_t direction = call->arguments->transfer.direction;
    const char *fix = "the order is destination, source, size, direction; a device pointer comes "
                      "from cudaMalloc or cudaGetSymbolAddress";
    if (direction == cudaMemcpyDefault)
        return cudaSuccess;
    if (direction > cudaMemcpyDefault)
        return misuse(device, call, cudaErrorInvalidMemcpyDirection, fix,
                      "%" PRIu64 " is not a direction", direction);
    bool to_device = direction == cudaMemcpyHostToDevice || direction == cudaMemcpyDeviceToDevice;
    bool from_device = direction >= cudaMemcpyDeviceToHost;
    bool is_to_wrong = contradicts(&work->to, to_device);
    bool is_from_wrong = contradicts(&work->from, from_device);
    if (!is_to_wrong && !is_from_wrong)
        return cudaSuccess;
    if (strstr(call->log.name, "ToSymbol") ? !to_device
                                           : strstr(call->log.name, "FromSymbol") && !from_device)
        return misuse(device, call, cudaErrorInvalidMemcpyDirection, "leave the direction out",
                      "the copy is called %s, but a symbol is on the device",
                      directions[direction]);
    /* A GPU takes device memory that is called host memory for what it is. */
    bool fails = (is_to_wrong && to_device) || (is_from_wrong && from_device);
    return misuse(device, call, fails ? cudaErrorInvalidValue : cudaSuccess, fix,
                  "the copy is called %s, but it is from %s memory to %s memory",
                  directions[direction], work->from.kind >= MEMORY_MANAGED ? "device" : "host",
                  work->to.kind >= MEMORY_MANAGED ? "device" : "host");
}

static Work transfer_of(Device *device, const Call *call, WorkKind kind)
{
    Work work = {kind, call->log.name, call->log.at, .arguments = *call->arguments};
    work.to = place_of(device, work.arguments.transfer.to);
    work.to.pitch = work.arguments.transfer.to_pitch;
    if (kind == WORK_COPY) {
        work.from = place_of(device, work.arguments.transfer.from);
        work.from.pitch = work.arguments.transfer.from_pitch;
    }
    return work;
}

static bool is_empty(const Call *call)
{
    return call->arguments->transfer.width == 0 || call->arguments->transfer.rows == 0;
}

/* The rules are those of "API synchronization behavior" in NVIDIA's manual. */
static bool host_waits_for(const Work *work)
{
    DeviceMemoryKind to = work->to.kind, from = work->from.kind;
    if (work->arguments.transfer.is_async)
        return to == MEMORY_PAGEABLE || (to == MEMORY_PINNED && from && from <= MEMORY_PINNED);
    return to != MEMORY_DEVICE || (from && from != MEMORY_DEVICE);
}

cudaError_t serve_copy(Device *device, Call *call)
{
    if (is_empty(call))
        return cudaSuccess;
    Work work = transfer_of(device, call, WORK_COPY);
    cudaError_t error = check_direction(device, call, &work);
    if (!error)
        error = check_place(device, call, &work.to, "destination", work.arguments.transfer.to_room);
    if (!error)
        error = check_place(device, call, &work.from, "source", work.arguments.transfer.from_room);
    work.host_waits = host_waits_for(&work);
    return error ? error : submit(device, call, work.arguments.transfer.stream, &work);
}

cudaError_t serve_fill(Device *device, Call *call)
{
    if (is_empty(call))
        return cudaSuccess;
    Work work = transfer_of(device, call, WORK_FILL);
    uint64_t size = work.arguments.transfer.value_size;
    if (contradicts(&work.to, true))
        return misuse(device, call, cudaErrorInvalidValue, "use memset for host memory",
                      "the pointer is to ordinary host memory");
    if ((size != 1 && size != 2 && size != 4) ||
        (work.to.address | work.arguments.transfer.width) % size)
        return misuse(device, call, cudaErrorInvalidValue, "align the pointer to the value's size",
                      "the range is not made of whole, aligned values");
    cudaError_t error = check_place(device, call, &work.to, "destination", 0);
    work.host_waits = host_waits_for(&work);
    return error ? error : submit(device, call, work.arguments.transfer.stream, &work);
}

/* ---- Moving ---- */

/* As much of a transfer as fits the window: whole rows, or a part of one. */
typedef struct {
    size_t row, rows, column, width;
} Piece;

static size_t offset_of(const DevicePlace *place, Piece piece, size_t row)
{
    return (piece.row + row) * place->pitch + piece.column;
}

static bool command_rows(Device *device, NoticeKind kind, const DevicePlace *place, Piece piece)
{
    uint64_t address = place->address + offset_of(place, piece, 0);
    return device_command(
        device, &(Notice){kind, .values = {address, piece.width, piece.rows, place->pitch}});
}

static void fill_window(Device *device, const Work *work, Piece piece)
{
    const DevicePlace *from = &work->from;
    if (work->kind == WORK_FILL) {
        size_t size = work->arguments.transfer.value_size;
        for (size_t at = 0; at < piece.rows * piece.width; at += size)
            memcpy(device->window + at, &work->arguments.transfer.value, size);
    } else if (!from->object) {
        command_rows(device, NOTICE_READ, from, piece);
    } else {
        for (size_t row = 0; row < piece.rows; row++)
            memcpy(device->window + row * piece.width,
                   from->object->bytes + from->offset + offset_of(from, piece, row), piece.width);
    }
}

static void empty_window(Device *device, const DevicePlace *to, Piece piece)
{
    if (!to->object)
        command_rows(device, NOTICE_WRITE, to, piece);
    for (size_t row = 0; to->object && row < piece.rows; row++)
        sim_write(device->sim, to->object, to->offset + offset_of(to, piece, row),
                  device->window + row * piece.width, piece.width);
}

static void move_through_window(Device *device, const Work *work, size_t width, size_t rows)
{
    size_t rows_at_once = MAX(WINDOW_SIZE / width, 1);
    for (Piece piece = {0}; piece.row < rows && device->end.how == DEVICE_RUNNING;) {
        piece.rows = MIN(rows - piece.row, rows_at_once);
        piece.width = MIN(width - piece.column, WINDOW_SIZE);
        fill_window(device, work, piece);
        empty_window(device, &work->to, piece);
        piece.column = (piece.column + piece.width) % width;
        piece.row += piece.column == 0 ? piece.rows : 0;
    }
}

void mirror_move(Device *device, const Block *block, bool is_to_host, size_t begin, size_t end)
{
    DevicePlace host = {.address = block->host_address + begin};
    DevicePlace mirror = {.object = block->object, .offset = begin};
    Work work = {WORK_COPY, .to = is_to_host ? host : mirror, .from = is_to_host ? mirror : host};
    move_through_window(device, &work, end - begin, 1);
}

static void move(Device *device, const Work *work, size_t width, size_t rows)
{
    const DevicePlace *to = &work->to, *from = &work->from;
    bool is_byte_fill = work->kind == WORK_FILL && work->arguments.transfer.value_size == 1;
    if (!to->object || (!from->object && !is_byte_fill)) {
        move_through_window(device, work, width, rows);
        return;
    }
    for (size_t row = 0; row < rows; row++) {
        size_t offset = to->offset + row * to->pitch;
        if (is_byte_fill)
            sim_fill(device->sim, to->object, offset, (uint8_t)work->arguments.transfer.value,
                     width);
        else
            sim_copy(device->sim, to->object, offset, from->object,
                     from->offset + row * from->pitch, width);
    }
}

/* A graph may outlive the memory that it copies. */
static bool is_still_there(Device *device, const Work *work, const SimObject *object)
{
    if (!object || !object->freed)
        return true;
    Finding *finding =
        finding_new(FINDING_USE_AFTER_FREE, work->at, "free it after the graph's last launch",
                    "a graph runs this %s after %s was freed", work->name, object->name);
    finding->other = object->freed_at;
    finding->note = g_strdup("it was freed here");
    findings_add(sim_findings(device->sim), finding);
    return false;
}

static void add_hazard(Device *device, const Turn *turn, const DevicePlace *place, TouchKind kind)
{
    const Arguments *arguments = &turn->work->arguments;
    if (place->object) {
        ByteSet bytes = byteset_of_rows(place->offset, arguments->transfer.width,
                                        arguments->transfer.rows, place->pitch);
        hazards_add(device, turn, (Touch){place->object, kind, .bytes = bytes}, false);
    }
}

void perform_transfer(Device *device, Turn *turn)
{
    const Work *work = turn->work;
    const DevicePlace *to = &work->to, *from = &work->from;
    size_t width = work->arguments.transfer.width, rows = work->arguments.transfer.rows;
    if (!is_still_there(device, work, to->object) || !is_still_there(device, work, from->object))
        return;

    add_hazard(device, turn, from, TOUCH_READ);
    add_hazard(device, turn, to, TOUCH_WRITE);
    for (size_t row = 0; from->object && to->kind != MEMORY_DEVICE && row < rows; row++)
        sim_check_result(device->sim, from->object, from->offset + row * from->pitch, width);
    if (from->object && to->kind != MEMORY_DEVICE)
        shortfall_check_copy(device, work);
    device->moving = work;
    move(device, work, width, rows);
    device->moving = NULL;

    DeviceCall *log = turn->log;
    log->to = *to;
    log->from = *from;
    log->bytes = width * rows;
    log->rows = rows;
    log->is_async = !work->host_waits;
    if (from->kind >= MEMORY_MANAGED)
        guard_note_write(device, to->object, log->bytes, log);

    DeviceMemoryKind slowest = from->kind ? MIN(to->kind, from->kind) : to->kind;
    double rate = slowest == MEMORY_PAGEABLE ? PAGEABLE_RATE
                  : slowest == MEMORY_PINNED ? PINNED_RATE
                                             : DEVICE_RATE;
    turn->clock->milliseconds += TRANSFER_LATENCY + (double)log->bytes / rate;
}
