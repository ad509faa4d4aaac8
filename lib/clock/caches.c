#include "clock/caches.h"

#include "observers/cost.h"

#include <string.h>

/* Shares of L2. A stream that comes round again finds all of itself there up to the first, and
 * none past the second. Lines that every multiprocessor reads are kept in both halves. */
static const double ALL_KEPT = 0.68, NONE_KEPT = 0.92, KEPT_AT_RANDOM = 0.52;

/* DRAM is slower when it must open a row for each burst. */
static const double RANDOM_PENALTY = 1.6;

double l2_nanoseconds(const Gpu *gpu, SimAccessKind kind, double lines, double sectors)
{
    L2Picoseconds each = kind == SIM_LOAD    ? gpu->speeds.l2_read_ps
                         : kind == SIM_STORE ? gpu->speeds.l2_write_ps
                                             : gpu->speeds.l2_atomic_ps;
    return (lines * each.line + sectors * each.sector) * 1e-3;
}

typedef struct {
    Span span;
    double read_bursts, written_bursts, stored_bytes, scattered_reads, scattered_writes, forgotten;
    double read_in_wave; /* different bytes */
    uint64_t read_low, read_high, write_low, write_high;
} Sums;

static double share_kept(const Gpu *gpu, double bytes_since)
{
    return CLAMP((NONE_KEPT - bytes_since / gpu->l2_bytes) / (NONE_KEPT - ALL_KEPT), 0, 1);
}

static const SimObject *array_of(const Reach *reach)
{
    return reach->space == PTX_GLOBAL ? reach->object : NULL;
}

static void add_site(Sums *sums, const Work *work, const Reach *reach, Dependence address,
                     Wave wave)
{
    double scattered = work->scattered_sectors / work->flow.sectors * work->flow.bursts;
    sums->forgotten += work->forgotten_sectors * SECTOR_BYTES;
    if (reach->kind != SIM_STORE) {
        sums->span.read += work->flow.sectors * SECTOR_BYTES;
        double different =
            MIN((address & ON_BLOCK_X ? wave.columns : 1) * (address & ON_BLOCK_YZ ? wave.rows : 1),
                wave.blocks);
        double by_block = work->flow.sectors * SECTOR_BYTES / wave.blocks / wave.count;
        sums->read_in_wave += by_block * (sums->span.object ? different : wave.blocks);
        sums->read_bursts += work->flow.bursts;
        sums->scattered_reads += scattered;
        sums->read_low = MIN(sums->read_low, reach->low);
        sums->read_high = MAX(sums->read_high, reach->high);
    }
    if (reach->kind != SIM_LOAD) {
        sums->span.sent += work->flow.sectors * SECTOR_BYTES;
        sums->written_bursts += work->flow.bursts;
        sums->stored_bytes += work->bytes;
        sums->scattered_writes += scattered;
        sums->write_low = MIN(sums->write_low, reach->low);
        sums->write_high = MAX(sums->write_high, reach->high);
    }
}

static double at_most_extent(double bursts, uint64_t low, uint64_t high, double copies)
{
    return high > low ? MIN(bursts * DRAM_BURST_BYTES, (double)(high - low) * copies) : 0;
}

static Span finish(const Sums *sums, const Gpu *gpu, Wave wave, double kept_for_next_wave)
{
    Span span = sums->span;
    span.low = MIN(sums->read_low, sums->write_low);
    span.high = MAX(sums->read_high, sums->write_high);
    double copies = span.object ? 1 : wave.warps * LANES;
    span.first_read = at_most_extent(sums->read_bursts, sums->read_low, sums->read_high, copies);
    span.written = at_most_extent(sums->written_bursts, sums->write_low, sums->write_high, copies);
    /* What is written only in part has to be read first. */
    if (sums->stored_bytes < 0.75 * span.written)
        span.first_read = MAX(span.first_read, span.written);
    span.footprint = MIN(span.first_read + span.written, (double)(span.high - span.low) * copies);

    double missed = MAX(1 - KEPT_AT_RANDOM * gpu->l2_bytes / span.footprint, 0);
    double scattered = MAX(sums->scattered_reads, sums->scattered_writes) + sums->scattered_writes;
    double at_random = scattered * DRAM_BURST_BYTES * missed * RANDOM_PENALTY;
    span.moved_again = MAX(at_random - (span.first_read + span.written) * missed, 0);
    if (span.footprint > ALL_KEPT * gpu->l2_bytes && !scattered)
        span.moved_again = sums->forgotten;
    double by_waves = MIN(sums->read_in_wave, span.first_read) * wave.count;
    if (span.object && !scattered && by_waves > span.first_read)
        span.moved_again =
            MAX(span.moved_again, (by_waves - span.first_read) * (1 - kept_for_next_wave));
    span.waited_for = scattered ? span.read : sqrt(span.read * sums->read_in_wave * wave.count);
    return span;
}

