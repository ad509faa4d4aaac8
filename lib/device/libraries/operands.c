#include "device/libraries/operands.h"

#include "device/allocation.h"
#include "device/virtual_memory.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

__extension__ typedef __int128 Wide; /* no product of an extent and a step overflows it */

/* ---- Placing ---- */

/* Reports "NAME: OPERAND ...". What the job should have written is then no further mistake. */
G_GNUC_PRINTF(5, 6)
static Finding *complaint(const Errand *errand, const Operand *operand, FindingKind kind,
                          const char *fix, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *item = errand->job->batch > 1 && errand->item >= 0
                                ? g_strdup_printf(" of item %" PRId64, errand->item)
                                : g_strdup("");
    Finding *finding =
        finding_new(kind, errand->at, fix, "%s: %s%s %s", errand->name, operand->name, item, what);
    finding->effects = 1U << FINDING_UNINITIALIZED;
    return finding;
}

static char *describe_shape(const Operand *operand)
{
    const int64_t *extents = operand->extents;
    bool is_matrix = operand->step_name && g_str_has_prefix(operand->step_name, "ld");
    GString *text = g_string_new(NULL);
    if (is_matrix)
        g_string_printf(text, "%" PRId64 " rows and %" PRId64 " columns", extents[0], extents[1]);
    else
        g_string_printf(text, "%.0f element%s", operand_count(operand),
                        operand_count(operand) == 1 ? "" : "s");
    if (operand->step_name)
        g_string_append_printf(text, " with %s = %" PRId64, operand->step_name,
                               operand->steps[is_matrix]);
    return g_string_free(text, false);
}

/* NULL if all is well. Begin and end are in bytes from the address. */
static Finding *check_range(Errand *errand, const Operand *operand, uint64_t address, Wide begin,
                            Wide end, const SimObject *object)
{
    if (!object) {
        errand->fault = cudaErrorIllegalAddress;
        return complaint(errand, operand, FINDING_INVALID_POINTER,
                         operand->place_fix
                             ? operand->place_fix
                             : "allocate it with cudaMalloc, and copy the data there",
                         address ? "points to the host's memory, which the GPU cannot reach"
                                 : "is a null pointer");
    }
    if (object->freed) {
        Finding *finding =
            complaint(errand, operand, FINDING_USE_AFTER_FREE, "free it only after its last use",
                      "is in %s, which has been freed", object->name);
        finding->other = object->freed_at;
        finding->note = g_strdup("it was freed here");
        return finding;
    }
    const SimMapping *mapping = sim_mapping_at(object, address);
    SimGpuSet users = !mapping              ? (SimGpuSet)~object->barred
                      : operand->is_written ? mapping->writers
                                            : mapping->readers;
    if (!(users >> errand->gpu & 1)) {
        errand->fault = cudaErrorIllegalAddress;
        return complaint(
            errand, operand, FINDING_INVALID_POINTER,
            object->barred == SIM_ALL_GPUS
                ? "map memory there, and call cuMemSetAccess"
                : "make a handle for each device, and call cudaSetDevice before you use it",
            "is in %s, which device %u cannot reach", object->name, errand->gpu);
    }
    if (address % type_size(operand->type)) {
        errand->fault = cudaErrorMisalignedAddress;
        return complaint(errand, operand, FINDING_MISALIGNED,
                         "advance the pointer by whole elements",
                         "is not aligned to its elements' %zu bytes", type_size(operand->type));
    }
    Wide offset = (Wide)address - start_seen_from(object, address);
    if (offset + begin >= 0 && offset + end <= object->size)
        return NULL;
    Device *device = errand->client->device;
    if (mapping && mapping_room(device, (uint64_t)(address + end - 1)) != UINT64_MAX) {
        device_stop(device, DEVICE_UNSUPPORTED);
        return finding_new(FINDING_UNSUPPORTED, errand->at, "run this program on a GPU",
                           "the simulator lacks %s on an array that lies in several mappings",
                           errand->name);
    }
    g_autofree char *shape = describe_shape(operand);
    return complaint(errand, operand, FINDING_OUT_OF_BOUNDS,
                     operand->extent_fix ? operand->extent_fix
                                         : "compare the sizes with the allocation's, in bytes",
                     "has %s, and so takes bytes %.0f to %.0f of %s, which has %zu", shape,
                     (double)(offset + begin), (double)(offset + end - 1), object->name,
                     object->size);
}

