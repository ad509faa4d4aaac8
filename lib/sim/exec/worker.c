/* A worker's set-up, and what it tells the world: findings and synchronisation. */
#include "sim/bet/bet.h"
#include "sim/exec/warp.h"

#include <string.h>

/* Room for the frames of real calls. Unoptimised ones are larger than the limit was chosen for. */
static uint32_t call_stack_bytes(const SimRun *run)
{
    enum { LEAST = 16 * 1024, SPARE_FACTOR = 4 };
    return (uint32_t)align_up(CLAMP(SPARE_FACTOR * run->stack_limit, LEAST, LOCAL_MAX_BYTES), 64);
}

VECTORISED(activate, (Lanes * lanes, LaneMask mask), (lanes, mask))
{
    lanes->active = mask;
    FOR_LANES (lane) {
        int32_t on = -(int32_t)(mask >> lane & 1);
        lanes->on32[lane] = (uint32_t)on;
        lanes->on64[lane] = (uint64_t)(int64_t)on;
    }
}

static Worker *worker_allocate(Sim *sim)
{
    /* Aligned, so that workers share no cache line. */
    Worker *worker = g_aligned_alloc0(1, align_up(sizeof *worker, 128), 128);
    worker->id = ++sim->worker_count;
    worker->sim = sim;
    worker->activate = activate[sim->level];
    worker->take_survey = survey_taker(sim->level);
    return worker;
}

Worker *worker_new(Sim *sim)
{
    Worker *worker = worker_allocate(sim);
    worker->origins = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    worker->origin_ids = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    worker->reported = g_hash_table_new(NULL, NULL);
    worker->slots = g_byte_array_new();
    return worker;
}

Worker *worker_new_beside(const Worker *other)
{
    Worker *worker = worker_allocate(other->sim);
    worker->origins = g_ptr_array_ref(other->origins);
    worker->origin_ids = g_hash_table_ref(other->origin_ids);
    worker->reported = g_hash_table_ref(other->reported);
    worker->slots = g_byte_array_ref(other->slots);
    worker->is_calling_thread = true;
    return worker;
}

void worker_free(Worker *worker)
{
    g_ptr_array_unref(worker->origins);
    g_hash_table_unref(worker->origin_ids);
    g_hash_table_unref(worker->reported);
    g_byte_array_unref(worker->slots);
    g_clear_pointer(&worker->deferred, g_array_unref);
    if (worker->output)
        g_string_free(worker->output, TRUE);
    g_aligned_free(worker);
}

static void enlist(Observers *list, SimObserver *observer)
{
    list->items[list->count++] = observer;
}

void worker_add_observer(Worker *worker, SimObserver *observer)
{
    enlist(&worker->observers, observer);
    worker->careful |= observer->step != NULL;
    if (observer->sync)
        enlist(&worker->syncing, observer);
    uint32_t spaces = observer->access ? observer->spaces : 0;
    for (PtxSpace space = PTX_GENERIC; space <= PTX_PARAM; space++)
        if (spaces >> space & 1)
            enlist(&worker->watching[space], observer);
    worker->inputs_are_watched |= spaces >> PTX_GLOBAL & 1 && !observer->skips_inputs;
}

void worker_begin(Worker *worker, const SimLaunch *launch, const Observers *observers)
{
    const Program *program = kernel_program(launch->kernel);
    const SimRun *run = (const SimRun *)launch;
    worker->launch = launch;
    worker->run = run;
    worker->lane_order =
        mask_order_init(&worker->lane_order_storage, run->schedule.order, run->schedule.seed);
    worker->slice_end = SIM_WHOLE_LAUNCH;
    worker->program = program;
    worker->observers.count = 0;
    worker->careful = worker->sim->options.tag != NULL;
    worker->writes_anywhere = program->written_params & FROM_ANYWHERE;
    worker->ended = false;
    worker->outcome = SIM_COMPLETED;
    worker->executed = worker->next_limit_check = 0;
    worker->started = worker->sim->options.cpu_seconds > 0 ? thread_cpu_seconds() : 0;
    worker->local_stride =
        program->frame_size + (program->routines->len ? call_stack_bytes(run) : 0);
    if (program->has_alloca)
        worker->local_stride = MAX(worker->local_stride, ALLOCA_WINDOW) + ALLOCA_WINDOW;
    worker->syncing.count = 0;
    for (PtxSpace space = PTX_GENERIC; space <= PTX_PARAM; space++)
        worker->watching[space].count = 0;
    worker->inputs_are_watched = false;
    for (uint32_t i = 0; i < observers->count; i++)
        worker_add_observer(worker, observers->items[i]);
}

