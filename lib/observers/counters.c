/* The observer that counts. It keeps a record for each instruction; counter_sums.c adds them up. */
#include "observers/counters.h"

#include "observers/cost.h"
#include "sim/rehearsal/rehearsal.h"

#include <math.h>

enum { MAX_OBJECTS_PER_SITE = 64, WARPS_PER_BLOCK = GPU_MAX_THREADS_PER_BLOCK / LANES };

/* A request whose lanes reach several objects is announced in parts, but costs as a whole. */
typedef struct {
    Request request;
    Cost charged;
} OpenRequest;

typedef struct {
    uint64_t instructions;
    uint64_t copies; /* started by its lanes with cp.async, and not yet waited for */
} WarpProgress;

struct Counters {
    SimObserver observer;
    GPtrArray *kernels;
    KernelCounts *running;
    GArray *warps;               /* a WarpProgress for each warp of each resident block */
    OpenRequest open[PTX_PARAM]; /* by space */
    double blocks_each;          /* in a rehearsal: how many this block stands for */
    GHashTable *estimates;       /* SimKernel -> Estimate */
    uint64_t counted, rehearsed, estimated; /* warp instructions */
};

/* How often an event counts. */
static inline uint64_t weight_of(const Counters *counters, const SimWarp *warp)
{
    return counters->blocks_each ? (uint64_t)llround(counters->blocks_each * warp->repeats) : 1;
}

static void free_kernel(gpointer data)
{
    KernelCounts *kernel = data;
    for (uint32_t i = 0; i < kernel->site_count; i++)
        g_free(kernel->sites[i].objects);
    g_free(kernel->sites);
    g_free(kernel);
}

static KernelCounts *counts_of_kernel(Counters *counters, SimKernel *kernel)
{
    for (guint i = 0; i < counters->kernels->len; i++) {
        KernelCounts *counts = counters->kernels->pdata[i];
        if (sim_kernel_function(counts->kernel) == sim_kernel_function(kernel))
            return counts;
    }
    KernelCounts *counts = g_new0(KernelCounts, 1);
    counts->kernel = kernel;
    counts->site_count = sim_kernel_site_count(kernel);
    counts->sites = g_new0(SiteCounts, counts->site_count);
    g_ptr_array_add(counters->kernels, counts);
    return counts;
}

static void classify(SiteCounts *counts, const SimSite *site)
{
    counts->site = site;
    counts->is_fma = site->kind == SITE_FMA || g_str_equal(site->instruction->opcode, "mma");
    counts->is_copy = site->kind == SITE_COPY;
    counts->is_branch = site->kind == SITE_JUMP && site->instruction->guard;
    counts->is_barrier = site->kind == SITE_BARRIER;
}

static inline SiteCounts *counts_of_site(Counters *counters, const SimSite *site)
{
    SiteCounts *counts = &counters->running->sites[site->index];
    if (G_UNLIKELY(!counts->site))
        classify(counts, site);
    return counts;
}

static Traffic *traffic_of(SiteCounts *counts, PtxSpace space, SimAccessKind kind, uint32_t id)
{
    for (uint32_t i = counts->object_count; i-- > 0;) {
        ObjectTraffic *known = &counts->objects[i];
        if (known->object_id == id && known->space == space && known->kind == kind)
            return &known->traffic;
    }
    if (id && counts->object_count >= MAX_OBJECTS_PER_SITE)
        return traffic_of(counts, space, kind, 0);
    counts->objects = g_renew(ObjectTraffic, counts->objects, counts->object_count + 1);
    ObjectTraffic *added = &counts->objects[counts->object_count++];
    *added = (ObjectTraffic){.space = space, .kind = kind, .object_id = id};
    return &added->traffic;
}

/* ---- Events ---- */

static void launch_began(SimObserver *self, const SimLaunch *launch)
{
    Counters *counters = (Counters *)self;
    KernelCounts *kernel = counters->running = counts_of_kernel(counters, launch->kernel);
    uint64_t blocks = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z;
    uint64_t threads = (uint64_t)launch->block.x * launch->block.y * launch->block.z;
    uint64_t shared = sim_kernel_static_shared(launch->kernel) + launch->dynamic_shared;
    kernel->launches++;
    kernel->threads += blocks * threads;
    kernel->grid_blocks = MAX(kernel->grid_blocks, blocks);
    kernel->grid_threads = MAX(kernel->grid_threads, blocks * threads);
    kernel->block_threads = MAX(kernel->block_threads, threads);
    kernel->shared_bytes = MAX(kernel->shared_bytes, shared);
}

static void launch_resumed(SimObserver *self, const SimLaunch *launch)
{
    ((Counters *)self)->running = counts_of_kernel((Counters *)self, launch->kernel);
}

