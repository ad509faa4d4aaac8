#include "device/unwritten.h"

#include "device/allocation.h"
#include "device/errors.h"
#include "sim/unwritten.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

/* Large and finite as a float or a double, since a NaN would pass a careless comparison. */
#define FIRST_POISON UINT32_C(0xCBA7D100)

enum {
    MAX_ORIGINS = 256,
    OUTPUT_STEPS = 50000, /* enough to read a page or two of elements, unoptimised */
    FIRST_TOUCH_STEPS = 200,
    LARGEST_POISONED = 64 << 20, /* of larger managed memory, a page counts as set once touched */
    MOST_REVIEWS = 32,           /* then it is taken for spare room, and counts as set */
    MOST_WATCHES = 2,            /* of one origin */
};

typedef struct {
    SourceLine at;
    const char *call; /* NULL for managed memory */
    const Allocation *allocation;
    uint32_t watches;
} PoisonOrigin;

typedef struct {
    uint32_t poison, steps;
    uint64_t buffer, begin, end;
    Ticket ticket;
} Poisoned;

void unwritten_init(Unwritten *unwritten)
{
    unwritten->origins = g_array_new(false, false, sizeof(PoisonOrigin));
    unwritten->to_watch = g_array_new(false, false, sizeof(Poisoned));
    unwritten->managed = g_ptr_array_new();
}

void unwritten_clear(Unwritten *unwritten)
{
    g_array_unref(unwritten->origins);
    g_array_unref(unwritten->to_watch);
    g_ptr_array_unref(unwritten->managed);
}

static bool is_wanted(const Client *client)
{
    const DeviceOptions *options = &client->device->options;
    return options->sim.checks && !options->owner_judges_outcomes;
}

static PoisonOrigin *origin_of(const Client *client, uint32_t poison)
{
    GArray *origins = client->unwritten.origins;
    uint32_t index = poison - FIRST_POISON;
    return index < origins->len ? &g_array_index(origins, PoisonOrigin, index) : NULL;
}

/* 0 if there are too many. */
static uint32_t poison_for(Client *client, PoisonOrigin origin)
{
    GArray *origins = client->unwritten.origins;
    for (guint i = 0; i < origins->len; i++) {
        const PoisonOrigin *known = &g_array_index(origins, PoisonOrigin, i);
        if (known->allocation == origin.allocation && source_line_equal(known->at, origin.at))
            return FIRST_POISON + i;
    }
    if (origins->len == MAX_ORIGINS)
        return 0;
    g_array_append_val(origins, origin);
    return FIRST_POISON + origins->len - 1;
}

/* ---- Copies ---- */

void unwritten_poison(const Work *work, size_t offset, uint8_t *bytes, size_t size,
                      uint64_t address)
{
    Client *client = work->client;
    const Task *task = &work->task;
    const SimObject *object = task->from.object;
    size_t end = offset + size;
    if (!is_wanted(client) || !client->unwritten.can_watch || sim_is_defined(object, offset, size))
        return;
    size_t at = sim_next_unwritten_word(object, offset, end), first = at, last = at;
    PoisonOrigin origin = {task->at, task->name,
                           .allocation = allocation_of(client->device, object)};
    uint32_t poison = at < end ? poison_for(client, origin) : 0;
    if (!poison)
        return;
    for (; at < end; at = sim_next_unwritten_word(object, at + SIM_WORD, end))
        memcpy(bytes + (last = at) - offset, &poison, sizeof poison);

    GArray *to_watch = client->unwritten.to_watch;
    Poisoned range = {poison,
                      OUTPUT_STEPS,
                      task->to.address,
                      address + first - offset,
                      address + last + SIM_WORD - offset,
                      work->ticket};
    Poisoned *latest = to_watch->len ? &g_array_index(to_watch, Poisoned, to_watch->len - 1) : NULL;
    /* The gap between two rows may hold anything, so each has pages of its own. */
    if (latest && latest->poison == poison && latest->buffer == range.buffer &&
        task->to.pitch == task->arguments.transfer.width)
        latest->end = MAX(latest->end, range.end);
    else if (origin_of(client, poison)->watches++ < MOST_WATCHES)
        g_array_append_val(to_watch, range);
}

