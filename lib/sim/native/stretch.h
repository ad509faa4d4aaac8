/* A stretch is a straight run of arithmetic, loads and then stores, perhaps with a branch at its
 * end, which is compiled into one function. As a graph of values, it needs the warp's registers
 * only for what comes in and what is left over. */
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
    bool is_uniform; /* the same in every lane */
    bool shows_nan;  /* something could tell one NaN of its from another */
    uint32_t level;  /* how many loads, one after another, lead to it */
    uint64_t bits;   /* a constant, a register's place, or an expression's mode */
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
    bool is_local;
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

typedef struct Stretch {
    StretchCode code;
    const Op *first, *end;
    const Op *branch; /* its last operation, or NULL */
    NodeId condition;
    uint32_t length; /* in operations */
    uint32_t first_window;
    uint32_t load_count; /* the accesses that follow these are stores */
    GArray *nodes, *groups, *accesses, *results;
    GArray *inputs, *outputs; /* of uint32_t: the places of the registers that it reads and sets */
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

/* The bytes from a group's start in one lane, or in an evenly spaced half, to its end. */
uint64_t group_reach(const AccessGroup *group);

/* The Stretches of all that the profile, one for each operation, has seen running. */
GPtrArray *stretches_find(const Program *program, const OpProfile *profiles);

/* emit.c: C that defines `stretches`, an array of their code, for the end of the prelude. */
char *stretches_emit(const GPtrArray *stretches);

#endif