static WarpProgress *progress_of(Counters *counters, const SimBlock *block, uint32_t warp)
{
    return &g_array_index(counters->warps, WarpProgress, block->slot * WARPS_PER_BLOCK + warp);
}

static void block_began(SimObserver *self, const SimBlock *block)
{
    Counters *counters = (Counters *)self;
    guint needed = (block->slot + 1) * WARPS_PER_BLOCK;
    if (counters->warps->len < needed)
        g_array_set_size(counters->warps, needed);
    memset(progress_of(counters, block, 0), 0, WARPS_PER_BLOCK * sizeof(WarpProgress));
}

static void step(SimObserver *self, const SimStep *step)
{
    Counters *counters = (Counters *)self;
    SiteCounts *counts = counts_of_site(counters, step->site);
    Executions *executions = &counts->executions;
    uint64_t weight = weight_of(counters, step->warp);
    executions->warps += weight;
    executions->barriers += counts->is_barrier && step->enabled ? weight : 0;
    if (counts->is_branch) {
        executions->branches += weight;
        executions->divergent += step->enabled && step->enabled != step->lanes ? weight : 0;
    }
    LaneMask working = counts->is_branch ? step->lanes : step->enabled;
    executions->threads +=
        weight * (working == ALL_LANES ? LANES : (uint32_t)__builtin_popcount(working));
    if (step->alive != step->lanes)
        executions->waiting += weight * (uint32_t)__builtin_popcount(step->alive & ~step->lanes);

    WarpProgress *warp = progress_of(counters, step->warp->block, step->warp->index);
    if (warp->copies && counts->is_fma)
        executions->overlapped += weight * (uint32_t)__builtin_popcount(working);
    uint64_t so_far = ++warp->instructions;
    counters->running->busiest_warp = MAX(counters->running->busiest_warp, so_far);
}

/* What this part adds to the cost of its request. */
static Traffic charge(OpenRequest *open, const SimAccess *access)
{
    bool is_first = open->request.lanes == 0;
    Cost before = is_first ? (Cost){0} : open->charged;
    request_add(&open->request, access);
    Cost now = request_cost(&open->request);
    now.actual = MAX(now.actual, before.actual);
    now.ideal = MIN(MAX(now.ideal, before.ideal), before.ideal + now.actual - before.actual);
    open->charged = now;
    return (Traffic){.requests = is_first,
                     .lanes = (uint32_t)__builtin_popcount(access->lanes),
                     .cost = now.actual - before.actual,
                     .ideal = now.ideal - before.ideal,
                     .collisions = now.collisions - before.collisions};
}

static void accessed(SimObserver *self, const SimAccess *access)
{
    Counters *counters = (Counters *)self;
    PtxSpace space = access->object->space;
    Traffic traffic;
    if (access->is_dense && access->lanes == ALL_LANES) {
        Cost cost = dense_cost(access);
        traffic =
            (Traffic){.requests = 1, .lanes = LANES, .cost = cost.actual, .ideal = cost.ideal};
    } else {
        for (int other = 0; other < PTX_PARAM && !access->continues; other++)
            counters->open[other].request.lanes = 0;
        traffic = charge(&counters->open[space], access);
    }
    traffic.bytes = traffic.lanes * access->size;
    SiteCounts *counts = counts_of_site(counters, access->site);
    uint64_t weight = weight_of(counters, access->warp);
    traffic_add(traffic_of(counts, space, access->kind, access->object->id),
                &(Traffic){weight * traffic.requests, weight * traffic.lanes,
                           weight * traffic.bytes, weight * traffic.cost, weight * traffic.ideal,
                           weight * traffic.collisions});
    if (access->pending && access->pending->queue == SIM_QUEUE_COPIES)
        progress_of(counters, access->warp->block, access->warp->index)->copies += traffic.lanes;
}

static void landed(SimObserver *self, const SimWarp *warp, LaneMask lanes)
{
    progress_of((Counters *)self, warp->block, warp->index)->copies -=
        (uint32_t)__builtin_popcount(lanes);
}

/* ---- Host threads ---- */

static SimObserver *fork_replica(SimObserver *self)
{
    Counters *replica = counters_new(self->step != NULL);
    replica->running = counts_of_kernel(replica, ((Counters *)self)->running->kernel);
    return &replica->observer;
}

static void merge(Counters *counters, const KernelCounts *from)
{
    counters->running->busiest_warp = MAX(counters->running->busiest_warp, from->busiest_warp);
    for (const SiteCounts *site = from->sites; site < from->sites + from->site_count; site++) {
        if (!site->site)
            continue;
        SiteCounts *counts = counts_of_site(counters, site->site);
        executions_add(&counts->executions, &site->executions);
        for (uint32_t i = 0; i < site->object_count; i++) {
            const ObjectTraffic *part = &site->objects[i];
            traffic_add(traffic_of(counts, part->space, part->kind, part->object_id),
                        &part->traffic);
        }
    }
}