/* ---- Managed memory ---- */

static void watch_managed(const Allocation *allocation, size_t begin, uint32_t steps)
{
    const SimObject *object = allocation->object;
    Poisoned range = {allocation->poison, steps, object->address, object->address + begin,
                      .end = object->address + allocation->shared_size};
    g_array_append_val(allocation->sharer->unwritten.to_watch, range);
}

void unwritten_begin_managed(Allocation *allocation)
{
    Client *client = allocation->sharer;
    SimObject *object = allocation->object;
    if (allocation->allocator != ALLOCATOR_MANAGED || allocation->backing ||
        !client->device->options.sim.checks)
        return;
    sim_track(client->device->sim, object);
    g_ptr_array_add(client->unwritten.managed, allocation);
    allocation->reviews_left = MOST_REVIEWS;
    allocation->host_may_have_set = true;
    if (object->size <= LARGEST_POISONED)
        allocation->poison =
            poison_for(client, (PoisonOrigin){allocation->made_at, .allocation = allocation});
    for (size_t at = 0; allocation->poison && at + SIM_WORD <= object->size; at += SIM_WORD)
        memcpy(allocation->view + at, &allocation->poison, SIM_WORD);
    if (allocation->poison)
        watch_managed(allocation, 0, FIRST_TOUCH_STEPS);
}

void unwritten_end_managed(Allocation *allocation)
{
    if (!allocation->reviews_left)
        return;
    Sim *sim = allocation->sharer->device->sim;
    sim_check_result(sim, allocation->object, 0, allocation->object->size);
    sim_rebind(sim, allocation->object, allocation->view);
    allocation->reviews_left = 0;
    g_ptr_array_remove_fast(allocation->sharer->unwritten.managed, allocation);
}

static void define_what_is_not_poison(const Allocation *allocation)
{
    SimObject *object = allocation->object;
    size_t begin = 0;
    for (size_t at = 0; at + SIM_WORD <= object->size; at += SIM_WORD) {
        if (memcmp(allocation->view + at, &allocation->poison, SIM_WORD) != 0)
            continue;
        if (begin < at)
            sim_define(object, begin, at - begin);
        begin = at + SIM_WORD;
    }
    sim_define(object, begin, object->size - begin);
}

/* A page that nobody has touched does not exist yet. Returns a byte for each. */
static uint8_t *touched_pages(const Allocation *allocation)
{
    size_t pages = allocation->shared_size / page_round_up(1);
    uint8_t *exists = g_malloc(pages);
    bool is_known = mincore(allocation->view, allocation->shared_size, exists) == 0;
    for (size_t i = 0; i < pages; i++)
        exists[i] = !is_known || exists[i] & 1;
    return exists;
}

static void define_touched_pages(const Allocation *allocation)
{
    g_autofree uint8_t *touched = touched_pages(allocation);
    size_t page = page_round_up(1), size = allocation->object->size;
    for (size_t at = 0; at < size; at += page)
        if (touched[at / page])
            sim_define(allocation->object, at, MIN(page, size - at));
}

bool allocation_is_untouched(const Allocation *allocation)
{
    const uint8_t *view = allocation->view;
    size_t size = allocation->object->size / SIM_WORD * SIM_WORD;
    if (allocation->poison && size)
        return memcmp(view, &allocation->poison, SIM_WORD) == 0 &&
               memcmp(view, view + SIM_WORD, size - SIM_WORD) == 0;
    g_autofree uint8_t *touched = touched_pages(allocation);
    return !memchr(touched, true, allocation->shared_size / page_round_up(1));
}

void unwritten_take_from_host(Client *client)
{
    const GPtrArray *managed = client->unwritten.managed;
    for (guint i = managed->len; i-- > 0;) {
        Allocation *allocation = managed->pdata[i];
        /* The host may set any of it in the middle of such a kernel's turn. */
        if (scheduler_has_conversing(&client->scheduler)) {
            sim_define(allocation->object, 0, allocation->object->size);
            continue;
        }
        if (!allocation->host_may_have_set)
            continue;
        if (allocation->poison)
            define_what_is_not_poison(allocation);
        else
            define_touched_pages(allocation);
        allocation->host_may_have_set = allocation->guard != GUARD_CLOSED;
        if (allocation->reviews_left == 1 ||
            sim_is_defined(allocation->object, 0, allocation->object->size))
            unwritten_end_managed(allocation);
        else
            allocation->reviews_left--;
    }
}

