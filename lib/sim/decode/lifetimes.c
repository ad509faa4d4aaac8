/* Where each value is read and written, the stretch of operations over which it must be kept, and
 * whether it can be read before it is set. */
#include "sim/decode/decode.h"

static Occurrences list_occurrences(const Draft *draft, bool writes)
{
    uint32_t value_count = draft->program->values->len;
    Occurrences list = {g_new0(uint32_t, value_count + 2), NULL};
    /* Counts go two places on, so that filling in moves each start to where it belongs. */
    for (int filling = 0; filling < 2; filling++) {
        for (uint32_t i = 0; i < draft->ops->len; i++) {
            const Op *op = draft_op(draft, i);
            for (uint32_t k = writes ? 0 : op->destinations;
                 k < (writes ? op->destinations : op->count); k++) {
                if (filling)
                    list.ops[list.starts[op->values[k] + 1]++] = i;
                else
                    list.starts[op->values[k] + 2]++;
            }
        }
        for (uint32_t v = 0; !filling && v < value_count; v++)
            list.starts[v + 2] += list.starts[v + 1];
        if (!filling)
            list.ops = g_new(uint32_t, list.starts[value_count + 1] + 1);
    }
    return list;
}

/* Per block, stamped with the value in hand so that nothing needs clearing. */
typedef struct {
    ValueId set, live_in;
    uint32_t first_set;
} Marks;

static void cover(Lifetime *lifetime, uint32_t op)
{
    lifetime->first = MIN(lifetime->first, op);
    lifetime->last = MAX(lifetime->last, op);
}

static void mark_live_in(Marks *marks, GArray *pending, uint32_t block, ValueId value)
{
    if (marks[block].live_in != value) {
        marks[block].live_in = value;
        g_array_append_val(pending, block);
    }
}

static Lifetime trace_back(const Draft *draft, ValueId value, Marks *marks, GArray *pending)
{
    Lifetime lifetime = {UINT32_MAX, 0, NO_BLOCK};
    const Value *about = program_value(draft->program, value);
    FOR_OCCURRENCES (at, draft->writes, value) {
        cover(&lifetime, *at);
        Marks *mark = &marks[draft->block_of[*at]];
        if (mark->set != value && !(draft_op(draft, *at)->flags & OP_GUARDED))
            *mark = (Marks){value, mark->live_in, *at};
    }
    FOR_OCCURRENCES (at, draft->reads, value) {
        cover(&lifetime, *at);
        uint32_t block = draft->block_of[*at];
        if (about->kind == VALUE_REGISTER &&
            (marks[block].set != value || marks[block].first_set >= *at))
            mark_live_in(marks, pending, block, value);
    }
    while (pending->len) {
        uint32_t index = block_at(pending, pending->len - 1);
        const BasicBlock *block = draft_block(draft, index);
        g_array_set_size(pending, pending->len - 1);
        cover(&lifetime, block->first);
        if (block->is_entry)
            lifetime.unset_in = index;
        for (uint32_t i = 0; i < block->prior->len; i++) {
            uint32_t before = block_at(block->prior, i);
            cover(&lifetime, draft_block(draft, before)->end - 1);
            if (marks[before].set != value)
                mark_live_in(marks, pending, before, value);
        }
    }
    return lifetime;
}

void free_lifetimes(Draft *draft)
{
    g_free(draft->reads.starts);
    g_free(draft->reads.ops);
    g_free(draft->writes.starts);
    g_free(draft->writes.ops);
    g_free(draft->lifetimes);
}

void find_lifetimes(Draft *draft)
{
    free_lifetimes(draft);
    draft->reads = list_occurrences(draft, false);
    draft->writes = list_occurrences(draft, true);
    draft->lifetimes = g_new(Lifetime, draft->program->values->len);
    g_autofree Marks *marks = g_new0(Marks, draft->blocks->len);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (ValueId value = 0; value < draft->program->values->len; value++)
        draft->lifetimes[value] = trace_back(draft, value, marks, pending);
}
