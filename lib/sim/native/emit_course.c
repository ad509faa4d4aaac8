/* Joins a kernel's stretches into a few functions, its parts. A part takes a branch itself only
 * where all the active lanes go one way and there is nothing to note; the executor does the rest.
 */
#include "sim/native/emitter.h"
#include "sim/native/spacing.h"

/* The compiler's time grows with the square of a function's size, but a loop should stay in one. */
enum { STRETCHES_IN_A_PART = 10, STRETCHES_IN_A_LOOP = 32 };

#define WARP_FIELD(field) ((ptrdiff_t)offsetof(Warp, field) - (ptrdiff_t)offsetof(Warp, lanes))

static void emit_layout(const Emitter *emitter)
{
    EMIT(
        "enum { WARP_TAINTED = %td, WARP_JOIN_AT = %td, WARP_WIDEST_LOOP = %td, WARP_FUEL = %td,\n",
        WARP_FIELD(tainted), WARP_FIELD(join_at), WARP_FIELD(widest_loop), WARP_FIELD(fuel));
    EMIT("OP_BYTES = %zu, OP_TARGET = %zu, ITERATIONS_PER_TURN = %d };\n", sizeof(Op),
         offsetof(Op, target), ITERATIONS_PER_TURN);
}

static void emit_goto(const Emitter *emitter, const Op *op)
{
    uint32_t index = index_of(emitter, op);
    uint32_t number = emitter->starting_at[index];
    if (number == NO_STRETCH)
        EMIT("INTERPRET(%u);\n", index);
    else if (number >= emitter->part_first && number < emitter->part_end)
        EMIT("goto at%u;\n", index);
    else
        EMIT("GO_TO_PART(%u);\n", number);
}

/* With every active lane. Falls through if that is not all there is to it. */
static void emit_jump(const Emitter *emitter, const Op *op)
{
    if (op->flags & OP_LOOPS) {
        EMIT("if (count_pass(lanes, OP(%u), %td * OP_BYTES)) {\n", index_of(emitter, op),
             op - op->target);
    } else if (op->kind == OP_BRANCH && op->flags & OP_TO_JOIN) {
        EMIT("if (!IS_HEADED_FOR(%u)) { ran++; ", index_of(emitter, op->target));
        emit_goto(emitter, op->target + 1);
        EMIT("} else {\n");
    } else {
        EMIT("{\n");
    }
    EMIT("ran++; ");
    emit_goto(emitter, op->target);
    EMIT("}\n");
}

static void emit_steering(const Emitter *emitter)
{
    const Op *op = emitter->stretch->steering;
    if (!op) {
        emit_goto(emitter, emitter->stretch->end);
        return;
    }
    uint32_t index = index_of(emitter, op);
    if (op->kind == OP_JUMP) {
        emit_jump(emitter, op);
        EMIT("INTERPRET(%u);\n", index);
        return;
    }
    if (op->kind == OP_JOIN) {
        EMIT("if (IS_HEADED_FOR(%u)) INTERPRET(%u);\n", index, index);
    } else {
        if (op->flags & OP_INVARIANT)
            EMIT("const LaneMask taken = active & *lanes32(lanes, %u);\n", op->operands.at[0]);
        else
            EMIT("const LaneMask taken = active & %smask_of(truths);\n",
                 op->operands.mode ? "~" : "");
        EMIT("if (taken) {\nif (taken == active) {\n");
        emit_jump(emitter, op);
        EMIT("}\nGO_ON_WITH(io->branch(lanes, io, ran, %u, taken));\n}\n", index);
    }
    EMIT("ran++; ");
    emit_goto(emitter, op + 1);
}

