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
    GArray *known; /* the SourceLine of each race that was there before the launch, or is noted */
    GArray *residents; /* by slot */
    GArray *spans;
    guint first_of_launch;
};

static bool is_within(const Finding *race, uint64_t block)
{
    return race->sides[0].block == block && race->sides[1].block == block;
}

/* Findings come and go, as one may explain another, so a race is known by its line. */
static bool is_new_race(BarrierSpans *spans, const Finding *finding)
{
    if (finding->kind != FINDING_RACE)
        return false;
    for (guint i = 0; i < spans->known->len; i++)
        if (source_line_equal(g_array_index(spans->known, SourceLine, i), finding->at))
            return false;
    g_array_append_val(spans->known, finding->at);
    return true;
}

static void note_new_races(BarrierSpans *spans, const SimLaunch *launch)
{
    const GPtrArray *findings = spans->findings->items;
    for (guint i = 0; i < findings->len; i++) {
        if (!is_new_race(spans, findings->pdata[i]))
            continue;
        BarrierSpan span = {.race = finding_copy(findings->pdata[i]), .launch = *launch};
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
    g_array_set_size(spans->known, 0);
    for (guint i = 0; i < spans->findings->items->len; i++)
        is_new_race(spans, spans->findings->items->pdata[i]);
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

static void clear_span(gpointer data)
{
    finding_free(((BarrierSpan *)data)->race);
}

static GArray *new_span_array(void)
{
    GArray *array = g_array_new(false, false, sizeof(BarrierSpan));
    g_array_set_clear_func(array, clear_span);
    return array;
}

BarrierSpans *barrier_spans_new(const Findings *findings)
{
    BarrierSpans *spans = g_new0(BarrierSpans, 1);
    spans->observer = (SimObserver){.launch_began = launch_began,
                                    .launch_ended = launch_ended,
                                    .block_began = block_began,
                                    .sync = synchronised};
    spans->findings = findings;
    spans->known = g_array_new(false, false, sizeof(SourceLine));
    spans->residents = g_array_new(false, true, sizeof(Resident));
    spans->spans = new_span_array();
    return spans;
}

void barrier_spans_free(BarrierSpans *spans)
{
    g_array_unref(spans->known);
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
    spans->spans = new_span_array();
    return taken;
}
