/* A grid is complete when it has ended, its children are complete, and then its tails, one after
 * another. The oldest job that is ready runs to its end, so a child starts only when its parent has
 * ended or waits for memory. What a GPU might have overlapped is family_races.c's to judge. */
#include "device/family.h"

#include "device/kernel_calls.h"
#include "device/timeline.h"
#include "observers/family_races.h"

enum { FIRST_HANDLE = 0x100, JOBS_IN_A_TURN = 4096 };

/* In nanoseconds, as measured on an H200. */
enum {
    CALL_NS = 5700,     /* that a launch takes of its thread's time */
    START_NS = 5500,    /* from then until the child starts */
    SPACING_NS = 250,   /* between any two children of a grid */
    HANDOVER_NS = 1700, /* from one's end to the start of the next in its stream */
};

typedef struct Job Job;

struct Tip {
    TipKind kind;
    uint64_t handle;
    uint32_t number;
    Job *last; /* what its next work follows, or NULL */
};

typedef struct {
    cudaError_t error;
    Finding *if_ignored;
    size_t launches;
} CallingThread;

/* What a grid has while it runs. */
typedef struct {
    GHashTable *tips;    /* by key_of */
    GHashTable *threads; /* of CallingThread, by thread_of */
    size_t launches, tails;
    size_t most_by_a_thread;
} Belongings;

struct Job {
    SimLaunch launch; /* with no kernel, it only holds a place in a stream */
    SimRun *run;
    Belongings own;
    Relative *relative; /* NULL without checks */

    Job *parent;
    size_t ancestors;    /* that cannot be complete before it is, tails aside */
    uint32_t awaited;    /* siblings that must be complete before it starts */
    uint32_t unfinished; /* its own grid, and its children that have been let go */
    GSList *followers;
    GQueue tails;
    bool is_complete;

    /* In nanoseconds from the family's start. The end is that of all that it waits for. */
    uint64_t start, end;
};

struct Family {
    Work *work;
    GPtrArray *jobs; /* the first is the host's launch */
    GQueue ready;
    Job *running;
    Belongings dry; /* of the running job's dry run */
    uint64_t handles;
    uint32_t tips;
    SimOutcome outcome;
    Engines engines;
    double busy_ns;
};

static Device *device_of(const Family *family)
{
    return family->work->client->device;
}

/* ---- A grid's belongings ---- */

static void calling_thread_free(void *data)
{
    finding_free(((CallingThread *)data)->if_ignored);
    g_free(data);
}

static Belongings *belongings_of(Caller caller)
{
    Belongings *own = caller.call->is_dry ? &caller.family->dry : &caller.family->running->own;
    if (!own->tips) {
        own->tips = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        own->threads = g_hash_table_new_full(NULL, NULL, NULL, calling_thread_free);
    }
    return own;
}

static void belongings_clear(Belongings *own)
{
    g_clear_pointer(&own->tips, g_hash_table_unref);
    g_clear_pointer(&own->threads, g_hash_table_unref);
    *own = (Belongings){0};
}

static uint64_t thread_of(const SimRuntimeCall *call)
{
    return call->warp->block->number * GPU_MAX_THREADS_PER_BLOCK +
           (uint64_t)call->warp->index * LANES + call->lane;
}

/* Each block has a default stream of its own, and each thread another. */
static void *key_of(const SimRuntimeCall *call, uint64_t handle)
{
    if (handle == (uintptr_t)cudaStreamPerThread)
        return GSIZE_TO_POINTER(UINT64_C(1) << 63 | thread_of(call));
    if (handle <= (uintptr_t)cudaStreamLegacy)
        return GSIZE_TO_POINTER(UINT64_C(1) << 62 | call->warp->block->number);
    return GSIZE_TO_POINTER(handle);
}

static Tip *add_tip(Caller caller, TipKind kind, uint64_t handle)
{
    Tip *tip = g_new(Tip, 1);
    *tip = (Tip){kind, handle, ++caller.family->tips, NULL};
    g_hash_table_insert(belongings_of(caller)->tips, key_of(caller.call, handle), tip);
    return tip;
}

uint64_t tip_new(Caller caller, TipKind kind)
{
    return add_tip(caller, kind, FIRST_HANDLE + caller.family->handles++)->handle;
}

void tip_destroy(Caller caller, uint64_t handle)
{
    g_hash_table_remove(belongings_of(caller)->tips, key_of(caller.call, handle));
}

Tip *tip_find(Caller caller, TipKind kind, uint64_t handle)
{
    Tip *tip = g_hash_table_lookup(belongings_of(caller)->tips, key_of(caller.call, handle));
    if (!tip && kind == TIP_STREAM && handle <= STREAM_FIRE_AND_FORGET)
        return add_tip(caller, kind, handle);
    return tip && tip->kind == kind ? tip : NULL;
}

