/* A stretch is a straight run of arithmetic, loads and then stores, perhaps with a branch or a join
 * at its end. As a graph of values, it needs the warp's registers only for what comes in and what
 * is left over. It is all or nothing: if a test fails, the interpreter starts again at its
 * beginning. */
#ifndef WARPSCHOOL_SIM_NATIVE_STRETCH_H
#define WARPSCHOOL_SIM_NATIVE_STRETCH_H

#include "sim/native/io.h"
#include "sim/native/profile.h"

enum { MOST_SOURCES = 4 };
typedef uint32_t NodeId;

typedef enum { NODE_CONSTANT, NODE_REGISTER, NODE_COMPUTED, NODE_LOADED } NodeKind;

typedef struct {
    NodeKind kind;
    bool wide;
    bool is_uniform;     /* the same in every lane */
    bool shows_nan;      /* something could tell one NaN of its from another */
    bool bets_on_number; /* its NaN would be wrong, so one that shows fails the stretch */
    bool is_strict;      /* it must be defined, unless the interpreter is to follow it */
    const Op *op;        /* of a computed one that any undefined bit spoils whole; otherwise NULL */
    uint32_t level;      /* how many loads, one after another, lead to it */
    uint64_t bits;       /* a constant, a register's place, or an expression's mode */
    const char *expression;
    NodeId sources[MOST_SOURCES];
    uint32_t source_count;
    uint32_t access, part; /* of a loaded one: which of the stretch's, and which of its results */
} Node;

/* Accesses that differ only in the constant that they add to one address. */
typedef struct {
    const Op *first;
    NodeId address;
    uint32_t step; /* see OpProfile */
    bool is_local, is_observed, needs_check, prefetches, overhangs;
    bool is_overwritten; /* the stretch stores to all that these load, which says as much about
                            races */
    GBytes *footprint;   /* a bit for each byte that half a warp loads, in 64-bit words; or NULL */
    int64_t lowest, highest; /* of their constants */
} AccessGroup;

typedef struct {
    const Op *op;
    uint32_t group;
    NodeId values[MOST_SOURCES]; /* that it loads or stores */
} StretchAccess;

/* A value that goes back to its register. */
typedef struct {
    NodeId value;
    NodeId after; /* the last node that had been made by then */
    uint32_t at;
} Result;

/* A source of an operation that comes from a register, and spoils a result if it is undefined. */
typedef struct {
    uint32_t result, operand;
    const Op *op;
} TaintFlow;

typedef struct Stretch {
    const Op *first, *end;
    const Op *steering; /* a branch, jump or join, which follows the end; or NULL */
    NodeId condition;   /* of a branch that has_condition */
    bool bets_on_numbers;
    bool is_whole_warp; /* it is compiled only for all lanes at once */
    uint32_t first_window;
    uint32_t load_count; /* the accesses that follow these are stores */
    GArray *nodes, *groups, *accesses, *results;
    GArray *outputs;       /* of uint32_t: the places of all the registers that it sets */
    GArray *strict_inputs; /* likewise, of those that it reads and that are strict */
    GArray *flows;         /* of TaintFlow, by result */
} Stretch;

static inline Node *stretch_node(const Stretch *stretch, NodeId id)
{
    return &g_array_index(stretch->nodes, Node, id);
}

static inline AccessGroup *stretch_group(const Stretch *stretch, uint32_t index)
{
    return &g_array_index(stretch->groups, AccessGroup, index);
}

static inline StretchAccess *stretch_access(const Stretch *stretch, uint32_t index)
{
    return &g_array_index(stretch->accesses, StretchAccess, index);
}

static inline bool stretch_has_condition(const Stretch *stretch)
{
    return stretch->steering && stretch->steering->kind == OP_BRANCH &&
           !(stretch->steering->flags & OP_INVARIANT);
}

/* The bytes from a group's start in one lane, or in an evenly spaced half, to its end. */
uint64_t group_reach(const AccessGroup *group);

/* The Stretches of all that the profile, one for each operation, has seen running. */
GPtrArray *stretches_find(const Program *program, const OpProfile *profiles);

/* ---- taints.c ---- */

void stretch_find_flows(Stretch *stretch);

/* Before it runs: false if only the interpreter can follow the undefined values that go in. */
bool stretch_admits_taints(const Warp *warp, const Stretch *stretch);

/* Afterwards: marks the results that are undefined. False if that has changed nothing. */
bool stretch_follow_taints(Warp *warp, const Stretch *stretch);

#define NO_STRETCH UINT32_MAX

/* emit_course.c: C that defines `parts`, the PartCode of each stretch. starting_at has, for each
 * operation, the number of the stretch that starts there or NO_STRETCH. */
char *stretches_emit(const Program *program, const GPtrArray *stretches,
                     const uint32_t *starting_at);

#endif
