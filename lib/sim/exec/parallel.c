/* Several host threads for one launch. This is a bet that the blocks are independent and correct:
 * each thread runs its own share with its own observers, and if anything is reported, or the shares
 * turn out to overlap, memory is put back and the launch runs on one thread. So findings and
 * counters never depend on the number of threads. */
#include "sim/exec/warp.h"
#include "sim/pages.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

enum { CHUNK_BYTES = 16 * 1024, LEAST_WORK = 100000, WORK_PER_LOOP = 16 };

typedef enum { CHUNK_UNSAVED, CHUNK_SAVED, CHUNK_WAS_UNWRITTEN } ChunkState;

/* An object as it was, saved a chunk at a time just before each is first written. */
struct Undo {
    GMutex lock;
    int *states;
    uint8_t *bytes, *defined;
};

static size_t chunk_count(const Object *object)
{
    return object->base.size / CHUNK_BYTES + 1;
}

static size_t chunk_size(const Object *object, size_t chunk)
{
    return MIN(CHUNK_BYTES, object->base.size - chunk * CHUNK_BYTES);
}

static Undo *undo_of(Object *object)
{
    if (g_once_init_enter(&object->undo)) {
        Undo *undo = g_new0(Undo, 1);
        g_mutex_init(&undo->lock);
        undo->states = g_new0(int, chunk_count(object));
        g_once_init_leave(&object->undo, undo);
    }
    return object->undo;
}

void parallel_save(Object *object, size_t offset)
{
    Undo *undo = undo_of(object);
    size_t chunk = offset / CHUNK_BYTES;
    if (g_atomic_int_get(&undo->states[chunk]) != CHUNK_UNSAVED)
        return;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&undo->lock);
    if (undo->states[chunk] != CHUNK_UNSAVED)
        return;
    const Region *region = &object->region;
    size_t start = chunk * CHUNK_BYTES;
    size_t size = chunk_size(object, chunk);
    ChunkState state = region_is_untouched(region, start, size) ? CHUNK_WAS_UNWRITTEN : CHUNK_SAVED;
    if (state == CHUNK_SAVED) {
        if (!undo->bytes) {
            undo->bytes = pages_new(region->size);
            undo->defined = pages_new(region->size / 8 + 1);
        }
        memcpy(undo->bytes + start, region->bytes + start, size);
        if (region->defined && start + size > region->defined_prefix)
            memcpy(undo->defined + start / 8, (uint8_t *)region->defined + start / 8,
                   (size + 7) / 8);
    }
    g_atomic_int_set(&undo->states[chunk], (int)state);
}

static void undo_chunk(Object *object, size_t chunk)
{
    const Undo *undo = object->undo;
    Region *region = &object->region;
    size_t start = chunk * CHUNK_BYTES;
    size_t size = chunk_size(object, chunk);
    if (undo->states[chunk] == CHUNK_WAS_UNWRITTEN) {
        memset(region->bytes + start, 0, size);
        region_undefine(region, start, size, ORIGIN_NONE);
    } else if (undo->states[chunk] == CHUNK_SAVED) {
        memcpy(region->bytes + start, undo->bytes + start, size);
        if (region->defined && start + size > region->defined_prefix)
            memcpy((uint8_t *)region->defined + start / 8, undo->defined + start / 8,
                   (size + 7) / 8);
    }
}

void parallel_forget(Object *object)
{
    Undo *undo = g_steal_pointer(&object->undo);
    if (!undo)
        return;
    pages_free(undo->bytes, object->region.size);
    pages_free(undo->defined, object->region.size / 8 + 1);
    g_mutex_clear(&undo->lock);
    g_free(undo->states);
    g_free(undo);
}

static void finish_undos(Memory *memory, bool keep)
{
    for (guint i = 0; i < memory->objects->len; i++) {
        Object *object = memory->objects->pdata[i];
        for (size_t chunk = 0; object->undo && chunk < chunk_count(object); chunk++) {
            if (!keep)
                undo_chunk(object, chunk);
            object->undo->states[chunk] = CHUNK_UNSAVED;
        }
        if (object->base.size > PAGES_WORTH_KEEPING)
            parallel_forget(object);
    }
}

