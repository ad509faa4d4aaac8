/* CUDA promises no order among blocks, warps or lanes. So a case that is right in the order of
 * their indices is run in others, with nothing watching. */
#include "judge/trial.h"

static const char reversed[] =
    "Only the order made the difference: this is right when blocks, warps and lanes take turns by "
    "their indices, and wrong when they go in reverse. A GPU promises no order, not even among "
    "the lanes of one atomic.";
static const char shuffled[] =
    "Only the order made the difference: this is right when blocks, warps and lanes take turns by "
    "their indices, and wrong when they are shuffled. A GPU promises no order, not even among the "
    "lanes of one atomic.";

void blame_order(Problem *problem)
{
    GString *text = g_string_new(problem->text);
    append_note(text, shuffled);
    g_free(problem->text);
    problem->text = g_string_free(text, false);
    problem->topic = "order";
}

static uint64_t count_communication(const SiteCounts *counts, G_GNUC_UNUSED const void *data)
{
    return counts->site->flags & (SITE_ATOMIC | SITE_VOLATILE | SITE_SETS)
               ? counts->executions.warps
               : 0;
}

/* What the counted run left in a buffer, which the rest of the suite still wants. */
typedef struct {
    SimObject *object;
    uint8_t *image;
} Kept;

static void exchange_results(Trial *trial, Kept *kept)
{
    for (guint i = 0; i < trial->buffers->len; i++) {
        Buffer *buffer = trial->buffers->pdata[i];
        Kept held = {buffer->object, buffer->image};
        buffer->object = kept[i].object;
        buffer->image = kept[i].image;
        buffer->got = buffer->image ? buffer->image + GUARD_BYTES : NULL;
        kept[i] = held;
    }
}

int orders_to_try(const Trial *trial)
{
    /* Threads that neither race nor use atomics can hardly tell one order from another. */
    bool communicates = counters_total(trial->counted->counters, count_communication, NULL).value;
    return communicates ? OTHER_ORDERS : 1;
}

SimSchedule order_begin(Trial *trial, int index)
{
    trial->aside = index ? shuffled : reversed;
    return (SimSchedule){index ? SIM_SHUFFLED : SIM_REVERSED, .seed = random_bits()};
}

bool run_in_other_orders(Trial *trial)
{
    Judging *judging = trial->judging;
    int orders = orders_to_try(trial);
    Kept *kept = trial_keep(g_new0(Kept, MAX_BUFFERS));
    exchange_results(trial, kept);
    bool has_ended = true;
    for (int i = 0; i < orders && trial->is_right && !trial->has_problem; i++) {
        SimSchedule schedule = order_begin(trial, i);
        has_ended = call_simulate(trial, &judging->reordered[i],
                                  (SessionKind){.gives_values = true, .schedule = schedule});
        trial->is_right &= has_ended;
    }
    trial->aside = NULL;
    exchange_results(trial, kept);
    for (guint i = 0; i < trial->buffers->len; i++)
        g_free(kept[i].image);
    return has_ended;
}
