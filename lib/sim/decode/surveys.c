/* Decides which loads and stores share a survey of their address register. A register that is the
 * same all through a launch is surveyed once, before any block runs. Any other is surveyed by its
 * first access, which serves until it changes or other lanes may have run. */
#include "sim/decode/decode.h"
#include "sim/exec/access.h"
#include "sim/exec/handlers.h"

/* Each takes room in every warp, and registers should stay in the host's cache. */
enum { MOST_LASTING_SURVEYS = 32 };

static uint32_t add_survey(Program *program)
{
    uint32_t at = program->register_bytes;
    program->register_bytes += (uint32_t)align_up(sizeof(Survey), REGISTER_BYTES);
    return at;
}

static ValueId address_of(const Op *op)
{
    return op->values[op->destinations];
}

static const Op *find_sharer(const Op *const *others, uint32_t count, const Op *op)
{
    for (uint32_t i = 0; i < count; i++)
        if (others[i] && address_of(others[i]) == address_of(op) && others[i]->space == op->space)
            return others[i];
    return NULL;
}

static bool keeps_lanes_and_objects(const Op *op)
{
    return op_has(op, COMPUTES | READS_MEMORY | WRITES_MEMORY);
}

static void forget_changed(const Op *passing[PASSING_SURVEYS], const Op *op)
{
    for (uint32_t i = 0; i < PASSING_SURVEYS; i++) {
        if (!keeps_lanes_and_objects(op) || op->flags & OP_ALL_LANES)
            passing[i] = NULL;
        for (uint32_t d = 0; passing[i] && d < op->destinations; d++)
            if (op->values[d] == address_of(passing[i]))
                passing[i] = NULL;
    }
}

void share_surveys(Program *program, const bool *starts_block, const Sim *sim)
{
    const Op *passing[PASSING_SURVEYS] = {0};
    uint32_t *places = program->passing_surveys;
    uint32_t next = 0;
    GPtrArray *lasting = program->lasting_surveys;
    program->spare_survey = add_survey(program);
    for (Op *op = program->ops; op < program->ops + program->op_count; op++) {
        for (uint32_t i = 0; starts_block[op - program->ops] && i < PASSING_SURVEYS; i++)
            passing[i] = NULL;
        if (uses_survey(op)) {
            const Op *sharer = find_sharer((const Op **)lasting->pdata, lasting->len, op);
            if (!sharer)
                sharer = find_sharer(passing, PASSING_SURVEYS, op);
            if (sharer) {
                op->survey = sharer->survey;
            } else if (value_lasts_a_launch(program_value(program, address_of(op))) &&
                       lasting->len < MOST_LASTING_SURVEYS) {
                op->survey = add_survey(program);
                g_ptr_array_add(lasting, op);
            } else if (op->flags & OP_GUARDED) {
                op->survey = program->spare_survey;
                op->flags |= OP_SURVEYS;
            } else {
                /* The first free place, so that few are in use. */
                uint32_t slot = 0;
                while (slot < PASSING_SURVEYS && passing[slot])
                    slot++;
                if (slot == PASSING_SURVEYS)
                    slot = next++ % PASSING_SURVEYS;
                if (!places[slot])
                    places[slot] = add_survey(program);
                op->survey = places[slot];
                op->flags |= OP_SURVEYS;
                passing[slot] = op;
            }
        }
        if (op->kind == OP_LOAD || op->kind == OP_STORE)
            op->run = access_handler(op, sim);
        forget_changed(passing, op);
    }
}
