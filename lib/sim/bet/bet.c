#include "sim/bet/bet.h"

#include "sim/bet/mark_table.h"
#include "sim/exec/warp.h"
#include "sim/native/native.h"

#include <pthread.h>
#include <sched.h>

/* In warp instructions. */
enum { WORK_FOR_A_BET = 20000, WORK_FOR_A_THREAD = 200000, PASSES_OF_A_LOOP = 64 };
enum { BATCHES_PER_THREAD = 32, LARGEST_BATCH = 256, LAUNCHES_AFTER_A_LOSS = 8 };

typedef struct {
    Worker *worker;
    Observers copies;
    pthread_t thread;
    bool has_thread;
} Share;

void bet_lose(Worker *worker)
{
    Bet *bet = worker->bet;
    worker->ended = true;
    if (g_atomic_int_get(&bet->is_lost))
        return;
    pthread_mutex_lock(&bet->lock);
    g_atomic_int_set(&bet->is_lost, true);
    pthread_cond_broadcast(&bet->turn_passed);
    pthread_mutex_unlock(&bet->lock);
}

void bet_forget(Object *object)
{
    undo_free(object);
    mark_table_free(object);
}

static void *run_share(void *data)
{
    Worker *worker = data;
    Bet *bet = worker->bet;
    uint64_t count = worker->launch->block_count;
    Grid *grid = grid_new(worker, 0, 0);
    while (!worker->ended) {
        worker->batch = __atomic_fetch_add(&bet->next_batch, 1, __ATOMIC_RELAXED);
        if (worker->batch >= bet->batch_count)
            break;
        uint64_t first = worker->batch * bet->batch_size;
        grid_extend(grid, first, MIN(first + bet->batch_size, count));
        if (grid_resume(grid) != SIM_FINISHED || g_atomic_int_get(&bet->is_lost))
            bet_lose(worker);
        turn_end_batch(worker);
    }
    grid_free(grid);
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
    bool started = pthread_create(&share->thread, &attributes, run_share, share->worker) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static bool is_forked(const SimObserver *observer)
{
    return !observer->is_screened && observer->fork;
}

static void open_share(Worker *main, Bet *bet, Share *share, bool is_first)
{
    Worker *worker = share->worker = worker_new(main->sim);
    worker->bet = bet;
    worker->concurrent = bet->worker_count > 1;
    worker->is_calling_thread = is_first;
    for (uint32_t i = 0; i < main->observers.count; i++) {
        SimObserver *observer = main->observers.items[i];
        if (is_forked(observer))
            share->copies.items[share->copies.count++] = observer->fork(observer);
    }
    worker_begin(worker, main->launch, &share->copies);
    native_review(worker); /* before there are other threads to race it */
    /* Without checks, it only has to keep atomics and plain accesses apart. */
    if (bet->screens_races || main->program->has_global_atomics) {
        worker->screen = screen_new(worker);
        worker_add_observer(worker, screen_observer(worker->screen));
    }
}

static void close_share(Worker *main, Share *share, bool keep)
{
    uint32_t copy = 0;
    for (uint32_t i = 0; i < main->observers.count; i++) {
        SimObserver *observer = main->observers.items[i];
        if (is_forked(observer))
            observer->join(observer, share->copies.items[copy++], keep);
    }
    if (share->worker->is_calling_thread)
        native_review(share->worker);
    if (keep) {
        main->executed += share->worker->executed;
        main->changes += share->worker->changes;
    }
    main->reviewed = main->executed;
    worker_free(share->worker);
}

/* Whether the workers' results stand. */
static bool settle(const Worker *main, Bet *bet, Share *shares)
{
    uint64_t executed = main->sim->budget_used;
    for (uint32_t s = 0; s < bet->worker_count; s++) {
        executed += shares[s].worker->executed;
        screen_free(g_steal_pointer(&shares[s].worker->screen));
    }
    uint64_t budget = main->sim->options.instruction_budget;
    if (bet->is_lost || (budget && executed > budget))
        return false;
    bet->is_unlucky = !screen_end(bet);
    return !bet->is_unlucky;
}

typedef enum { WON, LOST, UNLUCKY } Outcome;

static Outcome try_with(Worker *main, uint32_t worker_count, bool screens_races)
{
    Sim *sim = main->sim;
    uint64_t count = main->launch->block_count;
    uint64_t batch_size = CLAMP(count / worker_count / BATCHES_PER_THREAD, 1, LARGEST_BATCH);
    Bet bet = {.id = ++sim->bet_count,
               .worker_count = worker_count,
               .screens_races = screens_races,
               .batch_size = batch_size,
               .batch_count = (count + batch_size - 1) / batch_size,
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .turn_passed = PTHREAD_COND_INITIALIZER,
               .saved = g_ptr_array_new(),
               .marked = g_ptr_array_new(),
               .output = g_string_new(NULL)};
    bet.has_ended = g_new0(bool, bet.batch_count);
    screen_begin(sim, &bet, main->launch);
    g_autofree Share *shares = g_new0(Share, worker_count);
    for (uint32_t s = 0; s < worker_count; s++)
        open_share(main, &bet, &shares[s], s == 0);
    for (uint32_t s = 1; s < worker_count; s++)
        shares[s].has_thread = start_on_another_core(&shares[s]);
    run_share(shares[0].worker);
    for (uint32_t s = 1; s < worker_count; s++)
        if (shares[s].has_thread)
            pthread_join(shares[s].thread, NULL);

    bool keep = settle(main, &bet, shares);
    for (uint32_t s = 0; s < worker_count; s++)
        close_share(main, &shares[s], keep);
    for (guint i = 0; i < bet.saved->len; i++)
        undo_finish(bet.saved->pdata[i], keep);
    if (keep && bet.output->len && sim->options.print)
        sim->options.print(bet.output->str, bet.output->len, false, sim->options.data);
    g_string_free(bet.output, TRUE);
    g_ptr_array_unref(bet.saved);
    g_ptr_array_unref(bet.marked);
    g_free(bet.has_ended);
    return keep ? WON : bet.is_unlucky ? UNLUCKY : LOST;
}

static double warp_count(const SimLaunch *launch)
{
    return (double)launch->block_count * (double)sim_warps_per_block(launch);
}

static double expected_work(const Worker *main)
{
    const Program *program = main->program;
    double each = main->launch->kernel->work_per_warp;
    return warp_count(main->launch) *
           (each > 0 ? each
                     : (double)program->op_count * (program->has_loops ? PASSES_OF_A_LOOP : 1));
}

/* False if an observer could not forget what it had heard. */
static bool observers_allow(const Worker *main, bool *screens_races)
{
    for (uint32_t i = 0; i < main->observers.count; i++) {
        const SimObserver *observer = main->observers.items[i];
        *screens_races |= observer->is_screened;
        if (!observer->is_screened && !observer->fork &&
            (observer->spaces || observer->step || observer->sync))
            return false;
    }
    return true;
}

bool bet_run(Worker *main)
{
    const Sim *sim = main->sim;
    const Program *program = main->program;
    SimKernel *kernel = main->launch->kernel;
    bool screens_races = false;
    double work = expected_work(main) * (sim->engine == ENGINE_EAGER ? WORK_FOR_A_THREAD : 1);
    if (work < WORK_FOR_A_BET || sim->engine == ENGINE_PLAIN || sim->options.tag ||
        program->polls || program->needs_order || main->launch->cooperative ||
        main->launch->id < kernel->next_bet || !observers_allow(main, &screens_races))
        return false;
    if (program->order & ORDER_REMOTE || program->meets_host ||
        (screens_races && program->order & ORDER_PENDING))
        return false;
    double useful = MIN(work / WORK_FOR_A_THREAD, (double)main->launch->block_count);
    uint32_t threads = (uint32_t)CLAMP(useful, 1, MAX(sim->options.threads, 1));
    if (threads == 1 && !screens_races)
        return false;

    Outcome outcome = try_with(main, threads, screens_races);
    if (outcome == UNLUCKY)
        outcome = try_with(main, 1, screens_races);
    if (outcome == WON) {
        kernel->work_per_warp = (double)main->executed / warp_count(main->launch);
        return true;
    }
    kernel->next_bet =
        main->launch->id + ((uint64_t)LAUNCHES_AFTER_A_LOSS << MIN(kernel->bets_lost, 32));
    kernel->bets_lost++;
    if (sim->options.cpu_seconds > 0)
        main->started = thread_cpu_seconds();
    return false;
}
