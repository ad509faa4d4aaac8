/* The last pass: gives each value a place in the register file, reusing places so that a warp's
 * registers stay small, and writes out the operations with their joins and targets. */
#include "sim/decode/decode.h"
#include "sim/exec/handlers.h"
#include "sim/exec/undefined.h"

static uint32_t grow_file(Program *program, bool wide)
{
    uint32_t at = program->register_bytes;
    program->register_bytes += wide ? 2 * REGISTER_BYTES : REGISTER_BYTES;
    return at;
}

static void place_preset(Program *program, ValueId id)
{
    Value *value = program_value(program, id);
    if (value->at || !value_is_preset(value))
        return;
    value->at = grow_file(program, value->wide);
    if (value->kind != VALUE_HOISTED)
        g_array_append_val(value_lasts_a_launch(value) ? program->per_launch : program->per_block,
                           id);
}

static void place_presets(Program *program, const GArray *ops)
{
    for (guint i = 0; i < ops->len; i++) {
        const Op *op = &g_array_index(ops, Op, i);
        for (uint32_t k = 0; k < op->count; k++)
            place_preset(program, op->values[k]);
    }
}

static const ValueList *list_live(Program *program, GHashTable *live, bool only_controlling)
{
    ValueList *list =
        program_allocate(program, sizeof *list + g_hash_table_size(live) * sizeof(ValueId));
    GHashTableIter each;
    void *key = NULL;
    for (g_hash_table_iter_init(&each, live); g_hash_table_iter_next(&each, &key, NULL);)
        if (!only_controlling || program_value(program, GPOINTER_TO_UINT(key))->controls)
            list->ids[list->count++] = GPOINTER_TO_UINT(key);
    return list;
}

/* A linear scan. Lanes keep to their own columns, so divergence does not disturb it. */
static void place_registers(Draft *draft)
{
    Program *program = draft->program;
    g_autofree ValueId *starting = g_new0(ValueId, draft->ops->len);
    g_autofree ValueId *ending = g_new0(ValueId, draft->ops->len);
    g_autofree ValueId *next_starting = g_new(ValueId, program->values->len);
    g_autofree ValueId *next_ending = g_new(ValueId, program->values->len);
    for (ValueId id = 1; id < program->values->len; id++) {
        Lifetime lifetime = draft->lifetimes[id];
        if (lifetime.first > lifetime.last || value_is_preset(program_value(program, id)))
            continue;
        next_starting[id] = starting[lifetime.first];
        next_ending[id] = ending[lifetime.last];
        starting[lifetime.first] = ending[lifetime.last] = id;
    }
    GQueue spare[2] = {G_QUEUE_INIT, G_QUEUE_INIT};
    g_autoptr(GHashTable) live = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < draft->ops->len; i++) {
        for (ValueId id = starting[i]; id; id = next_starting[id]) {
            Value *value = program_value(program, id);
            value->at = GPOINTER_TO_UINT(g_queue_pop_head(&spare[value->wide]));
            if (!value->at)
                value->at = grow_file(program, value->wide);
            g_hash_table_add(live, GUINT_TO_POINTER(id));
        }
        Op *op = draft_op(draft, i);
        if (op->flags & (OP_LOOPS_BLIND | OP_LOOPS_BY_MEMORY))
            op->data = list_live(program, live, true);
        for (ValueId id = ending[i]; id; id = next_ending[id]) {
            const Value *value = program_value(program, id);
            g_queue_push_head(&spare[value->wide], GUINT_TO_POINTER(value->at));
            g_hash_table_remove(live, GUINT_TO_POINTER(id));
        }
        if (op->kind == OP_CALL)
            ((CallSite *)op->data)->saved = list_live(program, live, false);
    }
    g_queue_clear(&spare[0]);
    g_queue_clear(&spare[1]);
}

static void append_undefines(const Draft *draft, uint32_t entry, GArray *out)
{
    Program *program = draft->program;
    for (ValueId id = 1; id < program->values->len; id++) {
        if (draft->lifetimes[id].unset_in != entry)
            continue;
        Op op = {.run = run_undefine,
                 .kind = OP_UNDEFINE,
                 .site = draft_op(draft, draft_block(draft, entry)->first)->site,
                 .destinations = 1,
                 .count = 1,
                 .values = program_allocate(program, sizeof(ValueId)),
                 .bits = program_allocate(program, 1)};
        op.values[0] = id;
        op.bits[0] = program_value(program, id)->wide ? 64 : 32;
        g_array_append_val(out, op);
    }
}