static CallingThread *calling_thread(Caller caller)
{
    GHashTable *threads = belongings_of(caller)->threads;
    void *key = GSIZE_TO_POINTER(thread_of(caller.call));
    CallingThread *thread = g_hash_table_lookup(threads, key);
    if (!thread)
        g_hash_table_insert(threads, key, thread = g_new0(CallingThread, 1));
    return thread;
}

cudaError_t family_read_error(Caller caller, bool clears)
{
    CallingThread *thread = calling_thread(caller);
    cudaError_t error = thread->error;
    g_clear_pointer(&thread->if_ignored, finding_free);
    thread->error = clears ? cudaSuccess : error;
    return error;
}

void family_set_error(Caller caller, cudaError_t error, Finding *if_ignored)
{
    CallingThread *thread = calling_thread(caller);
    finding_free(thread->if_ignored);
    thread->error = error;
    thread->if_ignored = if_ignored;
}

/* Those of the lowest thread stand for the rest. */
static void report_ignored_errors(const Family *family, const Belongings *own)
{
    GHashTableIter all;
    CallingThread *lowest = NULL, *last;
    size_t lowest_thread = SIZE_MAX;
    if (!own->threads)
        return;
    g_hash_table_iter_init(&all, own->threads);
    for (void *thread; g_hash_table_iter_next(&all, &thread, (void **)&last);) {
        if (last->if_ignored && GPOINTER_TO_SIZE(thread) < lowest_thread) {
            lowest_thread = GPOINTER_TO_SIZE(thread);
            lowest = last;
        }
    }
    if (lowest)
        device_report(device_of(family), g_steal_pointer(&lowest->if_ignored));
}

/* ---- Queueing ---- */

static void job_free(void *data)
{
    Job *job = data;
    g_free((void *)job->launch.params);
    belongings_clear(&job->own);
    g_slist_free(job->followers);
    g_queue_clear(&job->tails);
    g_free(job);
}

static Job *job_new(Family *family, const SimLaunch *launch, size_t param_bytes)
{
    Job *job = g_new(Job, 1);
    *job = (Job){.launch = *launch, .unfinished = 1};
    job->launch.params = g_memdup2(launch->params, param_bytes);
    g_ptr_array_add(family->jobs, job);
    return job;
}

static void follow(Job *job, Job *sibling)
{
    if (!sibling)
        return;
    if (job->relative)
        relative_follow(job->relative, sibling->relative);
    if (sibling->is_complete) {
        job->start = MAX(job->start, sibling->end + HANDOVER_NS);
    } else {
        sibling->followers = g_slist_prepend(sibling->followers, job);
        job->awaited++;
    }
}

static Job *enqueue(Caller caller, Tip *stream, const SimLaunch *launch, size_t param_bytes,
                    Job *also_after)
{
    Family *family = caller.family;
    if (caller.call->is_dry)
        return NULL;
    Job *parent = family->running, *job = job_new(family, launch, param_bytes);
    bool is_tail = stream->handle == STREAM_TAIL;
    bool is_ordinary = !is_tail && stream->handle != STREAM_FIRE_AND_FORGET;
    job->parent = parent;
    job->ancestors = parent->ancestors + !is_tail;
    uint64_t called = parent->start + calling_thread(caller)->launches * CALL_NS;
    parent->end = MAX(parent->end, called);
    job->start = MAX(called, parent->start + parent->own.launches * SPACING_NS) + START_NS;
    if (parent->relative)
        job->relative = relative_new(parent->relative, caller.call->warp, caller.call->lane,
                                     is_ordinary ? stream->number : 0, is_tail);
    if (is_tail) {
        g_queue_push_tail(&parent->tails, job);
        return job;
    }
    parent->unfinished++;
    follow(job, stream->last);
    follow(job, also_after);
    stream->last = is_ordinary ? job : NULL;
    if (!job->awaited)
        g_queue_push_tail(&family->ready, job);
    return job;
}

/* Threads launch side by side, and between two launches of one thread some children are done. */
size_t family_pending(Caller caller)
{
    const Belongings *own = belongings_of(caller);
    size_t rounds = MAX(calling_thread(caller)->launches, MAX(own->most_by_a_thread, 1) - 1);
    size_t done = MIN(own->launches - own->tails, rounds * (CALL_NS / SPACING_NS));
    return caller.family->running->ancestors + own->launches - done;
}

void family_launch(Caller caller, Tip *stream, const SimLaunch *launch, size_t param_bytes)
{
    Belongings *own = belongings_of(caller);
    size_t by_this_thread = ++calling_thread(caller)->launches;
    own->launches++;
    own->tails += stream->handle == STREAM_TAIL;
    own->most_by_a_thread = MAX(own->most_by_a_thread, by_this_thread);
    enqueue(caller, stream, launch, param_bytes, NULL);
}

