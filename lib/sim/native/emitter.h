/* Writes a stretch as C. First come its addresses, a level of loads at a time, with every test that
 * could send it back to the interpreter. Then one loop over the lanes does all of the arithmetic.
 */
#ifndef WARPSCHOOL_SIM_NATIVE_EMITTER_H
#define WARPSCHOOL_SIM_NATIVE_EMITTER_H

#include "sim/native/stretch.h"

extern const char native_prelude[];

typedef struct {
    GString *out;
    const Program *program;
    const uint32_t *starting_at;
    uint32_t part_first, part_end; /* the stretches of the function in hand */
    const Stretch *stretch;
    uint32_t number; /* of the stretch */
    bool *wanted;    /* per node, for the loop in hand */
    GArray *tests;   /* of SpacingTest */
} Emitter;

#define EMIT(...) g_string_append_printf(emitter->out, __VA_ARGS__)

static inline int width_of(const Node *node)
{
    return node->wide ? 64 : 32;
}

static inline uint32_t index_of(const Emitter *emitter, const Op *op)
{
    return (uint32_t)(op - emitter->program->ops);
}

/* ---- emit_values.c ---- */

bool is_staged(const Stretch *stretch, const StretchAccess *load);
void emit_memory(const Emitter *emitter, const Node *node);
void emit_node(const Emitter *emitter, NodeId id);
void want_sources(const Emitter *emitter);
void emit_wanted(const Emitter *emitter, NodeId *next, NodeId end); /* those up to an end */
void open_lane_loop(const Emitter *emitter);                        /* two braces close it */

/* Sets the registers, `stored` for each store, and `truths` for a branch. */
void emit_arithmetic(const Emitter *emitter);

/* ---- emit_addresses.c ---- */

/* Goes to the label `fail` unless every access is valid, and every load may be made. */
void emit_addresses(const Emitter *emitter);
void emit_effects(const Emitter *emitter); /* announces the loads, and makes the stores */

#endif
