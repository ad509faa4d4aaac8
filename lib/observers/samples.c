/* The observer behind the report's pictures of memory. */
#include "observers/samples.h"

#include "observers/kept_launch.h"

enum { MAX_GROUPS = 64, MAX_FIRST = 48, MAX_PER_WARP = 8 };

struct Sampler {
    SimObserver observer;
    GHashTable *kernels; /* SimKernel -> GPtrArray of SampleGroup */
    GPtrArray *running;
    uint32_t launch_count;
};

static void free_group(gpointer data)
{
    SampleGroup *group = data;
    launch_clear(&group->launch);
    g_array_unref(group->first);
    g_free(group);
}

static void launch_resumed(SimObserver *self, const SimLaunch *launch)
{
    Sampler *sampler = (Sampler *)self;
    sampler->running = g_hash_table_lookup(sampler->kernels, launch->kernel);
    if (!sampler->running) {
        sampler->running = g_ptr_array_new_with_free_func(free_group);
        g_hash_table_insert(sampler->kernels, launch->kernel, sampler->running);
    }
}

static void launch_began(SimObserver *self, const SimLaunch *launch)
{
    ((Sampler *)self)->launch_count++;
    launch_resumed(self, launch);
}

static SampleGroup *group_of(GPtrArray *groups, const SimAccess *access)
{
    for (guint i = 0; i < groups->len; i++) {
        SampleGroup *group = groups->pdata[i];
        if (group->site->line.line == access->site->line.line &&
            group->site->line.file == access->site->line.file && group->kind == access->kind &&
            group->object.id == access->object->id && group->object.space == access->object->space)
            return group;
    }
    if (groups->len == MAX_GROUPS)
        return NULL;
    SampleGroup *group = g_new(SampleGroup, 1);
    *group = (SampleGroup){.site = access->site,
                           .launch = launch_keep(access->warp->block->launch),
                           .object = *access->object,
                           .kind = access->kind,
                           .first = g_array_new(false, false, sizeof(Sample))};
    group->object.name = g_intern_string(access->object->name);
    g_ptr_array_add(groups, group);
    return group;
}

/* A warp runs on until it must wait, so without this a loop's samples would all be one warp's. */
static bool warp_has_had_its_share(const GArray *samples, const Sample *next)
{
    uint32_t count = 0;
    for (guint i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        count += sample->launch == next->launch && sample->warp == next->warp &&
                 memcmp(&sample->block, &next->block, sizeof next->block) == 0;
    }
    return count >= MAX_PER_WARP;
}

static void accessed(SimObserver *self, const SimAccess *access)
{
    Sampler *sampler = (Sampler *)self;
    SampleGroup *group = group_of(sampler->running, access);
    if (!group)
        return;
    Request request = {0};
    request_add(&request, access);
    const SimBlock *block = access->warp->block;
    Sample *sample = &group->last;
    *sample = (Sample){.order = ++group->requests,
                       .launch = sampler->launch_count,
                       .grid = block->launch->grid,
                       .block_size = block->launch->block,
                       .block = block->index,
                       .warp = access->warp->index,
                       .lanes = access->lanes,
                       .size = access->size,
                       .group_size = request_group_size(&request),
                       .cost = request_cost(&request)};
    memcpy(sample->offsets, access->offsets, sizeof sample->offsets);

    group->cost += sample->cost.actual;
    group->ideal += sample->cost.ideal;
    const Cost *worst = &group->worst.cost;
    if (sample->order == 1 ||
        sample->cost.actual - sample->cost.ideal > worst->actual - worst->ideal)
        group->worst = *sample;
    if (group->first->len < MAX_FIRST && !warp_has_had_its_share(group->first, sample))
        g_array_append_val(group->first, *sample);
}

Sampler *sampler_new(void)
{
    Sampler *sampler = g_new0(Sampler, 1);
    sampler->observer = (SimObserver){.spaces = 1 << PTX_GLOBAL | 1 << PTX_SHARED | 1 << PTX_CONST,
                                      .launch_began = launch_began,
                                      .launch_resumed = launch_resumed,
                                      .access = accessed};
    sampler->kernels = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    return sampler;
}

void sampler_free(Sampler *sampler)
{
    g_hash_table_unref(sampler->kernels);
    g_free(sampler);
}

SimObserver *sampler_observer(Sampler *sampler)
{
    return &sampler->observer;
}

void sampler_reset(Sampler *sampler)
{
    g_hash_table_remove_all(sampler->kernels);
    sampler->launch_count = 0;
}

const GPtrArray *sampler_groups(const Sampler *sampler, const SimKernel *kernel)
{
    return g_hash_table_lookup(sampler->kernels, kernel);
}

static void insert_in_order(GArray *samples, const Sample *sample)
{
    guint at = 0;
    while (at < samples->len && g_array_index(samples, Sample, at).order < sample->order)
        at++;
    if (at == samples->len || g_array_index(samples, Sample, at).order != sample->order)
        g_array_insert_vals(samples, at, sample, 1);
}

GArray *sample_group_choose(const SampleGroup *group, uint32_t most)
{
    GArray *samples = g_array_new(false, false, sizeof(Sample));
    g_array_append_vals(samples, group->first->data, MIN(group->first->len, most));
    insert_in_order(samples, &group->worst);
    insert_in_order(samples, &group->last);
    return samples;
}