void family_record(Caller caller, Tip *event, Tip *stream)
{
    event->last = enqueue(caller, stream, &(SimLaunch){0}, 0, NULL);
}

void family_wait(Caller caller, Tip *stream, const Tip *event)
{
    enqueue(caller, stream, &(SimLaunch){0}, 0, event->last);
}

/* ---- Running ---- */

static void release_followers(Family *family, Job *job)
{
    job->followers = g_slist_reverse(job->followers);
    for (const GSList *link = job->followers; link; link = link->next) {
        Job *follower = link->data;
        follower->start = MAX(follower->start, job->end + HANDOVER_NS);
        if (--follower->awaited == 0)
            g_queue_push_tail(&family->ready, follower);
    }
}

/* One of the things that the job waits for has ended, at this time. */
static void count_down(Family *family, Job *job, uint64_t time)
{
    for (; job; time = job->end, job = job->parent) {
        job->end = MAX(job->end, time);
        if (--job->unfinished)
            return;
        Job *tail = g_queue_pop_head(&job->tails);
        if (tail) {
            tail->start = MAX(tail->start, job->end + HANDOVER_NS);
            job->unfinished++;
            g_queue_push_tail(&family->ready, tail);
            return;
        }
        job->is_complete = true;
        release_followers(family, job);
    }
}

static void begin(Family *family, Job *job)
{
    Device *device = device_of(family);
    Duration duration = job->parent
                            ? timeline_launch_duration(family->work, &job->launch, job->start)
                            : family->work->duration;
    job->end =
        engines_book(&family->engines, &model_gpu(device->model)->speeds, duration, &job->start);
    family->busy_ns += duration.busy_ns;

    SimObserver *races = kernel_calls_races(device->kernel_calls);
    family_races_expect(races, job->relative);
    job->run = sim_begin(device->sim, &job->launch);
    family_races_expect(races, NULL);
    belongings_clear(&family->dry);
    g_free((void *)g_steal_pointer(&job->launch.params));
}

static SimRunState take_turn(Family *family, Job *job, uint64_t slice)
{
    if (job->launch.kernel) {
        family->running = job;
        if (!job->run)
            begin(family, job);
        SimRunState state = sim_resume(job->run, slice);
        if (state != SIM_FINISHED)
            return state;
        family->outcome = sim_end(g_steal_pointer(&job->run));
        report_ignored_errors(family, &job->own);
        belongings_clear(&job->own);
    }
    count_down(family, job, job->start);
    return SIM_FINISHED;
}

SimRunState family_resume(Family *family, uint64_t slice)
{
    guint waits = 0;
    for (int turn = 0; family->ready.length && family->outcome == SIM_COMPLETED; turn++) {
        if (waits >= family->ready.length)
            return SIM_WAITING;
        if (turn >= JOBS_IN_A_TURN && !waits)
            return SIM_PAUSED;
        Job *job = g_queue_pop_head(&family->ready);
        SimRunState state = take_turn(family, job, slice);
        waits = state == SIM_WAITING ? waits + 1 : 0;
        if (state != SIM_FINISHED)
            g_queue_push_tail(&family->ready, job);
        if (state == SIM_PAUSED)
            return SIM_PAUSED;
    }
    return SIM_FINISHED;
}

/* ---- Life ---- */

Family *family_new(Work *work, const SimLaunch *launch)
{
    Family *family = g_new(Family, 1);
    *family = (Family){.work = work, .jobs = g_ptr_array_new_with_free_func(job_free)};
    uint32_t params = sim_kernel_function(launch->kernel)->param_count;
    Job *founder = job_new(family, launch, sim_kernel_param_offset(launch->kernel, params));
    founder->relative = device_of(family)->options.sim.checks ? founder_new() : NULL;
    g_queue_push_tail(&family->ready, founder);
    return family;
}

void family_free(Family *family)
{
    if (!family)
        return;
    const Job *founder = family->jobs->pdata[0];
    if (founder->relative)
        founder_free(founder->relative);
    g_ptr_array_unref(family->jobs);
    g_queue_clear(&family->ready);
    g_free(family);
}

SimOutcome family_end(Family *family)
{
    Job *stuck = g_queue_peek_head(&family->ready);
    SimOutcome outcome = family->outcome == SIM_COMPLETED && stuck && stuck->run
                             ? sim_end(g_steal_pointer(&stuck->run))
                             : family->outcome;
    Duration *duration = &family->work->duration;
    duration->ns = (double)((const Job *)family->jobs->pdata[0])->end;
    duration->busy_ns = MIN(family->busy_ns, duration->ns);
    family_free(family);
    return outcome;
}
