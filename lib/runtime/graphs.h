/* What the stand-in's files about graphs share. */
#ifndef WARPSCHOOL_RUNTIME_GRAPHS_H
#define WARPSCHOOL_RUNTIME_GRAPHS_H

#include "runtime/standin.h"

#define GRAPH_AS(api, op, ...) CALL_AS(api, op, .graph = {__VA_ARGS__})
#define GRAPH(op, ...) GRAPH_AS(__func__, op, __VA_ARGS__)

/* Since CUDA 13 calls about edges have this parameter. Every edge here is a full dependency, which
 * is what data of zeros says, and is at least as strong as any other. */
#if CUDART_VERSION >= 13000
#define EDGE_DATA(...) __VA_ARGS__ edge_data UNUSED,
#define EDGE_DATA_OR_NULL edge_data
#else
#define EDGE_DATA(...)
#define EDGE_DATA_OR_NULL NULL
#endif

/* Forwards a call with a list of nodes as its payload. */
int forward_with_nodes(Forwarded *call, const CUgraphNode *nodes, size_t count);

/* Memory for an answer that CUDA owns. An owner gets the same block whenever it asks for no more.
 */
void *memory_kept_for(const void *owner, size_t size);

#endif