GArray *spans_of(const Gpu *gpu, const MachineCode *code, const Work *work, const Reach *reaches,
                 Wave wave)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Sums));
    for (uint32_t i = 0; i < code->site_count; i++) {
        if (!(work[i].flow.sectors > 0))
            continue;
        guint at = 0;
        while (at < all->len && g_array_index(all, Sums, at).span.object != array_of(&reaches[i]))
            at++;
        Sums fresh = {
            .span.object = array_of(&reaches[i]), .read_low = UINT64_MAX, .write_low = UINT64_MAX};
        if (at == all->len)
            g_array_append_val(all, fresh);
        add_site(&g_array_index(all, Sums, at), &work[i], &reaches[i],
                 code->sites[i].address_depends_on, wave);
    }
    double in_wave = 0;
    for (const Sums *sums = (Sums *)all->data; sums < (Sums *)all->data + all->len; sums++)
        in_wave += at_most_extent(sums->read_in_wave / DRAM_BURST_BYTES, sums->read_low,
                                  sums->read_high, 1);
    GArray *spans = g_array_new(false, false, sizeof(Span));
    for (guint i = 0; i < all->len; i++) {
        Span span = finish(&g_array_index(all, Sums, i), gpu, wave, share_kept(gpu, in_wave));
        g_array_append_val(spans, span);
    }
    return spans;
}

const Span *span_for(const GArray *spans, const Reach *reach)
{
    for (guint i = 0; i < spans->len; i++)
        if (g_array_index(spans, Span, i).object == array_of(reach))
            return &g_array_index(spans, Span, i);
    return NULL;
}

/* ---- From one piece of work to the next ---- */

static double share_in_l2(const L2Contents *l2, const Gpu *gpu, const Span *span)
{
    double share = 0, bytes_since = 0;
    for (uint32_t i = 0, counted = 0; i < l2->count; i++) {
        for (; counted < l2->count && l2->spans[counted].work >= l2->spans[i].work; counted++)
            bytes_since += l2->spans[counted].footprint;
        uint64_t low = MAX(span->low, l2->spans[i].low), high = MIN(span->high, l2->spans[i].high);
        if (l2->spans[i].object == span->object && low < high)
            share += (double)(high - low) / (double)(span->high - span->low) *
                     share_kept(gpu, bytes_since);
    }
    return MIN(share, 1);
}

static void remember(L2Contents *l2, const Span *span)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < l2->count; i++) {
        uint64_t middle = (l2->spans[i].low + l2->spans[i].high) / 2;
        bool is_replaced = l2->spans[i].object == span->object && middle >= span->low &&
                           middle < span->high && l2->spans[i].footprint < 2 * span->footprint;
        if (!is_replaced && kept < L2_SPANS - 1)
            l2->spans[kept++] = l2->spans[i];
    }
    memmove(l2->spans + 1, l2->spans, kept * sizeof *l2->spans);
    l2->count = kept + 1;
    l2->spans->object = span->object;
    l2->spans->low = span->low;
    l2->spans->high = span->high;
    l2->spans->footprint = span->footprint;
    l2->spans->work = l2->work_count;
}

double l2_use(L2Contents *l2, const Gpu *gpu, const Span *spans, uint32_t count, double *cold)
{
    double footprint = 0, first_reads = 0, missed = 0, written = 0, again = 0;
    for (const Span *span = spans; span < spans + count; span++)
        footprint += span->footprint;
    for (const Span *span = spans; span < spans + count; span++) {
        double absent = 1 - (span->object ? share_in_l2(l2, gpu, span) : 1);
        first_reads += span->first_read;
        missed += span->first_read * absent;
        written += span->written;
        again += span->moved_again;
    }
    l2->work_count++;
    for (const Span *span = spans; span < spans + count; span++)
        remember(l2, span);
    *cold = first_reads > 0 ? missed / first_reads : 0;
    /* What is written stays in L2 if there is room. */
    return missed + again + written * (1 - share_kept(gpu, footprint));
}