static bool place_at(Errand *errand, const Operand *operand, uint64_t address, Wide skipped,
                     Placed *placed)
{
    Device *device = errand->client->device;
    Wide size = type_size(operand->type), begin = skipped * size, end = begin + size;
    for (int i = 0; i < MAX_RANK; i++)
        *(operand->steps[i] < 0 ? &begin : &end) +=
            (Wide)(operand->extents[i] - 1) * operand->steps[i] * size;
    SimObject *object = sim_object_near(device->sim, address);
    Finding *finding = check_range(errand, operand, address, begin, end, object);
    if (finding) {
        device_report(device, finding);
        return false;
    }
    Wide offset = (Wide)address - start_seen_from(object, address);
    placed->object = object;
    placed->offset = (size_t)(offset + skipped * size);
    placed->begin = (size_t)(offset + begin);
    placed->end = (size_t)(offset + end);
    const Allocation *allocation = allocation_of(device, object);
    if (allocation->allocator == ALLOCATOR_REGISTERED)
        mirror_move(allocation, false, placed->begin, placed->end);
    return true;
}

static bool read_listed_pointer(Errand *errand, const Operand *operand, uint64_t *address)
{
    g_autofree char *name = g_strconcat("the array of pointers to ", operand->name, NULL);
    Operand list = operand_new(name, operand->address, TYPE_INT64);
    list.extents[0] = errand->job->batch;
    list.place_fix = "the GPU reads the array of pointers, so copy that to the device too";
    list.unset_fix = "give it a device pointer for each item of the batch";
    Errand whole = *errand;
    whole.item = -1;
    Placed placed = {&list, .is_read = true};
    if (!place_at(&whole, &list, list.address, 0, &placed)) {
        errand->fault = whole.fault;
        return false;
    }
    Device *device = errand->client->device;
    list.extents[0] = 1;
    placed.begin = placed.offset += (size_t)errand->item * sizeof *address;
    placed.end = placed.begin + sizeof *address;
    SimOrigin origin = placed_origin(&whole, &placed);
    if (origin)
        sim_report_use(device->sim, origin);
    placed_mark(&placed, device->footprint);
    memcpy(address, placed.object->bytes + placed.offset, sizeof *address);
    return !origin || device->options.sim.tag;
}

bool operand_place(Errand *errand, const Operand *operand, Placed *placed)
{
    uint64_t address = operand->address;
    if (operand->is_listed && !read_listed_pointer(errand, operand, &address))
        return false;
    Wide skipped = operand->start + (Wide)errand->item * operand->batch_step;
    return place_at(errand, operand, address, skipped, placed);
}

/* ---- Walking ---- */

/* Elements that lie side by side. */
typedef struct {
    size_t offset; /* in the object */
    size_t index;  /* of their first double in the packed copy */
    size_t count;
} Run;

typedef struct {
    const Placed *placed;
    int64_t row, column; /* the next; columns count on through the third dimension */
    Run run;
} Walk;

static bool walk_on(Walk *walk)
{
    const Operand *operand = walk->placed->operand;
    const int64_t *extents = operand->extents, *steps = operand->steps;
    for (; walk->column < extents[1] * extents[2]; walk->column++, walk->row = 0) {
        int64_t column = walk->column, row = walk->row, end = extents[0];
        if (operand->part == PART_LOWER)
            row = MAX(row, column + operand->skips_diagonal);
        else if (operand->part == PART_UPPER)
            end = MIN(end, column + !operand->skips_diagonal);
        if (row >= end)
            continue;
        int64_t element =
            row * steps[0] + column % extents[1] * steps[1] + column / extents[1] * steps[2];
        walk->row = steps[0] == 1 ? end : row + 1;
        walk->run = (Run){walk->placed->offset + (size_t)element * type_size(operand->type),
                          (size_t)(column * extents[0] + row) * type_parts(operand->type),
                          (size_t)(walk->row - row)};
        return true;
    }
    return false;
}

#define FOR_RUNS(walk, of) for (Walk walk = {.placed = (of)}; walk_on(&(walk));)

