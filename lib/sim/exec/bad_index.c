/* Works the address out again, on a copy of the registers, and watches each step. Some inputs may
 * have been overwritten by now, so an overflow counts only if the same address comes out. */
#include "sim/exec/bad_index.h"

#include <string.h>

typedef enum { STEP_OTHER, STEP_COPY, STEP_ADD, STEP_MULTIPLY, STEP_SHIFT } Step;

static Step step_of(const Op *op)
{
    static const struct {
        const char *opcode;
        Step step;
    } steps[] = {
        {"add", STEP_ADD}, {"mul", STEP_MULTIPLY}, {"mad", STEP_MULTIPLY}, {"shl", STEP_SHIFT}};
    if (op->count == 2)
        return STEP_COPY;
    if (!op->site || ptx_type_is_float(op->site->instruction->types[0]) ||
        ptx_has_modifier(op->site->instruction, "hi"))
        return STEP_OTHER;
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (strcmp(steps[i].opcode, op->site->instruction->opcode) == 0)
            return op->count == 4 ? STEP_MULTIPLY : steps[i].step;
    return STEP_OTHER;
}

static void count_writes(const Op *ops, size_t count, uint32_t *writes)
{
    for (const Op *op = ops; op < ops + count; op++)
        for (uint32_t d = 0; d < op->destinations; d++)
            writes[op->values[d]]++;
}

/* A value that is set in several places is a loop's, and so is still in its register. */
static void slice_back(const Op *ops, size_t count, const uint32_t *writes, bool *needed,
                       GQueue *slice)
{
    for (size_t i = count; i-- > 0;) {
        const Op *op = &ops[i];
        if (!op_has(op, LANEWISE) || op->flags & OP_GUARDED || op->destinations != 1 ||
            !needed[op->values[0]] || writes[op->values[0]] != 1)
            continue;
        g_queue_push_head(slice, (void *)op);
        for (uint32_t k = 1; k < op->count; k++)
            needed[op->values[k]] = true;
    }
}

static void find_slice(const Program *program, const Op *access, GQueue *slice)
{
    const Op *prologue = (const Op *)program->prologue->data;
    g_autofree uint32_t *writes = g_new0(uint32_t, program->values->len);
    g_autofree bool *needed = g_new0(bool, program->values->len);
    count_writes(program->ops, program->op_count, writes);
    count_writes(prologue, program->prologue->len, writes);
    needed[access->values[access->destinations]] = true;
    slice_back(program->ops, (size_t)(access - program->ops), writes, needed, slice);
    slice_back(prologue, program->prologue->len, writes, needed, slice);
}

static int64_t exact_result(Warp *warp, const Op *op, Step step, uint32_t lane)
{
    int64_t a = (int32_t)operand_get(warp, op, 1, lane);
    int64_t b = (int32_t)operand_get(warp, op, 2, lane);
    int64_t c = op->count == 4 ? (int32_t)operand_get(warp, op, 3, lane) : 0;
    return step == STEP_ADD ? a + b : step == STEP_SHIFT ? a * (INT64_C(1) << (b & 31)) : a * b + c;
}

static bool scales_by(const Program *program, const Op *op, Step step, uint32_t size)
{
    const Value *factor = program_value(program, op->values[MIN(2, op->count - 1)]);
    return factor->kind == VALUE_LITERAL && size > 1 &&
           (step == STEP_SHIFT ? factor->bits == g_bit_storage(size) - 1
                               : step == STEP_MULTIPLY && factor->bits == size);
}

IndexCause index_cause(Warp *warp, const Op *access, uint32_t lane, uint32_t size, size_t pitch)
{
    const Program *program = warp->block->program;
    IndexCause cause = {0};
    if (!op_has(access, READS_MEMORY | WRITES_MEMORY))
        return cause;
    GQueue slice = G_QUEUE_INIT;
    find_slice(program, access, &slice);
    size_t bytes = offsetof(Warp, lanes) + program->register_bytes;
    Warp *copy = memcpy(g_aligned_alloc(1, bytes, 64), warp, bytes);
    g_autofree bool *from_pitch = g_new0(bool, program->values->len);
    for (const Op *op; (op = g_queue_pop_head(&slice));) {
        Step step = step_of(op);
        for (uint32_t k = 1; k < op->count; k++) {
            from_pitch[op->values[k]] |= pitch && operand_get(copy, op, k, lane) == pitch &&
                                         program_value(program, op->values[k])->kind == VALUE_PARAM;
            from_pitch[op->values[0]] |= step != STEP_OTHER && from_pitch[op->values[k]];
        }
        if (from_pitch[op->values[1]] && scales_by(program, op, step, size))
            cause.scaled_pitch = op->site;
        if (step >= STEP_ADD && op->bits[0] == 32 && !cause.overflow) {
            cause.multiplies |= step == STEP_MULTIPLY;
            cause.exact = exact_result(copy, op, step, lane);
            cause.overflow = cause.exact > INT32_MAX ? op->site : NULL;
        }
        op->run(&copy->lanes, &op->operands);
    }
    if (operand_get(copy, access, access->destinations, lane) ==
        operand_get(warp, access, access->destinations, lane))
        cause.multiplies = false;
    else
        cause.overflow = NULL;
    g_aligned_free(copy);
    return cause;
}