static void join_replica(SimObserver *self, SimObserver *replica, bool keep)
{
    if (keep)
        merge((Counters *)self, ((Counters *)replica)->running);
    counters_free((Counters *)replica);
}

/* ---- Estimates ---- */

enum {
    EXACT_INSTRUCTIONS = 1000000,
    REHEARSED_BLOCKS = 8,
    FREE_REHEARSALS = 500000,
    PAID_SHARE = 200
};

/* The counts of a kernel's last rehearsed launch. */
typedef struct {
    SimDim shape[2];
    GBytes *params;
    Counters *counters;
    uint64_t instructions;
} Estimate;

static void estimate_free(void *data)
{
    Estimate *estimate = data;
    g_bytes_unref(estimate->params);
    counters_free(estimate->counters);
    g_free(estimate);
}

static Estimate *rehearse(Counters *counters, const SimLaunch *launch, GBytes *params)
{
    Counters *sample = counters_new(true);
    uint64_t blocks = sim_dim_volume(launch->grid), count = MIN(blocks, REHEARSED_BLOCKS);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t share = (blocks + i) / count;
        sample->blocks_each = (double)share;
        sim_rehearse(launch, count == blocks ? i : sim_scattered_block(i, blocks),
                     &sample->observer);
    }
    counters->rehearsed += count * sample->running->busiest_warp * sim_warps_per_block(launch);
    Estimate *estimate = g_new(Estimate, 1);
    *estimate = (Estimate){{launch->grid, launch->block},
                           g_bytes_ref(params),
                           sample,
                           kernel_summary(sample->running).executions.warps};
    g_hash_table_replace(counters->estimates, launch->kernel, estimate);
    return estimate;
}

static bool declines(SimObserver *self, const SimLaunch *launch)
{
    Counters *counters = (Counters *)self;
    size_t size =
        sim_kernel_param_offset(launch->kernel, sim_kernel_function(launch->kernel)->param_count);
    g_autoptr(GBytes) params = g_bytes_new(launch->params, size);
    const SimDim shape[] = {launch->grid, launch->block};
    const Estimate *estimate = g_hash_table_lookup(counters->estimates, launch->kernel);
    bool can_pay = counters->rehearsed < FREE_REHEARSALS + counters->estimated / PAID_SHARE;
    if (!estimate || memcmp(estimate->shape, shape, sizeof shape) != 0 ||
        (can_pay && !g_bytes_equal(estimate->params, params)))
        estimate = rehearse(counters, launch, params);
    if (counters->counted + estimate->instructions <= EXACT_INSTRUCTIONS) {
        counters->counted += estimate->instructions;
        return false;
    }
    KernelCounts *running = counters->running;
    launch_began(self, launch);
    merge(counters, estimate->counters->running);
    counters->running->is_estimate = true;
    counters->running = running;
    counters->estimated += estimate->instructions;
    return true;
}

void counters_estimate_large_launches(Counters *counters)
{
    counters->estimates = g_hash_table_new_full(NULL, NULL, NULL, estimate_free);
    counters->observer.declines = declines;
}

/* ---- The interface ---- */

Counters *counters_new(bool count_instructions)
{
    Counters *counters = g_new0(Counters, 1);
    counters->observer = (SimObserver){
        .spaces = 1 << PTX_GLOBAL | 1 << PTX_SHARED | 1 << PTX_CONST | 1 << PTX_LOCAL,
        .launch_began = launch_began,
        .launch_resumed = launch_resumed,
        .block_began = block_began,
        .access = accessed,
        .landed = landed,
        .step = count_instructions ? step : NULL,
        .fork = fork_replica,
        .join = join_replica,
    };
    counters->kernels = g_ptr_array_new_with_free_func(free_kernel);
    counters->warps = g_array_new(false, true, sizeof(WarpProgress));
    return counters;
}

void counters_free(Counters *counters)
{
    if (!counters)
        return;
    g_ptr_array_unref(counters->kernels);
    g_array_unref(counters->warps);
    g_clear_pointer(&counters->estimates, g_hash_table_unref);
    g_free(counters);
}

SimObserver *counters_observer(Counters *counters)
{
    return &counters->observer;
}

void counters_reset(Counters *counters)
{
    g_ptr_array_set_size(counters->kernels, 0);
    counters->running = NULL;
}

const GPtrArray *counters_kernels(const Counters *counters)
{
    return counters->kernels;
}