typedef struct {
    Worker *worker;
    Observers twins;
    const SimLaunch *launch;
    uint64_t first_block, end_block;
    pthread_t thread;
    bool has_thread;
} Share;

static void *run_share(void *data)
{
    Share *share = data;
    worker_begin(share->worker, share->launch, &share->twins);
    grid_run(share->worker, share->first_block, share->end_block);
    return NULL;
}

/* Linux may queue a new thread behind its maker for milliseconds, which is a whole launch. */
static bool start_on_another_core(Share *share)
{
    pthread_attr_t attributes;
    cpu_set_t cores;
    pthread_attr_init(&attributes);
    if (sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) > 1) {
        CPU_CLR(sched_getcpu(), &cores);
        pthread_attr_setaffinity_np(&attributes, sizeof cores, &cores);
    }
    bool started = pthread_create(&share->thread, &attributes, run_share, share) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static uint32_t useful_threads(const Worker *main, uint64_t block_count)
{
    const Program *program = main->program;
    SimDim block = main->launch->block;
    uint32_t warps = block.x * block.y * block.z / LANES + 1;
    double work =
        (double)block_count * warps * program->op_count * (program->has_loops ? WORK_PER_LOOP : 1);
    for (uint32_t i = 0; i < main->observers.count; i++) {
        const SimObserver *observer = main->observers.items[i];
        if (!observer->fork && (observer->spaces || observer->step || observer->sync))
            return 1;
    }
    if (program->needs_order || main->sim->options.dye)
        return 1;
    return (uint32_t)MIN(MIN(main->sim->options.threads, block_count), work / LEAST_WORK);
}

static void join_share(Worker *main, Share *share, bool keep)
{
    uint32_t twin = 0;
    for (uint32_t i = 0; i < main->observers.count; i++) {
        SimObserver *observer = main->observers.items[i];
        if (observer->fork)
            observer->join(observer, share->twins.items[twin++], keep);
    }
    if (keep)
        main->executed += share->worker->executed;
    worker_free(share->worker);
}

bool parallel_run(Worker *main, uint64_t block_count)
{
    uint32_t count = useful_threads(main, block_count);
    if (count < 2)
        return false;
    int abandoned = 0;
    g_autofree Share *shares = g_new0(Share, count);
    for (uint32_t s = 0; s < count; s++) {
        Share *share = &shares[s];
        *share = (Share){.worker = worker_new(main->sim),
                         .launch = main->launch,
                         .first_block = block_count / count * s + MIN(s, block_count % count)};
        share->end_block = share->first_block + block_count / count + (s < block_count % count);
        share->worker->concurrent = true;
        share->worker->polls_for_cancel = s == 0;
        share->worker->abandoned = &abandoned;
        for (uint32_t i = 0; i < main->observers.count; i++) {
            SimObserver *observer = main->observers.items[i];
            if (observer->fork)
                share->twins.items[share->twins.count++] = observer->fork(observer);
        }
        share->has_thread = s > 0 && start_on_another_core(share);
    }
    for (uint32_t s = 0; s < count; s++) {
        if (shares[s].has_thread)
            pthread_join(shares[s].thread, NULL);
        else
            run_share(&shares[s]);
    }

    uint64_t executed = main->sim->budget_used;
    for (uint32_t s = 0; s < count; s++)
        executed += shares[s].worker->executed;
    uint64_t budget = main->sim->options.instruction_budget;
    bool keep = !abandoned && (!budget || executed <= budget);
    for (uint32_t s = 0; s < count; s++)
        join_share(main, &shares[s], keep);
    finish_undos(&main->sim->memory, keep);
    if (!keep && main->sim->options.cpu_seconds > 0)
        main->started = thread_cpu_seconds();
    return keep;
}
