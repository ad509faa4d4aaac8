/* A grid that was rounded down. To copy bytes that nothing wrote is no mistake in general, since
 * the host may never look at them. It is one when each thread of several blocks wrote one element,
 * and the copy asks for a part of a block more. */
#include "device/allocation.h"

#include <inttypes.h>
#include <string.h>

enum { LARGEST_ELEMENT = 16 };

void shortfall_note_launch(Device *device, const Task *task)
{
    const uint32_t *grid = task->arguments.launch.grid, *block = task->arguments.launch.block;
    bool is_flat = grid[1] * grid[2] * block[1] * block[2] == 1;
    size_t size;
    if (!device->options.sim.checks || device->options.owner_judges_outcomes)
        return;
    const uint8_t *parameters = g_bytes_get_data(task->payload, &size);
    for (uint64_t word, at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, parameters + at, sizeof word);
        const SimObject *object = sim_object_near(device->sim, word);
        if (object && object->address == word)
            allocation_of(device, object)->last_grid =
                (FlatGrid){task->at, is_flat && grid[0] > 1 ? grid[0] : 0, block[0]};
    }
}

static bool all_unwritten(const Sim *sim, const SimObject *object, size_t begin, size_t end)
{
    while (begin < end && sim_byte_state(sim, object, begin) == SIM_BYTE_UNWRITTEN)
        begin++;
    return begin == end;
}

/* The size of element for which the copy shows the pattern, or 0. */
static size_t short_by_part_of_a_block(const Sim *sim, const SimObject *object, FlatGrid grid,
                                       size_t size)
{
    for (size_t element = 1; grid.blocks && element <= LARGEST_ELEMENT; element++) {
        size_t written = element * grid.blocks * grid.threads;
        if (size % element == 0 && written < size && size - written < element * grid.threads &&
            sim_byte_state(sim, object, written - 1) == SIM_BYTE_DEFINED &&
            all_unwritten(sim, object, written, size))
            return element;
    }
    return 0;
}

void shortfall_check_copy(Device *device, const Task *task)
{
    const SimObject *object = task->from.object;
    FlatGrid grid = allocation_of(device, object)->last_grid;
    uint64_t threads = (uint64_t)grid.blocks * grid.threads, size = task->arguments.transfer.width;
    size_t element =
        task->from.offset ? 0 : short_by_part_of_a_block(device->sim, object, grid, size);
    if (!element)
        return;
    Finding *finding =
        finding_new(FINDING_UNINITIALIZED, task->at,
                    "round the count of blocks up: (n + threads - 1) / threads",
                    "%s reads elements %" PRIu64 " to %" PRIu64 " of %s, which nothing has written",
                    task->name, threads, size / element - 1, object->name);
    finding->other = grid.at;
    finding->note = g_strdup_printf("this launch has only %" PRIu64 " threads", threads);
    finding->subject = (uintptr_t)object;
    device_report(device, finding);
}
