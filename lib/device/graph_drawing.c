/* A graph as Graphviz text. Each node has its work and the line that added it. */
#include "device/errors.h"
#include "device/graph.h"
#include "device/kernel.h"

#include <inttypes.h>

static const char *label_of(const Node *node)
{
    static const char *const branches[] = {"if", "while", "switch"};
    const Task *task = &node->task;
    if (task->type == &launch_work)
        return kernel_name(task->subject);
    if (task->type == &conditional_work)
        return branches[task->arguments.branch.kind];
    return task->name ? task->name : "empty";
}

static void draw(GString *text, const Graph *graph)
{
    g_string_append_printf(text, "subgraph cluster_%" PRIx64 " {\n", graph->handle.value);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = node_at(graph->nodes, i);
        g_autofree char *line = line_name(node->handle.made_at);
        g_autofree char *words = g_strconcat(label_of(node), "\n", line, NULL);
        g_autofree char *label = g_strescape(words, NULL);
        g_string_append_printf(text, "n%" PRIx64 " [label=\"%s\"];\n", node->handle.value, label);
        for (guint f = 0; f < node->follows->len; f++)
            g_string_append_printf(text, "n%" PRIx64 " -> n%" PRIx64 ";\n",
                                   node_at(node->follows, f)->handle.value, node->handle.value);
        for (guint b = 0; b < node->bodies->len; b++) {
            const Graph *body = body_at(node, b);
            draw(text, body);
            if (body->nodes->len)
                g_string_append_printf(text, "n%" PRIx64 " -> n%" PRIx64 " [style=dotted];\n",
                                       node->handle.value, node_at(body->nodes, 0)->handle.value);
        }
    }
    g_string_append(text, "}\n");
}

cudaError_t serve_graph_draw(Call *call)
{
    const Graph *graph = graph_find(call, false);
    if (!graph)
        return cudaErrorInvalidValue;
    g_autoptr(GString) text = g_string_new("digraph {\nnode [shape=box];\n");
    draw(text, graph);
    g_string_append(text, "}\n");
    call->results[0] = text->len;
    call->answer =
        g_byte_array_append(g_byte_array_new(), (const guint8 *)text->str, (guint)text->len);
    return cudaSuccess;
}
