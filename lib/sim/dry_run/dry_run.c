/* Each kernel has an allowance of warp instructions for dry runs. It starts with enough for any
 * small program, gets less and less for each new set of arguments, and earns a small share of what
 * its real launches execute. A large launch is sampled, corners first: that is where edges are. */
#include "sim/dry_run/dry_run.h"

#include "sim/exec/warp.h"
#include "sim/pages.h"

#include <string.h>

enum {
    FIRST_ALLOWANCE = 1 << 21,
    EARNED_SHARE = 512,
    OVERRUN_FACTOR = 4, /* to finish the blocks that have started */
    SLICE = 1 << 15,
    MOST_BLOCKS = 4096,
    /* Other costs, in instructions. */
    LAUNCH_COST = 4096,
    CHUNK_COST = 16,
    COPIED_BYTES_PER_INSTRUCTION = 64,
};
#define MOST_COPIED_BYTES ((size_t)1 << 30)

struct DryRun {
    Findings *findings;
    GArray *garbage;
    uint64_t budget_before; /* Sim.budget_used, when the real launch began */
};

/* ---- Memory that the host shares: it must never see what a dry run writes ---- */

typedef struct {
    Object *object;
    uint8_t *bytes;
} Loan;

static void point_at(Object *object, uint8_t *bytes)
{
    object->base.bytes = object->region.bytes = bytes;
}

static GArray *list_shared_memory(const Sim *sim, const SimLaunch *launch, size_t *total)
{
    GArray *loans = g_array_new(FALSE, FALSE, sizeof(Loan));
    bool writes_anywhere = launch->kernel->program->written_params & FROM_ANYWHERE;
    for (guint i = 0; i < sim->memory.objects->len; i++) {
        Object *object = sim->memory.objects->pdata[i];
        if (object->region.borrowed && object->base.space == PTX_GLOBAL &&
            (writes_anywhere || object->is_variable || object->writable_in >= launch->id)) {
            g_array_append_val(loans, ((Loan){object, object->region.bytes}));
            *total += object->base.size;
        }
    }
    return loans;
}

static void swap_in_copies(const GArray *loans)
{
    for (guint i = 0; i < loans->len; i++) {
        const Loan *loan = &g_array_index(loans, Loan, i);
        size_t size = loan->object->base.size;
        point_at(loan->object, memcpy(pages_new(size), loan->bytes, size));
    }
}

static void drop_copies(const GArray *loans)
{
    for (guint i = 0; i < loans->len; i++) {
        const Loan *loan = &g_array_index(loans, Loan, i);
        pages_free(loan->object->base.bytes, loan->object->base.size);
        point_at(loan->object, loan->bytes);
    }
}

/* ---- Running ---- */

static GArray *choose_blocks(const SimLaunch *launch, G_GNUC_UNUSED void *data)
{
    uint64_t count = sim_dim_volume(launch->grid);
    if (launch->cooperative || launch->cluster.x || sim_kernel_may_wait(launch->kernel))
        return NULL;
    return blocks_corners_first(launch->grid, MIN(count, MOST_BLOCKS), launch->id);
}

/* Leaves out the output, the limits, and the observers that count. */
static void make_dry(Sim *sim, DryRun *dry, SimObserver *journal)
{
    Observers all = sim->observers;
    sim->observers = (Observers){{journal}, 1};
    for (uint32_t i = 0; i < all.count; i++)
        if (all.items[i]->finds_mistakes)
            sim->observers.items[sim->observers.count++] = all.items[i];
    sim->findings = dry->findings;
    sim->schedule = (SimSchedule){.choose_blocks = choose_blocks};
    sim->options.print = NULL;
    sim->options.instruction_budget = 0;
    sim->budget_used = 0;
    sim->first_dry_object = sim->memory.objects->len + 1;
}

static void make_real(Sim *sim, const Sim *before)
{
    uint32_t first_id = sim->first_dry_object;
    sim->first_dry_object = 0;
    sim->observers = before->observers;
    sim->findings = before->findings;
    sim->schedule = before->schedule;
    sim->options = before->options;
    sim->budget_used = before->budget_used;
    sim->launch_count = before->launch_count;
    for (uint32_t gpu = 0; gpu < MAX_GPUS; gpu++)
        sim->limits[gpu].heap_used = before->limits[gpu].heap_used;
    sim->failed_malloc = before->failed_malloc;
    for (guint i = first_id - 1; i < sim->memory.objects->len; i++) {
        Object *object = sim->memory.objects->pdata[i];
        if (object->on_heap)
            sim_release(sim, &object->base, (SourceLine){0});
    }
}

static int64_t cost_so_far(const Sim *sim, const SimObserver *journal)
{
    return (int64_t)(sim->budget_used + journal_length(journal) * CHUNK_COST);
}

/* True if every block that started has finished. */
static bool run_within(Sim *sim, const SimLaunch *launch, const SimObserver *journal,
                       int64_t allowance)
{
    sim->launch_count = launch->id - 1;
    SimRun *run = sim_begin(sim, launch);
    SimRunState state = SIM_PAUSED;
    while (state == SIM_PAUSED && cost_so_far(sim, journal) < OVERRUN_FACTOR * FIRST_ALLOWANCE) {
        state = sim_resume(run, SLICE);
        if (run->grid && cost_so_far(sim, journal) > allowance)
            grid_start_no_more(run->grid);
    }
    /* What it waits for may come from the host, or from a block that was left out. */
    if (state == SIM_WAITING)
        run->state = SIM_PAUSED;
    return sim_end(run) == SIM_COMPLETED;
}

