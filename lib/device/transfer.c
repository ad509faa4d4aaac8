/* Copies and fills as work: moving the bytes. The client's own memory goes through a window. */
#include "device/hazards.h"
#include "device/timeline.h"
#include "device/virtual_memory.h"
#include "sim/mirrors.h"

#include <string.h>

/* As much of a transfer as fits the window: whole rows, or a part of one. */
typedef struct {
    size_t row, rows, column, width;
} Piece;

/* One end of a transfer. With no object and no bytes, it is in the client's memory. */
typedef struct {
    DevicePlace place;
    uint8_t *bytes;
} End;

typedef struct {
    Client *client;
    const Task *task;     /* to explain a fault; may be NULL */
    const Work *download; /* if unwritten bytes are to be poisoned */
    End to, from;
    size_t width, rows;
    uint64_t value, value_size; /* of a fill, which has no source */
} Transfer;

static size_t offset_of(const End *end, Piece piece, size_t row)
{
    return (piece.row + row) * end->place.pitch + piece.column;
}

static bool is_clients(const End *end)
{
    return !end->place.object && !end->bytes;
}

static bool command_rows(Channel *channel, NoticeKind kind, const End *end, Piece piece)
{
    uint64_t address = end->place.address + offset_of(end, piece, 0);
    Notice notice = {kind, .values = {address, piece.width, piece.rows, end->place.pitch}};
    return channel_command(channel, notice, NULL);
}

static bool fill_window(const Transfer *transfer, Channel *channel, uint8_t *window, Piece piece)
{
    const End *from = &transfer->from;
    const SimObject *object = from->place.object;
    if (transfer->value_size) {
        for (size_t at = 0; at < piece.rows * piece.width; at += transfer->value_size)
            memcpy(window + at, &transfer->value, transfer->value_size);
        return true;
    }
    if (is_clients(from))
        return command_rows(channel, NOTICE_READ, from, piece);
    const uint8_t *bytes = object ? object->bytes + from->place.offset : from->bytes;
    for (size_t row = 0; row < piece.rows; row++) {
        size_t offset = offset_of(from, piece, row);
        memcpy(window + row * piece.width, bytes + offset, piece.width);
        if (transfer->download)
            unwritten_poison(transfer->download, from->place.offset + offset,
                             window + row * piece.width, piece.width,
                             transfer->to.place.address + offset_of(&transfer->to, piece, row));
    }
    return true;
}

static bool empty_window(const Transfer *transfer, Channel *channel, const uint8_t *window,
                         Piece piece)
{
    const End *to = &transfer->to;
    if (is_clients(to))
        return command_rows(channel, NOTICE_WRITE, to, piece);
    for (size_t row = 0; row < piece.rows; row++) {
        const uint8_t *bytes = window + row * piece.width;
        if (to->bytes)
            memcpy(to->bytes + offset_of(to, piece, row), bytes, piece.width);
        else
            sim_write(transfer->client->device->sim, to->place.object,
                      to->place.offset + offset_of(to, piece, row), bytes, piece.width);
    }
    return true;
}

static void move_through_window(const Transfer *transfer)
{
    size_t width = transfer->width, rows_at_once = MAX(WINDOW_SIZE / width, 1);
    Client *client = transfer->client;
    Channel *channel = client_listener(client);
    g_autofree uint8_t *own_window = channel ? NULL : g_malloc(WINDOW_SIZE);
    uint8_t *window = channel ? channel->window : own_window;
    client->moving = transfer->task;
    for (Piece piece = {0}; piece.row < transfer->rows;) {
        piece.rows = MIN(transfer->rows - piece.row, rows_at_once);
        piece.width = MIN(width - piece.column, WINDOW_SIZE);
        if (!fill_window(transfer, channel, window, piece) ||
            !empty_window(transfer, channel, window, piece))
            break;
        piece.column = (piece.column + piece.width) % width;
        piece.row += piece.column == 0 ? piece.rows : 0;
    }
    client->moving = NULL;
}

void mirror_move(const Allocation *allocation, bool is_to_host, size_t begin, size_t end)
{
    End host = {.place = {.address = allocation->host_address + begin}};
    End mirror = {.place = {.object = allocation->object, .offset = begin}};
    move_through_window(&(Transfer){allocation->sharer, .to = is_to_host ? host : mirror,
                                    .from = is_to_host ? mirror : host, .width = end - begin,
                                    .rows = 1});
}

void transfer_host_bytes(Client *client, const Task *task, void *bytes, size_t size,
                         bool is_to_host)
{
    End host = {.place = {.address = is_to_host ? task->to.address : task->from.address}};
    End ours = {.bytes = bytes};
    if (size)
        move_through_window(&(Transfer){client, task, .to = is_to_host ? host : ours,
                                        .from = is_to_host ? ours : host, .width = size,
                                        .rows = 1});
}

void mirror_keep(Allocation *registered)
{
    if (!registered->is_mapped)
        sim_keep_mirror(registered->sharer->device->sim, registered->object);
    registered->is_mapped = true;
}

static void fetch_mirror(SimObject *mirror, void *registered)
{
    mirror_keep(registered);
    mirror_move(registered, false, 0, mirror->size);
}

void mirror_open(Allocation *registered)
{
    sim_add_mirror(registered->sharer->device->sim, registered->object, registered->host_address,
                   fetch_mirror, registered);
}

