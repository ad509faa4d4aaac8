/* Sampled cases, too large to run. A GPU may start any blocks of a launch first, so what a few of
 * them do is what a real run could begin with. That stays true of later launches for as long as
 * they use nothing that the blocks left out should have written. Only so much is held against an
 * answer; what is merely suspect is settled by running the case whole. */
#include "judge/trial.h"

#include <string.h>

enum {
    SAMPLED_BLOCKS = 8,
    SAMPLE_BUDGET = 1000000, /* warp instructions, as are the next two */
    CHEAP_WHOLE = 2000000,
    COSTLIEST_WHOLE = 200000000,
    MOST_STORES = 4096,
};

typedef struct {
    guint buffer;
    size_t index;
    SourceLine at;
} Store;

typedef struct {
    SimObserver observer;
    Trial *trial;
    Session *session;
    uint64_t seed;
    bool runs_nothing; /* not one block: it only learns what is launched */

    bool has_gaps; /* an earlier launch left blocks out */
    /* Something was used that a whole run might have set otherwise. Findings from before stand. */
    bool is_misled;
    guint sound_findings;

    bool has_wide_launch; /* of several blocks */
    SourceLine launched_at;
    Store into_input; /* its line is 0 if no vast input was written */

    /* Of the latest launch. */
    double scale;      /* its blocks, for each one that runs */
    bool communicates; /* through atomics or flags, so that other blocks may alter its stores */
    GArray *stores;    /* of Store */
    uint64_t budget_before;
    double blocks;
    /* Bytes written to each output, and read from each input, by the block in hand. */
    double by_block[MAX_BUFFERS], by_busiest[MAX_BUFFERS];

    /* What a whole run would come to. */
    double instructions, touched[MAX_BUFFERS];
    double reached[MAX_BUFFERS]; /* if every block did as much as the busiest */
    double most_written;         /* that the threads of all launches could write, by their code */
} Sample;

/* ---- Watching ---- */

static Sim *sim_of(const Sample *sample)
{
    return device_sim(sample->session->device);
}

static bool reads_back(const DeviceCall *call, G_GNUC_UNUSED const void *data)
{
    return call->bytes_to_host > 0;
}

static bool is_refused(const DeviceCall *call, G_GNUC_UNUSED const void *data)
{
    return call->kind == CALL_ALLOCATE && call->error;
}

static void mislead(Sample *sample)
{
    if (!sample->is_misled)
        sample->sound_findings = session_findings(sample->session)->len;
    sample->is_misled = true;
}

static bool is_host_misled(const Sample *sample)
{
    return (sample->has_gaps && host_find_call(sample->session, reads_back, NULL)) ||
           host_find_call(sample->session, is_refused, NULL);
}

static void close_launch(Sample *sample)
{
    uint64_t used = sim_budget_used(sim_of(sample));
    sample->instructions += sample->scale * (double)(used - sample->budget_before);
    sample->budget_before = used;
    sample->has_gaps |= sample->scale > 1 || sim_skipped_transfer(sim_of(sample));
    for (guint i = 0; i < MAX_BUFFERS; i++) {
        sample->reached[i] += sample->blocks * sample->by_busiest[i];
        sample->by_busiest[i] = 0;
    }
}

static void launch_began(SimObserver *self, const SimLaunch *launch)
{
    Sample *sample = (Sample *)self;
    close_launch(sample);
    if (is_host_misled(sample))
        mislead(sample);
    sample->blocks = (double)sim_dim_volume(launch->grid);
    sample->scale = sample->blocks / (double)MAX(launch->block_count, 1);
    sample->most_written += sample->blocks * (double)sim_dim_volume(launch->block) *
                            sim_kernel_most_written(launch->kernel);
    sample->has_wide_launch |= sim_dim_volume(launch->grid) > 1;
    sample->launched_at = launch->at;
    sample->communicates = false;
    g_array_set_size(sample->stores, 0);
}

/* Launches take turns only to wait for one another. */
static void launch_resumed(SimObserver *self, G_GNUC_UNUSED const SimLaunch *launch)
{
    ((Sample *)self)->communicates = true;
}

static void block_began(SimObserver *self, G_GNUC_UNUSED const SimBlock *block)
{
    Sample *sample = (Sample *)self;
    memset(sample->by_block, 0, sizeof sample->by_block);
}

static void note_stores(Sample *sample, const SimAccess *access, guint number)
{
    const Buffer *buffer = sample->trial->buffers->pdata[number];
    if (buffer->role == ROLE_INPUT && buffer->is_vast && !sample->is_misled)
        sample->into_input = (Store){number, 0, access->site->line};
    if (!buffer_is_output(buffer) || buffer->check || buffer->any_order ||
        access->size < buffer->element_size || sample->stores->len == MOST_STORES)
        return;
    size_t offset = access->offsets[__builtin_ctz(access->lanes)];
    Store store = {number, offset / buffer->element_size, access->site->line};
    if (offset % buffer->element_size == 0 && store.index < buffer->compared)
        g_array_append_val(sample->stores, store);
}