void unwritten_give_to_host(Allocation *allocation)
{
    if (!allocation->reviews_left)
        return;
    Client *client = allocation->sharer;
    const SimObject *object = allocation->object;
    sim_check_result(client->device->sim, object, 0, object->size);
    allocation->host_may_have_set = true;
    size_t first = sim_next_unwritten_word(object, 0, object->size);
    if (allocation->poison && allocation->last_launch.threads && first < object->size &&
        allocation->guard == GUARD_OPEN &&
        origin_of(client, allocation->poison)->watches++ < MOST_WATCHES)
        watch_managed(allocation, first, OUTPUT_STEPS);
}

/* ---- The host's uses ---- */

void unwritten_send_watches(Client *client)
{
    GArray *to_watch = client->unwritten.to_watch;
    for (guint i = to_watch->len; i-- > 0;) {
        Poisoned range = g_array_index(to_watch, Poisoned, i);
        if (!vector_has(&client->waited_for, range.ticket))
            continue;
        g_array_remove_index(to_watch, i);
        const SimObject *object = sim_object_near(client->device->sim, range.buffer);
        /* After another mistake, memory may be unwritten only because of that. */
        if (!is_wanted(client) || !client->unwritten.can_watch ||
            sim_findings(client->device->sim)->items->len > 0 ||
            (object &&
             (object->freed || allocation_of(client->device, object)->guard != GUARD_OPEN)))
            continue;
        Notice notice = {NOTICE_WATCH, .values = {WATCH_POISON, range.begin, range.end,
                                                  range.buffer, range.poison, range.steps}};
        channel_notify(client->current, &notice, NULL, -1);
    }
}

/* Whether each thread wrote one element, and less than a block's worth is missing. */
static bool seems_rounded_down(const SimObject *object, const LaunchShape *launch)
{
    size_t written = object->freed ? 0 : sim_next_unwritten_word(object, 0, object->size);
    return written && written % launch->threads == 0 &&
           object->size - written < written / launch->threads * launch->block_threads;
}

static const char *fix_for(const Allocation *allocation)
{
    const LaunchShape *launch = &allocation->last_launch;
    if (!launch->threads)
        return "set it first, or launch the kernel that should fill it: new memory is not zero";
    if (!launch->is_flat)
        return "make the grid cover the array: x counts its columns and y its rows, and each count "
               "of blocks is rounded up";
    if (seems_rounded_down(allocation->object, launch))
        return "round the count of blocks up: (n + threads - 1) / threads";
    return "make the kernel reach every element: check the size of the grid, and that the index is "
           "blockIdx.x * blockDim.x + threadIdx.x";
}

void unwritten_report(Client *client, uint32_t poison, SourceLine used_at)
{
    const PoisonOrigin *origin = origin_of(client, poison);
    if (!origin)
        return;
    const Allocation *allocation = origin->allocation;
    const char *name = allocation->object->name;
    Finding *finding;
    if (origin->call) {
        finding =
            finding_new(FINDING_UNINITIALIZED, origin->at, fix_for(allocation),
                        "%s reads a part of %s that nothing has written, and the host uses it",
                        origin->call, name);
        finding->other = used_at;
        finding->note = used_at.file ? g_strdup("the host uses it here") : NULL;
    } else {
        finding = finding_new(FINDING_UNINITIALIZED, used_at.file ? used_at : origin->at,
                              fix_for(allocation),
                              "the host uses a part of %s that nothing has written", name);
    }
    if (allocation->last_launch.threads) {
        g_autofree char *line = line_name(allocation->last_launch.at);
        finding->threads = g_strdup_printf("the launch at %s had %" PRIu64 " threads", line,
                                           allocation->last_launch.threads);
    }
    finding->subject = (uintptr_t)allocation->object;
    device_report(client->device, finding);
}