void placed_load(const Placed *placed, double *numbers)
{
    const Operand *operand = placed->operand;
    FOR_RUNS (walk, placed) {
        double *first = numbers + walk.run.index;
        elements_load(operand->type, placed->object->bytes + walk.run.offset, first,
                      walk.run.count);
        if (operand->rounded_to)
            numbers_round(operand->rounded_to, first, walk.run.count * type_parts(operand->type));
    }
}

void placed_store(const Placed *placed, const double *numbers)
{
    ElementType type = placed->operand->type;
    FOR_RUNS (walk, placed) {
        elements_store(type, placed->object->bytes + walk.run.offset, numbers + walk.run.index,
                       walk.run.count);
        sim_define(placed->object, walk.run.offset, walk.run.count * type_size(type));
    }
}

void placed_mark(const Placed *placed, Footprint *footprint)
{
    const Operand *operand = placed->operand;
    FOR_RUNS (walk, placed)
        footprint_mark(footprint, placed->object, operand->is_written ? TOUCH_WRITE : TOUCH_READ,
                       walk.run.offset, walk.run.count * type_size(operand->type));
}

size_t placed_first_written(const Placed *placed, const Footprint *footprint)
{
    size_t byte = NO_BYTE;
    for (Walk walk = {.placed = placed}; byte == NO_BYTE && walk_on(&walk);)
        byte = footprint_first_written(footprint, placed->object, walk.run.offset,
                                       walk.run.count * type_size(placed->operand->type));
    return byte;
}

/* ---- Undefined values ---- */

static SimOrigin origin_of_element(const Errand *errand, const Placed *placed, size_t offset)
{
    const Operand *operand = placed->operand;
    while (sim_is_defined(placed->object, offset, 1))
        offset++;
    SimOrigin origin = sim_origin_at(placed->object, offset);
    if (origin)
        return origin;
    Finding *finding =
        complaint(errand, operand, FINDING_UNINITIALIZED,
                  operand->unset_fix ? operand->unset_fix
                                     : "cudaMalloc does not clear memory: copy all of the data in "
                                       "first, and check the sizes and strides",
                  "takes element %zu of %s, which nothing has written",
                  offset / type_size(operand->type), placed->object->name);
    finding->effects = 0;
    finding->subject = (uintptr_t)placed->object;
    return sim_origin_for(errand->client->device->sim, finding);
}

SimOrigin placed_origin(const Errand *errand, const Placed *placed)
{
    if (sim_is_defined(placed->object, placed->begin, placed->end - placed->begin))
        return 0;
    size_t size = type_size(placed->operand->type);
    FOR_RUNS (walk, placed)
        if (!sim_is_defined(placed->object, walk.run.offset, walk.run.count * size))
            return origin_of_element(errand, placed, walk.run.offset);
    return 0;
}

void placed_load_doubts(const Placed *placed, double *numbers)
{
    ElementType type = placed->operand->type;
    size_t size = type_size(type_of_parts(type));
    FOR_RUNS (walk, placed)
        for (size_t i = 0; i < walk.run.count * type_parts(type); i++)
            if (!sim_is_defined(placed->object, walk.run.offset + i * size, size))
                numbers[walk.run.index + i] = NAN;
}

void placed_store_doubts(const Errand *errand, const Placed *placed, const double *numbers,
                         SimOrigin origin)
{
    ElementType type = placed->operand->type;
    size_t size = type_size(type_of_parts(type));
    FOR_RUNS (walk, placed)
        for (size_t i = 0; i < walk.run.count * type_parts(type); i++)
            if (isnan(numbers[walk.run.index + i]) || placed->operand->sums_up_all)
                sim_undefine(errand->client->device->sim, placed->object,
                             walk.run.offset + i * size, size, origin);
}

void placed_spoil(const Errand *errand, const Placed *placed)
{
    Device *device = errand->client->device;
    if (allocation_of(device, placed->object)->sharer || !device->options.sim.checks)
        return;
    Finding *finding = finding_new(FINDING_UNINITIALIZED, errand->at,
                                   "if the input is needed again, give the call a copy of it",
                                   "%s may overwrite its input, %s, which is used afterwards",
                                   errand->name, placed->object->name);
    finding->subject = (uintptr_t)placed->object + 1;
    SimOrigin origin = sim_origin_for(device->sim, finding);
    FOR_RUNS (walk, placed)
        sim_undefine(device->sim, placed->object, walk.run.offset,
                     walk.run.count * type_size(placed->operand->type), origin);
}