static void note_access(SimObserver *self, const SimAccess *access)
{
    Sample *sample = (Sample *)self;
    if (sample->has_gaps && access->kind != SIM_STORE && !access->object->read_only)
        mislead(sample);
    sample->communicates |= (access->site->flags & (SITE_ATOMIC | SITE_VOLATILE)) != 0;
    for (guint i = 0; i < sample->trial->buffers->len; i++) {
        if (sample->session->objects[i] != access->object)
            continue;
        double bytes = (double)access->size * __builtin_popcount(access->lanes);
        sample->touched[i] += sample->scale * bytes;
        if (access->kind != SIM_LOAD || !buffer_is_output(sample->trial->buffers->pdata[i]))
            sample->by_block[i] += bytes;
        sample->by_busiest[i] = MAX(sample->by_busiest[i], sample->by_block[i]);
        if (access->kind == SIM_STORE)
            note_stores(sample, access, i);
    }
}

/* ---- Judging ---- */

static bool is_stray_access(FindingKind kind)
{
    return kind == FINDING_OUT_OF_BOUNDS || kind == FINDING_MISALIGNED ||
           kind == FINDING_INVALID_POINTER;
}

static void report_sound_findings(const Sample *sample)
{
    Trial *trial = sample->trial;
    const GPtrArray *findings = session_findings(sample->session);
    for (guint i = 0; i < findings->len && !is_host_misled(sample); i++) {
        const Finding *finding = findings->pdata[i];
        bool is_early = !sample->is_misled || i < sample->sound_findings;
        bool is_sound =
            finding->kind == FINDING_LAUNCH_CONFIG || (is_early && is_stray_access(finding->kind));
        if (is_sound && !(trial->allowed_findings >> finding->kind & 1))
            complain_of_finding(trial->judging, trial, finding);
    }
}

/* An offset that overflows can reach all the way into another array. */
static void report_changed_input(const Sample *sample)
{
    Trial *trial = sample->trial;
    if (!sample->into_input.at.line || trial->has_problem)
        return;
    const Buffer *input = trial->buffers->pdata[sample->into_input.buffer];
    complain(trial->judging, trial,
             (Complaint){"input-changed", sample->into_input.at,
                         .advice = "Does an offset overflow? An int counts only to 2^31 - 1."},
             "%s, an input, was overwritten", input->name);
}

static bool overwrites(const DeviceCall *call, const void *object)
{
    return call->kind == CALL_LIBRARY ||
           ((call->kind == CALL_COPY || call->kind == CALL_FILL) && call->to.object == object);
}

/* Another block could change what the last launch stored only by racing with it. */
static void compare_final_stores(const Sample *sample)
{
    Trial *trial = sample->trial;
    if (sample->is_misled || sample->communicates || is_host_misled(sample))
        return;
    for (guint i = 0; i < sample->stores->len && !trial->has_problem; i++) {
        const Store *store = &g_array_index(sample->stores, Store, i);
        const Buffer *buffer = trial->buffers->pdata[store->buffer];
        const SimObject *object = sample->session->objects[store->buffer];
        if (!buffer->allows_check_then_set && !host_find_call(sample->session, overwrites, object))
            compare_element(trial, buffer, object->bytes, store->index, store->at);
    }
}

/* A host that has seen none of the device's results returns what it would after a whole run. */
static void compare_returned(const Sample *sample, GBytes *reply)
{
    Trial *trial = sample->trial;
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(reply, &size);
    for (guint i = 0; i < trial->buffers->len && size >= sizeof(Reply); i++) {
        const Buffer *buffer = trial->buffers->pdata[i];
        if (buffer->role == ROLE_RETURN && !buffer->check && !trial->has_problem &&
            !is_host_misled(sample))
            compare_element(trial, buffer, bytes + offsetof(Reply, returned), 0, (SourceLine){0});
    }
}

/* One block, however right, never comes to the end of so much. */
static void refuse_lone_block(const Sample *sample)
{
    Trial *trial = sample->trial;
    if (sample->has_wide_launch || device_end(sample->session->device).how != DEVICE_HUNG ||
        sim_skipped_transfer(sim_of(sample)))
        return;
    const char *advice = "A block runs on one multiprocessor. Spread the work over many blocks.";
    for (guint i = 0; i < trial->buffers->len && !trial->has_problem; i++) {
        const Buffer *buffer = trial->buffers->pdata[i];
        if (buffer->is_vast && sample->touched[i] > 0)
            complain(trial->judging, trial,
                     (Complaint){"technique", sample->launched_at, .advice = advice},
                     "a single block works through all of %s", buffer->name);
    }
}

static double bytes_compared(const Buffer *buffer)
{
    return (double)(buffer->compared * buffer->element_size);
}

