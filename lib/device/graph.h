/* Graphs, and the capture of streams into them. */
#ifndef WARPSCHOOL_DEVICE_GRAPH_H
#define WARPSCHOOL_DEVICE_GRAPH_H

#include "device/stream.h"

typedef struct Graph {
    Handle handle;
    GPtrArray *nodes;
    const struct Node *holder;      /* whose body it is, or NULL */
    GPtrArray *conditions;          /* that were made for it */
    GHashTable *references;         /* user object -> how many; or NULL */
    const struct Graph *executable; /* the latest that was made from it, or NULL */

    /* Of an executable graph, and of the bodies in one. */
    GPtrArray *sorted;       /* each node is after those that it follows */
    GArray *queues;          /* of its chains, and its children's */
    VectorClock last_launch; /* it never overlaps itself */
    uint64_t flags;
    bool has_conditions;

    /* While it is captured. */
    GPtrArray *streams; /* the first began it */
    SourceLine captured_at;
    uint64_t thread;
    enum cudaStreamCaptureMode mode;
    bool is_spoilt;
    GPtrArray *outsiders; /* work that its thread has queued elsewhere meanwhile, or NULL */
} Graph;

typedef struct Node {
    Handle handle;
    Task task;
    GpuContext *context; /* where it runs; NULL for wherever the graph is launched */
    Graph *graph;
    const struct Node *origin; /* the node that it is a copy of */
    GPtrArray *follows;        /* of Node */
    GPtrArray *bodies;         /* of Graph: a child, or a conditional node's */
    guint index;               /* in its graph */
    uint32_t queue;            /* in an executable graph: its chain's */
    bool awaits_work, is_disabled;
} Node;

static inline Node *node_at(const GPtrArray *nodes, guint index)
{
    return nodes->pdata[index];
}

static inline Graph *body_at(const Node *node, guint index)
{
    return node->bodies->pdata[index];
}

extern const WorkType child_work, conditional_work, record_work, wait_work, allocate_work,
    free_work;

/* ---- graphs.c ---- */

Graph *graph_new(Client *client, HandleKind kind, SourceLine at);
Node *graph_add(Client *client, Graph *graph, GPtrArray *follows, SourceLine at);
void node_set_task(Node *node, const Task *task, GpuContext *context);
void node_add_body(Node *node, Graph *body);

/* Gives a node its first work, or other work of the same type. */
cudaError_t node_take_task(const Call *call, Node *node, const Task *task);

/* The graph that the call names; and the nodes of a graph that its payload does. These return NULL
 * with a finding, and the call fails with cudaErrorInvalidValue. */
Graph *graph_find(const Call *call, bool is_executable);
GPtrArray *graph_find_nodes(const Call *call, const Graph *graph);

/* The first node for which test holds, in the graph or in any body within it; or NULL. */
typedef bool NodeTest(const Node *node, const void *data);
Node *graph_search(const Graph *graph, NodeTest *test, const void *data);
NodeTest node_has_type; /* data is the WorkType */

/* Adds a handle to the call's answer, and counts it in the first result. */
void answer_handle(Call *call, const void *handle);

/* ---- graph_copies.c ---- */

void executable_release_queues(Client *client, const Graph *executable);

/* ---- graph_launch.c ---- */

/* What the nodes of one launch have in common. */
typedef struct {
    Stream *stream;
    uint64_t queued_at;
} GraphRun;

/* Queues the nodes to follow `order`, and adds them to it. */
void graph_queue(GraphRun run, const Graph *graph, VectorClock *order);

/* ---- conditions.c ---- */

cudaError_t conditions_check(const Call *call, const Graph *graph); /* before it is instantiated */
void conditions_queue_start(const Call *call, Stream *stream, const Graph *executable);

/* ---- user_objects.c ---- */

void user_objects_share(Graph *copy, const Graph *graph);
void user_objects_let_go(const Call *call, Graph *graph, const VectorClock *after);

/* ---- events.c ---- */

/* As work_queue, for a task of record_work. */
Work *event_queue_record(Stream *stream, uint32_t queue, const Task *task, VectorClock *order,
                         DeviceCall *log);
const VectorClock *event_order(const Task *task); /* of its latest record */

/* ---- capture.c ---- */

void capture_clear(Capture *capture);
void capture_join(Capture *capture, const Capture *other);
cudaError_t capture_task(const Call *call, Stream *stream, const Task *task);
cudaError_t capture_wait(const Call *call, Stream *stream, const Capture *event);
void capture_note_outsider(const Call *call, const Stream *stream, const Task *task);

/* These fail, and spoil the capture, if the call may not be made now. With no stream, the call is
 * one that NVIDIA calls potentially unsafe, and the capture modes decide. */
cudaError_t capture_forbids(const Call *call, const Stream *stream);
cudaError_t capture_forbids_waiting_for_all(const Call *call);
cudaError_t capture_forbids_outside_event(const Call *call, const Stream *stream);

/* For a question about the default stream, which spoils nothing. */
bool capture_blocks_default_stream(const GpuContext *context);

/* ---- graph_memory.c ---- */

bool graph_has_memory_nodes(const Graph *graph);

/* Follows which of a graph's allocations are live. Fails if one is made that still is. */
cudaError_t graph_memory_note_launch(const Call *call, const Graph *graph);

#endif