static void emit_stretch(const Emitter *emitter)
{
    const Stretch *stretch = emitter->stretch;
    EMIT("at%u: {\n__label__ fail;\n", index_of(emitter, stretch->first));
    EMIT("Window *const windows = io->windows + %u;\n", stretch->first_window);
    if (stretch->is_whole_warp)
        EMIT("if (UNLIKELY(lanes->active != ALL_LANES)) goto fail;\n");
    EMIT("const LaneMask active = %s;\n", stretch->is_whole_warp ? "ALL_LANES" : "lanes->active");
    EMIT("_Alignas(64) u32 truths[LANES];\n");
    if (stretch->nodes->len) {
        EMIT("const bool is_tainted = UNLIKELY(IS_TAINTED) && io->steady != %u;\n",
             emitter->number);
        EMIT("if (UNLIKELY(is_tainted) && !io->admits_taints(lanes, %u)) goto fail;\n",
             emitter->number);
        for (NodeId id = 0; id < stretch->nodes->len; id++)
            if (stretch_node(stretch, id)->is_uniform)
                emit_node(emitter, id);
        emit_addresses(emitter);
        emit_arithmetic(emitter);
        emit_effects(emitter);
        EMIT("if (UNLIKELY(is_tainted)) io->follow_taints(lanes, io, %u);\n", emitter->number);
        EMIT("ran += %td;\n", stretch->end - stretch->first);
    }
    emit_steering(emitter);
    EMIT("fail: failed = %u; goto interpret;\n}\n\n", index_of(emitter, stretch->first));
}

/* The end of the part that begins with a stretch. */
static uint32_t end_of_part(const Emitter *emitter, const GPtrArray *stretches, uint32_t first)
{
    uint32_t end = MIN(first + STRETCHES_IN_A_PART, stretches->len);
    for (uint32_t last = end; last < MIN(first + STRETCHES_IN_A_LOOP, stretches->len); last++) {
        const Op *op = ((const Stretch *)stretches->pdata[last])->steering;
        if (op && op->flags & OP_LOOPS &&
            emitter->starting_at[index_of(emitter, op->target)] - first < end - first)
            end = last + 1;
    }
    return end;
}

static void emit_part(Emitter *emitter, const GPtrArray *stretches)
{
    EMIT("HOT static Lanes *part%u(Lanes *lanes, NativeIo *io)\n{\n", emitter->part_first);
    EMIT("enum { FIRST = %u, END = %u };\n", emitter->part_first, emitter->part_end);
    EMIT("static const void *const stretches[] = {");
    for (uint32_t i = emitter->part_first; i < emitter->part_end; i++)
        EMIT("&&at%u, ", index_of(emitter, ((const Stretch *)stretches->pdata[i])->first));
    EMIT("};\nu32 ran = 0, failed = 0;\ngoto *stretches[io->stretch - FIRST];\n\n");
    for (emitter->number = emitter->part_first; emitter->number < emitter->part_end;
         emitter->number++) {
        emitter->stretch = stretches->pdata[emitter->number];
        emitter->wanted = g_new0(bool, emitter->stretch->nodes->len);
        emitter->tests = g_array_new(FALSE, FALSE, sizeof(SpacingTest));
        emit_stretch(emitter);
        g_clear_pointer(&emitter->wanted, g_free);
        g_clear_pointer(&emitter->tests, g_array_unref);
    }
    EMIT("interpret: INTERPRET(failed);\n}\n\n");
}

char *stretches_emit(const Program *program, const GPtrArray *stretches,
                     const uint32_t *starting_at)
{
    Emitter *emitter =
        &(Emitter){.out = g_string_new(NULL), .program = program, .starting_at = starting_at};
    g_autoptr(GString) parts = g_string_new(NULL);
    emit_layout(emitter);
    EMIT("%s", native_prelude);
    for (; emitter->part_first < stretches->len; emitter->part_first = emitter->part_end) {
        emitter->part_end = end_of_part(emitter, stretches, emitter->part_first);
        emit_part(emitter, stretches);
        for (uint32_t i = emitter->part_first; i < emitter->part_end; i++)
            g_string_append_printf(parts, "part%u, ", emitter->part_first);
    }
    EMIT("const PartCode parts[] = {%s0};\n", parts->str);
    return g_string_free(emitter->out, FALSE);
}