static bool is_needed(const Draft *draft, uint32_t index)
{
    const Op *op = draft_op(draft, index);
    if (op->flags & OP_STEPS)
        return true;
    return op->kind != OP_NOTHING &&
           !(op->kind == OP_JUMP && draft_label(draft, op->label) == index + 1);
}

/* An effect is announced by an operation of its own, so that stores need not know of it. */
static void append_op(const Op *op, GArray *out)
{
    if (op->flow == SIM_TAKES_EFFECT) {
        Op announcement = {.run = run_announce,
                           .kind = OP_EFFECT,
                           .flow = op->flow,
                           .site = op->site,
                           .count = op_has(op, WRITES_MEMORY),
                           .values = op->values + op->destinations,
                           .bits = op->bits + op->destinations};
        g_array_append_val(out, announcement);
    }
    g_array_append_val(out, *op);
}

/* Fills in where each block starts, and where its last operation went. */
static GArray *write_out(const Draft *draft, uint32_t *starts, uint32_t *ends)
{
    GArray *out = g_array_new(FALSE, FALSE, sizeof(Op));
    for (uint32_t b = 0; b < draft->blocks->len; b++) {
        const BasicBlock *block = draft_block(draft, b);
        starts[b] = out->len;
        if (block->is_entry)
            append_undefines(draft, b, out);
        Op join = {.run = run_join, .kind = OP_JOIN, .site = draft_op(draft, block->first)->site};
        if (block->is_join)
            g_array_append_val(out, join);
        for (uint32_t i = block->first; i < block->end; i++)
            if (is_needed(draft, i))
                append_op(draft_op(draft, i), out);
        ends[b] = out->len;
    }
    return out;
}

/* The operands of neighbouring operations lie together, as the operations do. */
static void bind_operands(const Draft *draft, Op *ops, uint32_t count)
{
    size_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += ops[i].count;
    uint32_t *at = program_allocate(draft->program, total * sizeof *at);
    for (Op *op = ops; op < ops + count; op++) {
        op->operands.at = at;
        for (uint32_t k = 0; k < op->count; k++)
            *at++ = program_value(draft->program, op->values[k])->at;
        if (op->flags & (OP_GUARDED | OP_ALL_LANES)) {
            op->inner = op->run;
            op->run = op->flags & OP_GUARDED ? guarded_handler(draft->sim->level) : run_all_lanes;
        }
    }
}

static const Op *resolve(const Draft *draft, const uint32_t *starts, Label label)
{
    return draft->program->ops + starts[draft->block_of[draft_label(draft, label)]];
}

void lay_out(Draft *draft)
{
    Program *program = draft->program;
    program->register_bytes = (uint32_t)align_up(sizeof(Lanes), REGISTER_BYTES);
    place_registers(draft);
    place_presets(program, draft->ops);
    place_presets(program, program->prologue);

    g_autofree uint32_t *starts = g_new(uint32_t, draft->blocks->len);
    g_autofree uint32_t *ends = g_new(uint32_t, draft->blocks->len);
    GArray *out = write_out(draft, starts, ends);
    program->op_count = out->len;
    program->ops = (Op *)g_array_free(out, FALSE);
    g_autofree bool *starts_block = g_new0(bool, program->op_count + 1);
    for (uint32_t b = 0; b < draft->blocks->len; b++)
        starts_block[starts[b]] = true;
    share_surveys(program, starts_block, draft->sim);
    bind_operands(draft, program->ops, program->op_count);
    bind_operands(draft, (Op *)program->prologue->data, program->prologue->len);

    for (Op *op = program->ops; op < program->ops + program->op_count; op++) {
        const Switch *table = op->data;
        if (op->label)
            op->target = resolve(draft, starts, op->label);
        else if (op->kind == OP_CALL)
            op->join = op + 1;
        if (op->target && op->target->kind == OP_JOIN)
            op->flags |= OP_TO_JOIN;
        for (uint32_t k = 0; op->kind == OP_SWITCH && k < table->count; k++)
            table->targets[k] = resolve(draft, starts, table->labels[k]);
    }
    for (uint32_t b = 0; b < draft->blocks->len; b++)
        if (draft_block(draft, b)->join != NO_BLOCK)
            program->ops[ends[b] - 1].join = program->ops + starts[draft_block(draft, b)->join];
    for (guint i = 0; i < program->routines->len; i++) {
        Routine *routine = program->routines->pdata[i];
        routine->entry = resolve(draft, starts, routine->label);
    }
}
