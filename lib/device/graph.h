/* Graphs, and the capture of streams into them. */
#ifndef WARPSCHOOL_DEVICE_GRAPH_H
#define WARPSCHOOL_DEVICE_GRAPH_H

#include "device/stream.h"

typedef struct Graph {
    Handle handle;
    GPtrArray *nodes; /* an executable graph's are sorted so that each is after those it follows */
    GArray *queues;   /* of an executable graph's chains */
    VectorClock last_launch;        /* an executable graph never overlaps itself */
    const struct Graph *executable; /* the latest that was made from it, or NULL */
    bool frees_on_launch;           /* what its last launch left allocated */
    /* While it is captured. */
    GPtrArray *streams; /* the first began it */
    uint64_t thread;
    enum cudaStreamCaptureMode mode;
    bool is_spoilt;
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

/* These fail, and spoil the capture, if the call may not be made now. With no stream, the call is
 * one that NVIDIA calls potentially unsafe, and the capture modes decide. */
cudaError_t capture_forbids(const Call *call, const Stream *stream);
cudaError_t capture_forbids_waiting_for_all(const Call *call);
cudaError_t capture_forbids_outside_event(const Call *call, const Stream *stream);

/* For a question about the default stream, which spoils nothing. */
bool capture_blocks_default_stream(const GpuContext *context);

/* ---- memory_calls.c ---- */

/* Follows which of a graph's allocations are live. Fails if one is made that still is. */
cudaError_t graph_memory_note_launch(const Call *call, const Graph *graph);

#endif
