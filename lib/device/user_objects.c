/* User objects: things of the program's, which graphs keep alive. When the last reference has gone
 * and the launches that had one are over, the destructor runs as a host function. */
#include "device/errors.h"
#include "device/graph.h"

typedef struct {
    Handle handle;
    Task destructor;
    uint64_t own, held; /* references: the program's, and graphs' */
    VectorClock last_use;
} UserObject;

static void object_clear(void *data)
{
    vector_clear(&((UserObject *)data)->last_use);
}

static size_t references_of(const Graph *graph, const UserObject *object)
{
    return graph->references ? GPOINTER_TO_SIZE(g_hash_table_lookup(graph->references, object)) : 0;
}

static void set_references(Graph *graph, UserObject *object, size_t count)
{
    object->held += count - references_of(graph, object);
    if (!graph->references)
        graph->references = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(graph->references, object, GSIZE_TO_POINTER(count));
}

static void destroy_if_unused(const Call *call, UserObject *object)
{
    if (object->own || object->held || object->handle.is_destroyed)
        return;
    handle_destroy(object, call->at);
    uint32_t queue = queue_claim(call->client);
    DeviceCall *unlogged = log_entry_new(CALL_OTHER, call->name, call->at);
    work_queue(call->context->default_stream, queue, &object->destructor, &object->last_use,
               unlogged);
    log_entry_release(unlogged);
    queue_release(call->client, queue);
}

void user_objects_share(Graph *copy, const Graph *graph)
{
    g_autoptr(GList) objects = graph->references ? g_hash_table_get_keys(graph->references) : NULL;
    for (const GList *each = objects; each; each = each->next)
        set_references(copy, each->data,
                       MAX(references_of(copy, each->data), references_of(graph, each->data)));
}

static int by_age(const void *a, const void *b)
{
    return ((const Handle *)a)->value < ((const Handle *)b)->value ? -1 : 1;
}

void user_objects_let_go(const Call *call, Graph *graph, const VectorClock *after)
{
    g_autoptr(GList) objects =
        graph->references ? g_list_sort(g_hash_table_get_keys(graph->references), by_age) : NULL;
    for (const GList *each = objects; each; each = each->next) {
        UserObject *object = each->data;
        vector_join(&object->last_use, after);
        set_references(graph, object, 0);
        destroy_if_unused(call, object);
    }
}

cudaError_t serve_object_create(Call *call)
{
    UserObject *object =
        handle_new(call->client, HANDLE_USER_OBJECT, sizeof *object, object_clear, call->at);
    object->destructor = task_of(call, &host_function_work);
    object->destructor.needs_host = true;
    object->own = call->arguments->host.stream;
    call->results[0] = object->handle.value;
    return cudaSuccess;
}

cudaError_t serve_object_count(Call *call)
{
    const Arguments *arguments = call->arguments;
    uint64_t count = arguments->reference.count;
    UserObject *object = handle_find(call, arguments->reference.object, HANDLE_USER_OBJECT);
    Graph *graph = NULL;
    if (!object || (arguments->reference.graph &&
                    !(graph = handle_find(call, arguments->reference.graph, HANDLE_GRAPH))))
        return cudaErrorInvalidValue;
    bool is_release = arguments->reference.is_release;
    bool takes_own = graph ? arguments->reference.is_moved : is_release;
    if (takes_own ? count > object->own : is_release && count > references_of(graph, object))
        return misuse(call, takes_own ? cudaErrorInvalidValue : cudaSuccess,
                      "release each reference once; one that was moved to a graph is the graph's",
                      "%s has fewer references to the object than that",
                      takes_own ? "the program" : "the graph");
    if (graph)
        set_references(graph, object, references_of(graph, object) + (is_release ? -count : count));
    if (takes_own)
        object->own -= count;
    else if (!graph)
        object->own += count;
    destroy_if_unused(call, object);
    return cudaSuccess;
}
