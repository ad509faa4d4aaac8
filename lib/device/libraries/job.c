#include "device/libraries/job.h"

#include "device/graph.h"
#include "device/hazards.h"
#include "device/libraries/operands.h"
#include "device/timeline.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* What the host does in the time that it takes to simulate one instruction of a warp. */
enum { FLOPS_PER_INSTRUCTION = 256, ELEMENTS_PER_INSTRUCTION = 4, INSTRUCTIONS_PER_ITEM = 100 };

#define MOST_ELEMENTS 0x1p31 /* in one operand, which is what OpenBLAS can count */

/* One item of a batch. */
typedef struct {
    Errand errand;
    Placed placed[MAX_OPERANDS];
} Item;

/* The packed copies of an item's operands. */
typedef struct {
    double *of[MAX_OPERANDS];
} Numbers;

static void numbers_clear(Numbers *numbers)
{
    for (int i = 0; i < MAX_OPERANDS; i++)
        g_free(numbers->of[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Numbers, numbers_clear)

#define FOR_OPERANDS(i, job) for (uint32_t i = 0; i < (job)->operand_count; i++)

static size_t doubles_in(const Operand *operand)
{
    return (size_t)operand_count(operand) * type_parts(operand->type);
}

/* ---- Finding the operands ---- */

static bool is_zero(const Placed *scalar)
{
    double number[2] = {0};
    if (scalar->operand->is_on_host)
        memcpy(number, scalar->operand->numbers, sizeof number);
    else if (sim_is_defined(scalar->object, scalar->begin, scalar->end - scalar->begin))
        placed_load(scalar, number);
    else
        return false;
    return number[0] == 0 && number[1] == 0;
}

static bool item_place(Item *item)
{
    const Job *job = item->errand.job;
    FOR_OPERANDS (i, job) {
        const Operand *operand = &job->operands[i];
        Placed *placed = &item->placed[i];
        *placed = (Placed){operand, .is_read = operand->is_read};
        if (operand->factor && is_zero(&item->placed[operand->factor - 1]))
            placed->is_read = false;
        bool is_shared = sim_object_near(item->errand.client->device->sim, operand->address);
        bool is_in_memory = operand->is_on_host ? operand->is_written && is_shared
                                                : operand->is_written || placed->is_read;
        if (is_in_memory && operand_count(operand) > 0 &&
            !operand_place(&item->errand, operand, placed))
            return false;
    }
    return true;
}

static bool is_affordable(const Errand *errand)
{
    const Job *job = errand->job;
    Device *device = errand->client->device;
    double cost = INSTRUCTIONS_PER_ITEM + MAX(job->flops, job->effort) / FLOPS_PER_INSTRUCTION;
    bool is_vast = false;
    FOR_OPERANDS (i, job) {
        cost += operand_count(&job->operands[i]) / ELEMENTS_PER_INSTRUCTION;
        is_vast |= operand_count(&job->operands[i]) >= MOST_ELEMENTS;
    }
    if (!sim_spend_budget(device->sim, (uint64_t)MIN(cost * (double)job->batch, 0x1p50))) {
        Finding *finding =
            finding_new(FINDING_HANG, errand->at, "check the sizes, and the number of calls",
                        "%s takes the work past its budget of instructions", errand->name);
        finding->is_timeout = true;
        device_report(device, finding);
        device_stop(device, DEVICE_HUNG);
    } else if (is_vast) {
        device_report(device,
                      finding_new(FINDING_UNSUPPORTED, errand->at, "run this program on a GPU",
                                  "the simulator lacks %s on 2^31 elements or more", errand->name));
        device_stop(device, DEVICE_UNSUPPORTED);
    }
    return device_is_running(device);
}

static void drop_footprint(Device *device)
{
    g_autoptr(GArray) touches = footprint_take(device->footprint, &(bool){false});
    for (guint i = 0; i < touches->len; i++)
        g_free(g_array_index(touches, Touch, i).bytes.bits);
}

/* A wrong size is better told as such than as a lack of time, so the bounds come first. */
static bool is_feasible(Item *item)
{
    bool is_placed = item_place(item);
    drop_footprint(item->errand.client->device);
    return is_placed && is_affordable(&item->errand);
}

bool job_is_feasible(const Call *call, const Job *job)
{
    Item item = {
        .errand = {call->client, call->context->ordinal, call->name, call->at, .job = job}};
    bool is_so = is_feasible(&item);
    if (!call->context->fault)
        call->context->fault = item.errand.fault;
    return is_so;
}

/* ---- One item ---- */

static Numbers item_compute(const Item *item, bool follows_doubts)
{
    const Job *job = item->errand.job;
    Numbers numbers = {0};
    FOR_OPERANDS (i, job) {
        const Placed *placed = &item->placed[i];
        const Operand *operand = placed->operand;
        numbers.of[i] = g_new0(double, doubles_in(operand) + 1);
        if (!placed->is_read)
            continue;
        if (operand->is_on_host)
            memcpy(numbers.of[i], operand->numbers, doubles_in(operand) * sizeof(double));
        else if (placed->object)
            placed_load(placed, numbers.of[i]);
        if (follows_doubts && placed->object)
            placed_load_doubts(placed, numbers.of[i]);
    }
    job->compute(job, numbers.of);
    return numbers;
}

static SimOrigin item_origin(const Item *item)
{
    SimOrigin origin = 0;
    FOR_OPERANDS (i, item->errand.job)
        if (!origin && item->placed[i].is_read && item->placed[i].object)
            origin = placed_origin(&item->errand, &item->placed[i]);
    return origin;
}

static void deliver_to_host(Work *work, const Operand *operand, const double *numbers)
{
    size_t count = (size_t)operand_count(operand), size = count * type_size(operand->type);
    g_autofree void *bytes = g_malloc(size + 1);
    Task task = work->task;
    task.to.address = operand->address;
    elements_store(operand->type, bytes, numbers, count);
    transfer_host_bytes(work->client, &task, bytes, size, true);
    work->log->bytes_to_host += size;
}

static void check_earlier_items(const Item *item)
{
    const Errand *errand = &item->errand;
    Device *device = errand->client->device;
    FOR_OPERANDS (i, errand->job) {
        const Placed *placed = &item->placed[i];
        size_t byte = placed->object && placed->operand->is_written && errand->item > 0
                          ? placed_first_written(placed, device->footprint)
                          : NO_BYTE;
        if (byte != NO_BYTE && device->options.sim.checks)
            device_report(device,
                          finding_new(FINDING_RACE, errand->at,
                                      "the items of a batch run side by side, so their results "
                                      "must lie apart: check the stride, which counts elements",
                                      "%s: %s of item %" PRId64
                                      " overlaps an earlier item's, at byte %zu of %s",
                                      errand->name, placed->operand->name, errand->item, byte,
                                      placed->object->name));
    }
}

static void item_run(Work *work, const Item *item)
{
    Device *device = work->client->device;
    SimOrigin origin = item_origin(item);
    check_earlier_items(item);
    g_auto(Numbers) numbers = item_compute(item, false);
    g_auto(Numbers) doubts = origin ? item_compute(item, true) : (Numbers){0};
    FOR_OPERANDS (i, item->errand.job) {
        const Placed *placed = &item->placed[i];
        const Operand *operand = placed->operand;
        if (placed->object && (operand->is_written || !operand->may_overlap))
            placed_mark(placed, device->footprint);
        if (!operand->is_written)
            continue;
        if (placed->object)
            placed_store(placed, numbers.of[i]);
        else if (operand->is_on_host)
            deliver_to_host(work, operand, numbers.of[i]);
        if (origin && placed->object)
            placed_store_doubts(&item->errand, placed, doubts.of[i], origin);
        else if (origin && operand->is_on_host)
            sim_report_use(device->sim, origin);

        const Allocation *allocation =
            placed->object ? allocation_of(device, placed->object) : NULL;
        if (allocation && allocation->allocator == ALLOCATOR_REGISTERED)
            mirror_move(allocation, true, placed->begin, placed->end);
    }
}

/* ---- The whole job ---- */

static void check_overlap(const Work *work, const Touch *read, const Touch *written)
{
    size_t byte = byteset_first_common(&read->bytes, &written->bytes);
    if (byte != NO_BYTE && work->client->device->options.sim.checks)
        device_report(work->client->device,
                      finding_new(FINDING_ALIASING, work->task.at,
                                  "give the result memory of its own: a GPU may write a part of it "
                                  "before it has read all of the input",
                                  "%s writes its result over its input, at byte %zu of %s",
                                  work->task.name, byte, read->object->name));
}

static void note_footprint(Work *work, const Job *job)
{
    Device *device = work->client->device;
    g_autoptr(GArray) touches = footprint_take(device->footprint, &(bool){false});
    Touch *first = (Touch *)(void *)touches->data;
    bool is_reduction = false; /* which writes only when it has read everything */
    FOR_OPERANDS (i, job)
        is_reduction |= job->operands[i].sums_up_all;
    for (guint r = 0; r < touches->len && !is_reduction; r++)
        for (guint w = 0; w < touches->len && first[r].kind == TOUCH_READ; w++)
            if (first[w].kind == TOUCH_WRITE && first[w].object == first[r].object)
                check_overlap(work, &first[r], &first[w]);
    for (guint i = 0; i < touches->len; i++) {
        if (first[i].kind == TOUCH_WRITE)
            guard_note_write(device, first[i].object, byteset_count(&first[i].bytes), work->log);
        hazards_add(work, first[i], false);
    }
}

/* Last, since the items' inputs may overlap. */
static void spoil_inputs(Item *item)
{
    const Job *job = item->errand.job;
    FOR_OPERANDS (i, job)
        for (item->errand.item = 0;
             job->operands[i].is_spoilt && item->errand.item < job->batch && item_place(item);
             item->errand.item++)
            placed_spoil(&item->errand, &item->placed[i]);
}

static void set_duration(Work *work, const Job *job)
{
    static const MathKind kinds[] = {
        [TYPE_HALF] = MATH_HALF,   [TYPE_BFLOAT] = MATH_HALF,   [TYPE_TF32] = MATH_TF32,
        [TYPE_FLOAT] = MATH_FLOAT, [TYPE_DOUBLE] = MATH_DOUBLE, [TYPE_INT8] = MATH_INT8};
    RoutineArray arrays[MAX_OPERANDS];
    Routine routine = {arrays, 0, job->flops * (double)job->batch, kinds[job->multiplies],
                       work->stream->context->ordinal};
    FOR_OPERANDS (i, job) {
        const Operand *operand = &job->operands[i];
        DevicePlace place = place_of(work->client, operand->address);
        bool is_each_items = operand->batch_step || operand->is_listed;
        bool is_read = operand->is_read;
        if (operand->factor && job->operands[operand->factor - 1].is_on_host)
            is_read = !is_zero(&(Placed){.operand = &job->operands[operand->factor - 1]});
        double bytes = operand_count(operand) * (double)type_size(operand->type) *
                       (is_each_items ? (double)job->batch : 1);
        if (place.object && !operand->is_on_host && bytes > 0 && (is_read || operand->is_written))
            arrays[routine.array_count++] =
                (RoutineArray){place.object, place.offset, (uint64_t)MIN(bytes, 0x1p50), is_read,
                               operand->is_written};
    }
    timeline_time_routine(work, &routine);
}

void job_excuse_time(Device *device, double since)
{
    if (device->options.sim.instruction_budget)
        device->serving_seconds -= thread_cpu_seconds() - since;
}

static WorkState run_job(Work *work)
{
    Device *device = work->client->device;
    const Job *job = g_bytes_get_data(work->task.payload, NULL);
    Item item = {.errand = {work->client, work->stream->context->ordinal, work->task.name,
                            work->task.at, .job = job}};
    set_duration(work, job);
    if (device->options.kernels == KERNELS_ONLY_TIMED || device->options.idles_libraries)
        return WORK_FINISHED;

    double began = thread_cpu_seconds();
    bool can_go_on = is_feasible(&item);
    for (; can_go_on && item.errand.item < job->batch && item_place(&item); item.errand.item++) {
        item_run(work, &item);
        if (device_is_cancelled(device))
            device_stop(device, DEVICE_CANCELLED);
        can_go_on = device_is_running(device);
    }
    if (item.errand.item == job->batch)
        spoil_inputs(&item);
    note_footprint(work, job);
    if (!work->stream->context->fault)
        work->stream->context->fault = item.errand.fault;
    job_excuse_time(device, began);
    return WORK_FINISHED;
}

const WorkType library_work = {run_job, CALL_LIBRARY, .node_type = cudaGraphNodeTypeKernel};

/* ---- Submitting ---- */

static void job_free(void *data)
{
    Job *job = data;
    if (job->clear)
        job->clear(job);
    g_free(job);
}

static cudaError_t take_from_host(Call *call, Operand *operand)
{
    uint8_t bytes[MAX_HOST_NUMBERS * sizeof(double)];
    size_t count = (size_t)operand_count(operand);
    if (!operand->is_read)
        return call_check_host_pointer(call, operand->name, operand->address);
    cudaError_t error =
        call_read(call, operand->name, operand->address, bytes, count * type_size(operand->type));
    if (!error)
        elements_load(operand->type, bytes, operand->numbers, count);
    return error;
}

cudaError_t job_submit(Call *call, uint64_t stream, Job *job, size_t size)
{
    job = g_memdup2(job, size);
    g_autoptr(GBytes) payload = g_bytes_new_with_free_func(job, size, job_free, job);
    call->log->kind = CALL_LIBRARY;
    cudaError_t error = call->context->sticky;
    bool has_result = false;
    FOR_OPERANDS (i, job) {
        if (!error && job->operands[i].is_on_host)
            error = take_from_host(call, &job->operands[i]);
        has_result |= job->operands[i].is_on_host && job->operands[i].is_written;
    }
    const Stream *target = error ? NULL : stream_find(call, stream);
    if (!target)
        return error ? error : BAD_HANDLE;
    if (has_result && (error = capture_forbids(call, target)))
        return error;

    Task task = task_of(call, &library_work);
    task.payload = payload;
    task.needs_host = has_result || call->client->shared.registered->len > 0;
    call->client->time += (uint64_t)model_gpu(call->device->model)->speeds.launch_call_ns;
    /* A job that has something to clear is large, and should not pile up. */
    return submit(call, stream, &task,
                  has_result                      ? SUBMIT_AWAITED
                  : task.needs_host || job->clear ? SUBMIT_PROMPT
                                                  : SUBMIT_HELD);
}
