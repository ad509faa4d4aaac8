/* Graphs, and the capture of streams into them. */
#ifndef WARPSCHOOL_DEVICE_GRAPH_H
#define WARPSCHOOL_DEVICE_GRAPH_H

#include "device/stream.h"

typedef struct Graph {
    Handle handle;
    GPtrArray *nodes; /* an executable graph's are sorted so that each is after those it follows */
    GArray *queues;   /* of an executable graph's chains */
    VectorClock last_launch; /* an executable graph never overlaps itself */
    /* While it is captured. */
    GPtrArray *streams; /* the first began it */
    uint64_t thread;
    bool is_relaxed, is_spoilt;
    GPtrArray *outsiders; /* work that its thread has queued elsewhere meanwhile, or NULL */
} Graph;

typedef struct Node {
    Handle handle;
    Task task;
    const Graph *graph;
    const struct Node *origin; /* the node that it is a copy of */
    GPtrArray *follows;        /* of Node */
    guint index;               /* in its graph */
    uint32_t queue;            /* in an executable graph: its chain's */
} Node;

Graph *graph_new(Client *client, HandleKind kind, SourceLine at);
Node *graph_add(Client *client, Graph *graph, GPtrArray *follows, SourceLine at);
void node_set_task(Node *node, const Task *task);

/* ---- capture.c ---- */

void capture_clear(Capture *capture);
void capture_join(Capture *capture, const Capture *other);
cudaError_t capture_task(const Call *call, Stream *stream, const Task *task);
cudaError_t capture_wait(const Call *call, Stream *stream, const Capture *event);
void capture_note_outsider(const Call *call, const Stream *stream, const Task *task);

/* Fails, and spoils the capture, if the call may not be made now in this stream (NULL: in any). */
cudaError_t capture_forbids(const Call *call, const Stream *stream);

#endif
