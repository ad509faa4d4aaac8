/* A race is found at its second access. So when a block passes a barrier, any new race of that
 * block lies between this barrier and the one before. */
#include "observers/barrier_spans.h"

typedef struct {
    uint64_t block;
    SourceLine barrier; /* the last that it passed */
} Resident;

struct BarrierSpans {
    SimObserver observer;
    const Findings *findings;
    guint findings_seen;
    GArray *residents; /* by slot */
    GArray *spans;
    guint first_of_launch;
};

static bool is_within(const Finding *race, uint64_t block)
{
    return race->sides[0].block == block && race->sides[1].block == block;
}

static void note_new_races(BarrierSpans *spans, const SimLaunch *launch)
{
    const GPtrArray *findings = spans->findings->items;
    for (; spans->findings_seen < findings->len; spans->findings_seen++) {
        BarrierSpan span = {.race = findings->pdata[spans->findings_seen], .launch = *launch};
        if (span.race->kind != FINDING_RACE)
            continue;
        span.launch.params = NULL;
        for (guint slot = 0; slot < spans->residents->len; slot++) {
            const Resident *resident = &g_array_index(spans->residents, Resident, slot);
            if (is_within(span.race, resident->block))
                span.before = resident->barrier;
        }
        g_array_append_val(spans->spans, span);
    }
}

static void launch_began(SimObserver *self, G_GNUC_UNUSED const SimLaunch *launch)
{
    BarrierSpans *spans = (BarrierSpans *)self;
    spans->findings_seen = spans->findings->items->len;
    spans->first_of_launch = spans->spans->len;
    g_array_set_size(spans->residents, 0);
}

static void launch_ended(SimObserver *self, const SimLaunch *launch)
{
    note_new_races((BarrierSpans *)self, launch);
}

static void block_began(SimObserver *self, const SimBlock *block)
{
    BarrierSpans *spans = (BarrierSpans *)self;
    note_new_races(spans, block->launch);
    if (spans->residents->len <= block->slot)
        g_array_set_size(spans->residents, block->slot + 1);
    g_array_index(spans->residents, Resident, block->slot) = (Resident){.block = block->number};
}

static void synchronised(SimObserver *self, const SimSync *sync)
{
    BarrierSpans *spans = (BarrierSpans *)self;
    if (sync->kind != SIM_SYNC_BLOCK)
        return;
    const SimBlock *block = sync->warp->block;
    note_new_races(spans, block->launch);
    for (guint i = spans->first_of_launch; i < spans->spans->len; i++) {
        BarrierSpan *span = &g_array_index(spans->spans, BarrierSpan, i);
        if (!span->after.file && is_within(span->race, block->number))
            span->after = sync->site->line;
    }
    g_array_index(spans->residents, Resident, block->slot).barrier = sync->site->line;
}

BarrierSpans *barrier_spans_new(const Findings *findings)
{
    BarrierSpans *spans = g_new0(BarrierSpans, 1);
    spans->observer = (SimObserver){.launch_began = launch_began,
                                    .launch_ended = launch_ended,
                                    .block_began = block_began,
                                    .sync = synchronised};
    spans->findings = findings;
    spans->residents = g_array_new(false, true, sizeof(Resident));
    spans->spans = g_array_new(false, false, sizeof(BarrierSpan));
    return spans;
}

void barrier_spans_free(BarrierSpans *spans)
{
    g_array_unref(spans->residents);
    g_array_unref(spans->spans);
    g_free(spans);
}

SimObserver *barrier_spans_observer(BarrierSpans *spans)
{
    return &spans->observer;
}

GArray *barrier_spans_take(BarrierSpans *spans)
{
    GArray *taken = spans->spans;
    spans->spans = g_array_new(false, false, sizeof(BarrierSpan));
    return taken;
}
