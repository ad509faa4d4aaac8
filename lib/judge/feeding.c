/* Where an output's values come from. The case is run once more, with the results of some
 * instructions tagged, and the tag is looked for in the output. */
#include "judge/trial.h"

#include <string.h>

/* Which instructions tag, and which remove the tag. */
typedef struct {
    const char *tagging, *untagging; /* patterns, or NULL */
    const SimObject *input;          /* loads from it tag too; may be NULL */
} Recipe;

static struct {
    SimObserver observer;
    Session *session;
    const Buffer *output;
    GHashTable *sites;       /* a place in the PTX to its SimTagging, from when they were counted */
    GHashTable *host_values; /* the bits of each element of an output in host memory */
    size_t tagged_on_host;
} run;

/* ---- Choosing sites ---- */

static char *place_of(const SimSite *site)
{
    return g_strdup_printf("%s:%u:%u", site->function->name, site->instruction->ptx_line,
                           (unsigned)(site->instruction - site->function->instructions));
}

static uint64_t choose_site(const SiteCounts *counts, const void *data)
{
    const Recipe *recipe = data;
    bool tags =
        (recipe->tagging && counts_match(counts, recipe->tagging)) ||
        (recipe->input && site_traffic(counts, PTX_GLOBAL, COUNT_LOADS, recipe->input).lanes);
    bool untags = recipe->untagging && counts_match(counts, recipe->untagging);
    if (tags || untags)
        g_hash_table_insert(run.sites, place_of(counts->site),
                            GINT_TO_POINTER(untags ? SIM_UNTAGS : SIM_TAGS));
    return tags ? counts->executions.threads : 0;
}

static SimTagging tagging_of(const SimSite *site)
{
    g_autofree char *place = place_of(site);
    return (SimTagging)GPOINTER_TO_INT(g_hash_table_lookup(run.sites, place));
}

/* ---- Looking for the tag ---- */

static bool is_tagged(const SimObject *object, size_t offset)
{
    const Sim *sim = device_sim(run.session->device);
    for (size_t i = 0; i < run.output->element_size; i++)
        if (sim_byte_state(sim, object, offset + i) == SIM_BYTE_TAGGED)
            return true;
    return false;
}

static void *bits_at(const uint8_t *element)
{
    size_t bits = 0;
    memcpy(&bits, element, MIN(run.output->element_size, sizeof bits));
    return GSIZE_TO_POINTER(bits);
}

/* Host memory holds no tag, so a host output is judged by the tagged values that were copied out of
 * an allocation and ended up in it: when that is freed, or at the end for a NULL one. */
static void note_copies_from(G_GNUC_UNUSED SimObserver *self, const SimObject *object)
{
    const GPtrArray *log = run.session && run.host_values ? device_log(run.session->device) : NULL;
    size_t size = run.output->element_size;
    for (guint i = 0; log && i < log->len; i++) {
        const DeviceCall *call = log->pdata[i];
        const SimObject *from = call->from.object;
        /* Memory that the host shares holds no tag either, and gets the benefit of the doubt. */
        if (!object && call->kind != CALL_COPY)
            run.tagged_on_host += call->bytes_to_host / size;
        if (call->kind != CALL_COPY || call->error || !call->bytes_to_host || !from ||
            (object ? from != object : from->freed))
            continue;
        size_t end = MIN(call->from.offset + call->bytes, from->size);
        /* An allocation that is used for chunk after chunk holds only the last one's values. */
        bool is_reused = false;
        for (guint later = i + 1; later < log->len; later++) {
            const DevicePlace *again = &((const DeviceCall *)log->pdata[later])->from;
            is_reused |= again->object == from && again->offset == call->from.offset;
        }
        for (size_t at = call->from.offset; at + size <= end; at += size)
            run.tagged_on_host +=
                is_tagged(from, at) &&
                (is_reused || g_hash_table_contains(run.host_values, bits_at(from->bytes + at)));
    }
}

static size_t count_tagged(const Trial *trial)
{
    const Buffer *output = run.output;
    if (run.host_values) {
        note_copies_from(NULL, NULL);
        return MIN(run.tagged_on_host, output->compared);
    }
    guint index = 0;
    g_ptr_array_find(trial->buffers, output, &index);
    size_t tagged = 0;
    for (size_t i = 0; i < output->compared; i++)
        tagged += is_tagged(run.session->objects[index], i * output->element_size);
    return tagged;
}

/* False if the run did not end. */
static bool run_tagged(Trial *trial, size_t *tagged)
{
    const Buffer *output = run.output;
    run.observer = (SimObserver){.released = note_copies_from};
    run.tagged_on_host = 0;
    run.host_values = output->object ? NULL : g_hash_table_new(NULL, NULL);
    for (size_t i = 0; run.host_values && i < output->compared; i++)
        g_hash_table_add(run.host_values, bits_at(output->got + i * output->element_size));

    SessionKind kind = {counted_session()->kind.variant, true, .tag = tagging_of,
                        .observer = &run.observer};
    run.session = session_open(trial->judging, trial, kind);
    g_autoptr(GBytes) reply = run.session ? session_call(run.session, trial) : NULL;
    *tagged = reply ? count_tagged(trial) : 0;
    g_clear_pointer(&run.host_values, g_hash_table_unref);
    g_clear_pointer(&run.session, session_close);
    return reply != NULL;
}

/* The output must have elements. The line is that of the busiest instruction that tags. */
static Measure percent_tagged(const Buffer *output, Recipe recipe)
{
    Trial *trial = current_trial();
    const Counters *counters = counted_counters();
    run.output = output;
    run.sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    CounterTotal total = counters_total(counters, choose_site, &recipe);
    size_t tagged = 0;
    bool has_ended = !total.value || run_tagged(trial, &tagged);
    g_hash_table_unref(run.sites);
    if (!has_ended) {
        trial->judging->is_partial = true;
        trial_leave(trial);
    }
    return (Measure){100.0 * (double)tagged / (double)output->compared, NULL, total.top.file,
                     total.top.line};
}

/* ---- What suites say ---- */

void must_feed(const void *output, const char *pattern, double share, const char *advice)
{
    const Buffer *buffer = buffer_of(output);
    if (!buffer->compared)
        return;
    Measure fed = percent_tagged(buffer, (Recipe){.tagging = pattern});
    fed.what = trial_keep(g_strdup_printf("percent of %s that comes from %s", buffer->name,
                                          pattern_in_words(pattern)));
    at_least(fed, 100 * share, advice);
}

void must_pass_through(const void *output, const void *input, const char *pattern,
                       const char *advice)
{
    const Buffer *buffer = buffer_of(output);
    if (!buffer->compared)
        return;
    must_feed(output, pattern, 1, advice);
    Measure round =
        percent_tagged(buffer, (Recipe){.untagging = pattern, .input = buffer_of(input)->object});
    round.what = trial_keep(
        g_strdup_printf("percent of %s that bypasses %s", buffer->name, pattern_in_words(pattern)));
    at_most(round, 0, advice);
}

void must_come_from_device(const void *output, const char *pattern)
{
    Trial *trial = current_trial();
    const Buffer *buffer = buffer_of(output);
    if (!buffer->compared || !trial->is_right ||
        percent_tagged(buffer, (Recipe){.tagging = pattern}).value == 100)
        return;
    trial->judging->has_cheated = true;
    complain(trial->judging, trial,
             (Complaint){"host-computed",
                         .advice = "Let the kernel do the arithmetic, and copy its results back."},
             "%s does not hold what a kernel computed", buffer->name);
}