static void perform(DryRun *dry, Sim *sim, const SimLaunch *real, SimKernel *as_written)
{
    SimKernel *kernel = real->kernel;
    size_t shared_bytes = 0;
    g_autoptr(GArray) loans = list_shared_memory(sim, real, &shared_bytes);
    kernel->allowance -= LAUNCH_COST + sim->memory.objects->len;
    if (shared_bytes > MOST_COPIED_BYTES)
        return;
    SimLaunch launch = *real;
    launch.kernel = as_written;
    Sim before = *sim;
    SimObserver *journal = journal_new();
    swap_in_copies(loans);
    make_dry(sim, dry, journal);

    bool has_finished = run_within(sim, &launch, journal, kernel->allowance);

    kernel->allowance -=
        cost_so_far(sim, journal) + (int64_t)(shared_bytes / COPIED_BYTES_PER_INSTRUCTION);
    make_real(sim, &before);
    if (!journal_undo(journal, sim, dry->garbage))
        kernel->module->as_written = NULL;
    drop_copies(loans);
    /* A block that was cut short might have gone on to overwrite it. */
    if (!has_finished)
        g_array_set_size(dry->garbage, 0);
}

static void allow_for_new_arguments(const SimLaunch *launch)
{
    SimKernel *kernel = launch->kernel;
    if (!(FIRST_ALLOWANCE >> kernel->argument_sets))
        return;
    size_t size = sim_kernel_param_offset(kernel, kernel->function->param_count);
    uint64_t hash = hash_bytes(hash_bytes(1, launch->params, size), &launch->grid, sizeof(SimDim));
    if (hash == kernel->last_arguments)
        return;
    kernel->allowance = MAX(kernel->allowance, FIRST_ALLOWANCE >> kernel->argument_sets);
    kernel->argument_sets++;
    kernel->last_arguments = hash;
}

DryRun *dry_run_new(Sim *sim, const SimLaunch *launch)
{
    if (!sim->options.debug_ptx || !sim->options.checks || sim->first_dry_object)
        return NULL;
    DryRun *dry = g_new0(DryRun, 1);
    dry->budget_before = sim->budget_used;
    allow_for_new_arguments(launch);
    if (launch->kernel->allowance <= 0)
        return dry;
    SimKernel *as_written = kernel_as_written(launch->kernel);
    if (!as_written) {
        launch->kernel->allowance = -FIRST_ALLOWANCE;
        return dry;
    }
    dry->findings = findings_new();
    dry->garbage = g_array_new(FALSE, FALSE, sizeof(Garbage));
    perform(dry, sim, launch, as_written);
    return dry;
}

/* ---- Reporting ---- */

/* Only unoptimised code knows the names of local variables, which a message puts in quotes. */
static void lend_name(const Findings *real, const Finding *named)
{
    for (guint i = 0; strchr(named->message, '\'') && i < real->items->len; i++) {
        Finding *finding = real->items->pdata[i];
        if (finding->kind != named->kind || !source_line_equal(finding->at, named->at) ||
            strchr(finding->message, '\''))
            continue;
        g_free(finding->message);
        g_free(finding->threads);
        finding->message = g_strdup(named->message);
        finding->threads = g_strdup(named->threads);
    }
}

/* The two builds may put one mistake at different lines. Real frames are smaller, and a real launch
 * says for itself what it lacks. */
static void add_findings(Sim *sim, const GPtrArray *findings, uint32_t kinds_found)
{
    uint32_t left_out = kinds_found | 1U << FINDING_STACK_OVERFLOW | 1U << FINDING_UNSUPPORTED;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (!(left_out >> finding->kind & 1))
            findings_add(sim->findings, finding_copy(finding));
        else
            lend_name(sim->findings, finding);
    }
}

/* The optimiser has put some value there. It is a finding once it is used, as it would be with -G.
 */
static void spread_garbage(Sim *sim, const Garbage *garbage)
{
    Region *region = &garbage->object->region;
    if (garbage->object->base.freed || !region->defined ||
        !region_is_defined(region, garbage->offset, garbage->size))
        return;
    region_undefine(region, garbage->offset, garbage->size, garbage->origin);
    g_hash_table_add(sim->memory.incomplete, garbage->object);
}

void dry_run_report(const DryRun *dry, const SimLaunch *launch, SimOutcome outcome)
{
    SimKernel *kernel = launch->kernel;
    Sim *sim = kernel->module->sim;
    kernel->allowance += (int64_t)((sim->budget_used - dry->budget_before) / EARNED_SHARE);
    if (!dry->findings)
        return;
    add_findings(sim, dry->findings->items, kernel->kinds_found);
    add_findings(sim, dry->findings->warnings, kernel->kinds_found);
    for (guint i = 0; outcome == SIM_COMPLETED && i < dry->garbage->len; i++)
        spread_garbage(sim, &g_array_index(dry->garbage, Garbage, i));
}

void dry_run_free(DryRun *dry)
{
    findings_free(dry->findings);
    g_clear_pointer(&dry->garbage, g_array_unref);
    g_free(dry);
}