static Transfer transfer_for(Client *client, const Task *task)
{
    const Arguments *arguments = &task->arguments;
    Transfer transfer = {client,
                         task,
                         .to.place = task->to,
                         .from.place = task->from,
                         .width = arguments->transfer.width,
                         .rows = arguments->transfer.rows};
    if (task->type == &fill_work) {
        transfer.value = arguments->transfer.value;
        transfer.value_size = arguments->transfer.value_size;
    } else if (task->payload) {
        transfer.from =
            (End){{.pitch = transfer.width}, (void *)g_bytes_get_data(task->payload, NULL)};
    }
    return transfer;
}

GBytes *transfer_stage(Client *client, const Task *task)
{
    Transfer transfer = transfer_for(client, task);
    size_t size = transfer.width * transfer.rows;
    transfer.to = (End){{.pitch = transfer.width}, g_malloc0(size)};
    move_through_window(&transfer);
    return g_bytes_new_take(transfer.to.bytes, size);
}

static void move(const Transfer *transfer)
{
    Sim *sim = transfer->client->device->sim;
    const DevicePlace *to = &transfer->to.place, *from = &transfer->from.place;
    if (!to->object || (!from->object && transfer->value_size != 1)) {
        move_through_window(transfer);
        return;
    }
    for (size_t row = 0; row < transfer->rows; row++) {
        size_t offset = to->offset + row * to->pitch;
        if (transfer->value_size)
            sim_fill(sim, to->object, offset, (uint8_t)transfer->value, transfer->width);
        else
            sim_copy(sim, to->object, offset, from->object, from->offset + row * from->pitch,
                     transfer->width);
        if (transfer->download)
            unwritten_poison(transfer->download, from->offset + row * from->pitch,
                             to->object->bytes + offset, transfer->width,
                             to->address + row * to->pitch);
    }
}

static void report_freed(const Work *work, const char *what, SourceLine freed_at)
{
    Finding *finding =
        finding_new(FINDING_USE_AFTER_FREE, work->task.at,
                    work->is_in_graph ? "free it after the graph's last launch"
                                      : "free it only after its last use",
                    "%s runs this %s after %s was freed",
                    work->is_in_graph ? "a graph" : work->stream->name, work->task.name, what);
    finding->other = freed_at;
    finding->note = freed_at.file ? g_strdup("it was freed here") : NULL;
    device_report(work->client->device, finding);
}

/* A GPU cannot tell, and makes the copy. */
static void check_host_buffer(const Work *work, uint64_t address)
{
    Device *device = work->client->device;
    Notice question = {NOTICE_WAS_FREED, .values = {address}};
    Arguments answer;
    if (device->options.sim.checks &&
        channel_command(client_listener(work->client), question, &answer) &&
        answer.host_buffer.kind == HOST_FREED)
        report_freed(work, "its buffer on the host",
                     lines_find(device->lines, &answer.host_buffer.frame, 1));
}

/* A graph may outlive the memory that it copies, and another stream may free it first. */
static bool is_still_there(const Work *work, DevicePlace *end)
{
    if (work->is_in_graph && !mapping_follow(work, end))
        return false;
    if (work->is_in_graph && !end->object && end->address)
        check_host_buffer(work, end->address);
    if (!end->object || !end->object->freed)
        return true;
    report_freed(work, end->object->name, end->object->freed_at);
    return false;
}

size_t transfer_span(const Task *task, const DevicePlace *end)
{
    return (task->arguments.transfer.rows - 1) * end->pitch + task->arguments.transfer.width;
}

static void add_hazard(const Work *work, const DevicePlace *place, TouchKind kind)
{
    const Arguments *arguments = &work->task.arguments;
    const Allocation *registered =
        place->object ? NULL : registered_allocation(work->client, place->address);
    const SimObject *object = registered ? registered->object : place->object;
    size_t offset = registered ? place->address - registered->host_address : place->offset;
    /* A part of the host's buffer may have been registered since the copy was checked. */
    if (!object || transfer_span(&work->task, place) > object->size - offset)
        return;
    ByteSet bytes =
        byteset_of_rows(offset, arguments->transfer.width, arguments->transfer.rows, place->pitch);
    hazards_add(work, (Touch){object, kind, .bytes = bytes}, false);
}

static WorkState run_transfer(Work *work)
{
    Device *device = work->client->device;
    DevicePlace *to = &work->task.to, *from = &work->task.from;
    if (!is_still_there(work, to) || !is_still_there(work, from))
        return WORK_FINISHED;

    Transfer transfer = transfer_for(work->client, &work->task);
    add_hazard(work, from, TOUCH_READ);
    add_hazard(work, to, TOUCH_WRITE);
    for (size_t row = 0; from->object && to->kind != MEMORY_DEVICE && row < transfer.rows; row++)
        sim_check_result(device->sim, from->object, from->offset + row * from->pitch,
                         transfer.width);
    if (from->object && to->kind <= MEMORY_PINNED)
        transfer.download = work;
    move(&transfer);

    DeviceCall *log = work->log;
    log->to = *to;
    log->from = *from;
    log->bytes = transfer.width * transfer.rows;
    log->rows = transfer.rows;
    if (from->kind >= MEMORY_MANAGED)
        guard_note_write(device, to->object, log->bytes, log);
    timeline_time_transfer(work);
    return WORK_FINISHED;
}

const WorkType copy_work = {run_transfer, CALL_COPY, .node_type = cudaGraphNodeTypeMemcpy};
const WorkType fill_work = {run_transfer, CALL_FILL, .node_type = cudaGraphNodeTypeMemset};