/* An output that is longer than all that the launches so far could write; or NULL. */
static const Buffer *output_beyond_reach(const Sample *sample)
{
    for (guint i = 0; i < sample->trial->buffers->len && sample->most_written > 0; i++) {
        const Buffer *buffer = sample->trial->buffers->pdata[i];
        const SimObject *object = sample->session->objects[i];
        if (buffer->role == ROLE_OUTPUT && object &&
            sample->most_written < bytes_compared(buffer) &&
            !host_find_call(sample->session, overwrites, object))
            return buffer;
    }
    return NULL;
}

/* For a call that has ended, so that all its launches are known. */
static void refuse_short_grid(const Sample *sample)
{
    Trial *trial = sample->trial;
    const Buffer *output = output_beyond_reach(sample);
    if (!output || trial->has_problem || is_host_misled(sample))
        return;
    complain(trial->judging, trial,
             (Complaint){"unwritten", sample->launched_at,
                         .advice = "Launch more blocks, or let the kernel loop. Count blocks in "
                                   "integers: a float rounds numbers above 2^24."},
             "the threads are too few: they can write at most %.0f elements, and %s has %zu",
             floor(sample->most_written / (double)output->element_size), output->name,
             output->compared);
}

static bool deserves_whole_run(const Sample *sample)
{
    bool leaves_some_out = false;
    for (guint i = 0; i < sample->trial->buffers->len; i++) {
        const Buffer *buffer = sample->trial->buffers->pdata[i];
        leaves_some_out |= buffer->is_vast && buffer->role != ROLE_SCRATCH &&
                           MIN(2 * sample->touched[i], sample->reached[i]) < bytes_compared(buffer);
    }
    return sample->instructions <= (leaves_some_out ? COSTLIEST_WHOLE : CHEAP_WHOLE);
}

static GArray *choose_blocks(const SimLaunch *launch, void *data)
{
    const Sample *sample = data;
    return sample->runs_nothing ? g_array_new(false, false, sizeof(uint64_t))
                                : sim_spread_blocks(launch->grid, SAMPLED_BLOCKS, sample->seed);
}

/* Its session takes the place of the trial's other one. NULL if that does not open. */
static Sample *sample_open(Trial *trial, GArray *stores, bool runs_nothing)
{
    Sample *sample = trial_keep(g_new(Sample, 1)); /* it must outlive the session */
    *sample = (Sample){{.spaces = 1U << PTX_GLOBAL | 1U << PTX_CONST,
                        .launch_began = launch_began,
                        .launch_resumed = launch_resumed,
                        .block_began = block_began,
                        .access = note_access},
                       trial,
                       .seed = random_bits(),
                       .runs_nothing = runs_nothing,
                       .has_gaps = runs_nothing,
                       .stores = stores};
    /* Indices overflow in the last blocks, and the budget may not reach to all. */
    SessionKind kind = {.has_checks = true,
                        .observer = &sample->observer,
                        .schedule = {SIM_REVERSED, .choose_blocks = choose_blocks, .data = sample},
                        .trial_budget = SAMPLE_BUDGET};
    session_close(trial->other);
    trial->other = sample->session = session_open(trial->judging, trial, kind);
    return sample->session ? sample : NULL;
}

/* A call that ran out of budget might have gone on to launch more. With no blocks run, it tells. */
static bool count_all_launches(Trial *trial, GArray *stores)
{
    const Sample *sample = sample_open(trial, stores, true);
    g_autoptr(GBytes) reply = sample ? session_try(sample->session, trial) : NULL;
    if (reply && !session_hit_limit(sample->session))
        refuse_short_grid(sample);
    trial->is_right = !trial->has_problem;
    return sample != NULL;
}

bool run_sampled(Trial *trial)
{
    g_autoptr(GArray) stores = g_array_new(false, false, sizeof(Store));
    Sample *sample = sample_open(trial, stores, false);
    if (!sample)
        return false;
    g_autoptr(GBytes) reply = session_try(sample->session, trial);
    close_launch(sample);
    bool hit_limit = session_hit_limit(sample->session);
    report_sound_findings(sample);
    report_changed_input(sample);
    if (reply && !hit_limit) {
        compare_final_stores(sample);
        compare_returned(sample, reply);
        refuse_short_grid(sample);
    }
    /* With no gaps, a whole run only repeats this one, and says what is wrong with it. */
    bool runs_whole = !trial->has_problem && !hit_limit &&
                      (!sample->has_gaps || (reply && deserves_whole_run(sample)));
    if (!runs_whole && reply && !hit_limit && !is_host_misled(sample))
        trial->counted = sample->session;
    if (hit_limit && !trial->has_problem && output_beyond_reach(sample))
        return count_all_launches(trial, stores);
    trial->is_right = !trial->has_problem && !runs_whole;
    refuse_lone_block(sample);
    return !runs_whole || run_whole(trial, (SessionKind){.trial_budget = COSTLIEST_WHOLE});
}
