/* Turns a kernel's PTX into a Program. The passes run in the order in which they stand here. */
#ifndef WARPSCHOOL_SIM_DECODE_H
#define WARPSCHOOL_SIM_DECODE_H

#include "sim/program.h"

Program *decode_kernel(SimKernel *kernel);
void program_destroy(Program *program);

#define NO_BLOCK UINT32_MAX

typedef struct {
    uint32_t first, end;  /* its operations */
    GArray *next, *prior; /* of uint32_t: blocks */
    uint32_t join;        /* where the paths that leave it meet again, or NO_BLOCK */
    bool is_entry, is_join;
} BasicBlock;

/* For each value, a run of operation indices in program order. */
typedef struct {
    uint32_t *starts, *ops;
} Occurrences;

#define FOR_OCCURRENCES(at, occurrences, value)                                \
    for (const uint32_t *at = (occurrences).ops + (occurrences).starts[value]; \
         at < (occurrences).ops + (occurrences).starts[(value) + 1]; at++)

typedef struct {
    uint32_t first, last; /* operations; first > last if it is never used */
    uint32_t unset_in;    /* the entry block from which it may be read unset, or NO_BLOCK */
} Lifetime;

/* A program that is being decoded. */
typedef struct {
    Program *program;
    Sim *sim;
    bool watched;   /* each instruction must stay as it is, for an observer or a tag */
    GArray *ops;    /* of Op */
    GArray *labels; /* of uint32_t: the operation that each marks */
    GArray *blocks; /* of BasicBlock */
    uint32_t *block_of;
    Occurrences reads, writes;
    Lifetime *lifetimes;
} Draft;

static inline Op *draft_op(const Draft *draft, uint32_t index)
{
    return &g_array_index(draft->ops, Op, index);
}

static inline BasicBlock *draft_block(const Draft *draft, uint32_t index)
{
    return &g_array_index(draft->blocks, BasicBlock, index);
}

static inline uint32_t draft_label(const Draft *draft, Label label)
{
    return g_array_index(draft->labels, uint32_t, label);
}

static inline uint32_t block_at(const GArray *blocks, uint32_t index)
{
    return g_array_index(blocks, uint32_t, index);
}

static inline uint32_t occurrence_count(Occurrences occurrences, ValueId value)
{
    return occurrences.starts[value + 1] - occurrences.starts[value];
}

/* Zeroed memory that lives as long as the program. */
void *program_allocate(Program *program, size_t size);

void lower_kernel(Draft *draft);
void find_blocks(Draft *draft);
void find_joins(Draft *draft);
void find_lifetimes(Draft *draft); /* and occurrences; again whenever operations have changed */
void free_lifetimes(Draft *draft);
void find_detours(Draft *draft);
void find_aliases(Draft *draft);
void find_idioms(Draft *draft);
void find_loops(Draft *draft);
void find_protocols(Draft *draft);
void find_provenance(Draft *draft);
void simplify_ops(Draft *draft);
void flatten_short_branches(Draft *draft); /* for simplify_ops */
void lay_out(Draft *draft);

void find_raceless_loads(Program *program);

/* surveys.c: gives loads and stores their handlers too. starts_block has a flag per operation. */
void share_surveys(Program *program, const bool *starts_block, const Sim *sim);

/* idioms.c: whether what an operation reads can make a branch leave the blocks that are marked. */
bool decides_exit(const Draft *draft, uint32_t op, const uint32_t *marks, uint32_t mark);

#endif
