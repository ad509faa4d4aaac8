/* Whether an instruction really feeds an output. The case is run once more, with the results of
 * the matching instructions dyed, and the dye is looked for in the output. */
#include "judge/trial.h"

static struct {
    SimObserver observer;
    Session *session;
    GHashTable *sites; /* the places in the PTX of those that matched when they were counted */
    size_t dyed_host_bytes;
} dyeing;

static char *place_of(const SimSite *site)
{
    return g_strdup_printf("%s:%u:%u", site->function->name, site->instruction->ptx_line,
                           (unsigned)(site->instruction - site->function->instructions));
}

static uint64_t choose_site(const SiteCounts *counts, const void *pattern)
{
    if (!counts_match(counts, pattern))
        return 0;
    g_hash_table_add(dyeing.sites, place_of(counts->site));
    return counts->executions.threads;
}

static bool is_chosen(const SimSite *site)
{
    g_autofree char *place = place_of(site);
    return g_hash_table_contains(dyeing.sites, place);
}

/* Host memory holds no dye, so a host output is judged by what was copied out of an allocation:
 * when that is freed, or at the end for a NULL one. */
static void note_copies_from(G_GNUC_UNUSED SimObserver *self, const SimObject *object)
{
    const Session *session = dyeing.session;
    const GPtrArray *log = session ? device_log(session->device) : NULL;
    for (guint i = 0; log && i < log->len; i++) {
        const DeviceCall *call = log->pdata[i];
        const SimObject *from = call->from.object;
        if (call->kind != CALL_COPY || call->error || !call->bytes_to_host || !from ||
            (object ? from != object : from->freed))
            continue;
        size_t end = MIN(call->from.offset + call->bytes, from->size);
        for (size_t at = call->from.offset; at < end; at++)
            dyeing.dyed_host_bytes +=
                sim_byte_state(device_sim(session->device), from, at) == SIM_BYTE_DYED;
    }
}

static double dyed_share(const Trial *trial, const Buffer *buffer)
{
    guint index = 0;
    g_ptr_array_find(trial->buffers, buffer, &index);
    const SimObject *object = dyeing.session->objects[index];
    if (!object) {
        note_copies_from(NULL, NULL);
        return MIN(1, (double)dyeing.dyed_host_bytes /
                          (double)(buffer->compared * buffer->element_size));
    }
    const Sim *sim = device_sim(dyeing.session->device);
    size_t dyed = 0;
    for (size_t i = 0; i < buffer->compared; i++) {
        size_t at = buffer_offset(buffer, i), end = at + buffer->element_size;
        while (at < end && sim_byte_state(sim, object, at) != SIM_BYTE_DYED)
            at++;
        dyed += at < end;
    }
    return (double)dyed / (double)buffer->compared;
}

/* Negative if the run did not end. */
static double run_dyed(Trial *trial, const Buffer *buffer)
{
    dyeing.observer = (SimObserver){.released = note_copies_from};
    dyeing.dyed_host_bytes = 0;
    SessionKind kind = {counted_session()->kind.variant, true, .dye = is_chosen,
                        .observer = &dyeing.observer};
    dyeing.session = session_open(trial->judging, trial, kind);
    g_autoptr(GBytes) reply = dyeing.session ? session_call(dyeing.session, trial) : NULL;
    double share = reply ? dyed_share(trial, buffer) : -1;
    g_clear_pointer(&dyeing.session, session_close);
    return share;
}

Measure fed_by(const void *output, const char *pattern)
{
    Trial *trial = current_trial();
    const Buffer *buffer = buffer_of(output);
    const Counters *counters = counted_session()->counters;
    dyeing.sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    CounterTotal total = counters_total(counters, choose_site, pattern);
    double share = !buffer->compared ? 1 : !total.value ? 0 : run_dyed(trial, buffer);
    g_hash_table_unref(dyeing.sites);
    if (share < 0) {
        trial->judging->is_partial = true;
        trial_leave(trial);
    }
    char *what =
        g_strdup_printf("share of %s that comes from %s", buffer->name, pattern_in_words(pattern));
    return (Measure){share, trial_keep(what), total.top.file, total.top.line};
}

void must_feed(const void *output, const char *pattern, double share, const char *advice)
{
    Measure percentage = fed_by(output, pattern);
    percentage.value *= 100;
    percentage.what =
        trial_keep(g_strconcat("percent", percentage.what + sizeof "share" - 1, NULL));
    at_least(percentage, 100 * share, advice);
}
