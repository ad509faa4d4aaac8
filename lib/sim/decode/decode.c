#include "sim/decode/decode.h"

void *program_allocate(Program *program, size_t size)
{
    void *memory = g_malloc0(size);
    g_ptr_array_add(program->owned, memory);
    return memory;
}

static void free_object(void *data)
{
    if (data)
        g_free((char *)((SimObject *)data)->name);
    g_free(data);
}

static Program *program_new(SimKernel *kernel)
{
    Program *program = g_new(Program, 1);
    *program = (Program){.kernel = kernel,
                         .prologue = g_array_new(FALSE, FALSE, sizeof(Op)),
                         .values = g_array_new(FALSE, TRUE, sizeof(Value)),
                         .per_launch = g_array_new(FALSE, FALSE, sizeof(ValueId)),
                         .per_block = g_array_new(FALSE, FALSE, sizeof(ValueId)),
                         .sites = g_ptr_array_new_with_free_func(g_free),
                         .routines = g_ptr_array_new_with_free_func(g_free),
                         .shared = g_ptr_array_new_with_free_func(free_object),
                         .locals = g_ptr_array_new_with_free_func(free_object),
                         .lasting_surveys = g_ptr_array_new(),
                         .owned = g_ptr_array_new_with_free_func(g_free)};
    return program;
}

void program_destroy(Program *program)
{
    if (!program)
        return;
    g_free(program->ops);
    g_array_unref(program->prologue);
    g_array_unref(program->values);
    g_array_unref(program->per_launch);
    g_array_unref(program->per_block);
    g_ptr_array_unref(program->sites);
    g_ptr_array_unref(program->routines);
    g_ptr_array_unref(program->shared);
    g_ptr_array_unref(program->locals);
    g_ptr_array_unref(program->lasting_surveys);
    g_ptr_array_unref(program->owned);
    g_free(program);
}

static void clear_block(void *data)
{
    BasicBlock *block = data;
    g_array_unref(block->next);
    g_array_unref(block->prior);
}

Program *decode_kernel(SimKernel *kernel)
{
    Sim *sim = kernel->module->sim;
    Draft draft = {.program = program_new(kernel),
                   .sim = sim,
                   .watched = sim->options.tag != NULL,
                   .ops = g_array_new(FALSE, TRUE, sizeof(Op)),
                   .labels = g_array_new(FALSE, TRUE, sizeof(uint32_t)),
                   .blocks = g_array_new(FALSE, TRUE, sizeof(BasicBlock))};
    g_array_set_clear_func(draft.blocks, clear_block);
    for (uint32_t i = 0; i < sim->observers.count; i++)
        draft.watched |= sim->observers.items[i]->step &&
                         (kernel->is_stepped || !sim->observers.items[i]->declines);

    lower_kernel(&draft);
    find_blocks(&draft);
    find_joins(&draft);
    find_lifetimes(&draft);
    if (sim->options.checks) {
        find_detours(&draft);
        find_aliases(&draft);
    }
    find_idioms(&draft);
    find_loops(&draft);
    find_protocols(&draft);
    find_provenance(&draft);
    if (!draft.watched && sim->engine != ENGINE_PLAIN) {
        simplify_ops(&draft);
        find_lifetimes(&draft);
    }
    lay_out(&draft);
    find_raceless_loads(draft.program);

    free_lifetimes(&draft);
    g_free(draft.block_of);
    g_array_unref(draft.blocks);
    g_array_unref(draft.labels);
    g_array_unref(draft.ops);
    return draft.program;
}