static void worker_end(Worker *worker, SimOutcome outcome)
{
    if (worker->bet)
        bet_lose(worker);
    if (!worker->ended)
        worker->outcome = outcome;
    worker->ended = true;
}

void warp_halt(Warp *warp, SimOutcome outcome)
{
    worker_end(warp->worker, outcome);
    warp->state = WARP_BLOCKED;
}

void worker_report(Worker *worker, Finding *finding)
{
    if (worker->bet) {
        /* Which thread meets a mistake first must not depend on the host's scheduler. */
        worker_end(worker, SIM_CANCELLED);
        finding_free(finding);
    } else {
        if (worker->launch && !finding->is_warning)
            worker->launch->kernel->kinds_found |= 1U << finding->kind;
        findings_add(worker->sim->findings, finding);
    }
}

void sim_report(const SimWarp *warp, Finding *finding)
{
    worker_report(((const Warp *)warp)->worker, finding);
}

bool warp_first_at(const Warp *warp, const SimSite *site, FindingKind kind)
{
    G_STATIC_ASSERT(FINDING_KINDS <= sizeof *site);
    return g_hash_table_add(warp->worker->reported, (char *)site + kind);
}

static void append_coordinates(GString *out, uint64_t number, SimDim shape)
{
    uint64_t x = number % shape.x;
    uint64_t y = number / shape.x % shape.y;
    uint64_t z = number / shape.x / shape.y;
    if (shape.z > 1)
        g_string_append_printf(out, "(%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")", x, y, z);
    else if (shape.y > 1)
        g_string_append_printf(out, "(%" PRIu64 ",%" PRIu64 ")", x, y);
    else
        g_string_append_printf(out, "%" PRIu64, x);
}

char *sim_describe_thread(const SimLaunch *launch, uint64_t block_number, uint32_t thread)
{
    GString *out = g_string_new("thread ");
    append_coordinates(out, thread, launch->block);
    g_string_append(out, " of block ");
    append_coordinates(out, block_number, launch->grid);
    return g_string_free(out, FALSE);
}

char *sim_describe_kernel(const SimLaunch *launch)
{
    const char *name = launch->kernel->function->source_name;
    if (launch->library_call)
        return g_strdup_printf("a kernel of %s", launch->library_call);
    if (sim_kernel_is_librarys(launch->kernel))
        return g_strdup_printf("a kernel of %s", strstr(name, "thrust::") ? "Thrust" : "CUB");
    return g_strdup_printf("kernel %s", name);
}

Finding *sim_blame(const SimWarp *warp, LaneMask lanes, Finding *finding)
{
    const SimBlock *block = warp->block;
    g_autofree char *thread =
        sim_describe_thread(block->launch, block->number, warp->index * LANES + first_lane(lanes));
    g_autofree char *kernel = sim_describe_kernel(block->launch);
    finding->threads = g_strdup_printf("%s, in %s", thread, kernel);
    finding->kernel = g_intern_string(sim_kernel_function(warp->block->launch->kernel)->name);
    return finding;
}

Finding *warp_blame(const Warp *warp, LaneMask lanes, Finding *finding)
{
    if (warp->issuing && warp->issuing->queue != SIM_QUEUE_COPIES)
        lanes = 1U << warp->issuing->lane;
    return sim_blame(&warp->base, lanes, finding);
}

void warp_report(const Warp *warp, LaneMask lanes, Finding *finding)
{
    worker_report(warp->worker, warp_blame(warp, lanes, finding));
}

void warp_unsupported(Warp *warp, const Op *op, const char *what)
{
    Finding *finding = finding_new(FINDING_UNSUPPORTED, op->site->line, NULL,
                                   "the simulator does not support %s", what);
    finding->note = g_strdup_printf("PTX line %u: %s", op->site->instruction->ptx_line,
                                    op->site->instruction->text);
    worker_report(warp->worker, finding);
    warp_halt(warp, SIM_UNSUPPORTED);
}

void warp_announce(const Warp *warp, const Op *op, SimSync sync)
{
    sync.site = op->site;
    sync.warp = &warp->base;
    sync.whole_warp = sync.lanes == warp->alive;
    sync.block_scope = sync.kind != SIM_SYNC_FENCE || !(op->site->order & ORDER_RELEASE) ||
                       sim_scope(op->site->order) != SIM_SCOPE_DEVICE;
    NOTIFY(&warp->worker->syncing, sync, &sync);
}

bool sim_may_write(const SimWarp *warp, const SimObject *object)
{
    return worker_may_write(((const Warp *)warp)->worker, (const Object *)object);
}
