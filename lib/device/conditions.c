/* Conditional nodes. A condition is a word of device memory, and its handle is the word's address,
 * so cudaGraphSetConditional is a store and is checked like any other.
 *
 * The node's work reads the word, queues a body, and follows that body before it runs again. What
 * was queued earlier knows only the node's own ticket, which in the end stands for the bodies'. */
#include "device/errors.h"
#include "device/graph.h"
#include "device/hazards.h"
#include "device/kernel.h"
#include "device/statement.h"

#include <string.h>

enum { ASSIGN_DEFAULT = 1, NODE_TYPE_CONDITIONAL = 13 };

typedef struct {
    Handle handle;
    Allocation *memory; /* the word, and a second that nothing ever sets */
    uint32_t first_value;
    bool has_first_value;
    const Node *node; /* that tests it, or NULL */
} Condition;

/* ---- Building ---- */

cudaError_t serve_condition(Call *call)
{
    Graph *graph = handle_find(call, call->arguments->condition.graph, HANDLE_GRAPH);
    if (!graph)
        return cudaErrorInvalidValue;
    if (call->arguments->condition.flags > ASSIGN_DEFAULT)
        return misuse(call, cudaErrorInvalidValue, "use 0 or cudaGraphCondAssignDefault",
                      "the flags are not valid");
    Allocation *memory = allocation_new(call->client, ALLOCATOR_DEVICE, 2 * sizeof(uint32_t),
                                        statement_name(call->device, call->at, "condition"));
    if (!memory)
        return cudaErrorMemoryAllocation;
    Condition *condition =
        handle_new(call->client, HANDLE_CONDITION, sizeof *condition, NULL, call->at);
    condition->memory = memory;
    condition->first_value = (uint32_t)call->arguments->condition.first_value;
    condition->has_first_value = call->arguments->condition.flags;
    g_ptr_array_add(graph->conditions, condition);
    call->results[0] = memory->object->address;
    return cudaSuccess;
}

static Condition *condition_around(const Graph *graph, uint64_t address)
{
    for (guint i = 0; i < graph->conditions->len; i++) {
        Condition *condition = graph->conditions->pdata[i];
        if (condition->memory->object->address == address)
            return condition;
    }
    return graph->holder ? condition_around(graph->holder->graph, address) : NULL;
}

static bool is_tested(const Condition *condition)
{
    return condition->node && !condition->node->handle.is_destroyed;
}

cudaError_t serve_node_branch(Call *call)
{
    static const uint64_t most_bodies[] = {
        [BRANCH_IF] = 2, [BRANCH_WHILE] = 1, [BRANCH_SWITCH] = MAX_BODIES};
    uint64_t kind = call->arguments->branch.kind, count = call->arguments->branch.body_count;
    Node *node = handle_find(call, call->arguments->branch.node, HANDLE_NODE);
    if (!node)
        return cudaErrorInvalidValue;
    if (!node->awaits_work)
        return misuse(call, cudaErrorNotSupported, "add a new node",
                      "a node cannot be changed to or as a conditional one");
    if (kind > BRANCH_SWITCH || count == 0 || count > most_bodies[kind])
        return misuse(call, cudaErrorInvalidValue,
                      "size counts the bodies: 1 for while, 1 or 2 for if, any number for switch",
                      "the type and the size do not agree");
    Condition *condition = condition_around(node->graph, call->arguments->branch.condition);
    if (!condition || is_tested(condition))
        return misuse(call, cudaErrorInvalidValue,
                      "call cudaGraphConditionalHandleCreate on this graph, once for each node",
                      condition ? "another node has that handle"
                                : "the handle was not made for this graph");
    condition->node = node;
    Task task = task_of(call, &conditional_work);
    task.subject = condition;
    node_set_task(node, &task, call->context);
    for (uint64_t i = 0; i < count; i++) {
        Graph *body = graph_new(call->client, HANDLE_GRAPH, call->at);
        node_add_body(node, body);
        answer_handle(call, body);
    }
    return cudaSuccess;
}

static bool needs_more_than_the_gpu(const Node *node, G_GNUC_UNUSED const void *data)
{
    const WorkType *type = node->task.type;
    return type == &host_function_work || type == &record_work || type == &wait_work ||
           type == &allocate_work || type == &free_work;
}

static cudaError_t refuse_at(const Call *call, cudaError_t error, const Handle *culprit,
                             const char *fix, const char *why)
{
    misuse(call, error, fix, "%s", why);
    add_note(call->device, culprit->value, culprit->made_at, "it was made here");
    return error;
}

cudaError_t conditions_check(const Call *call, const Graph *graph)
{
    for (guint i = 0; i < graph->conditions->len; i++)
        if (!is_tested(graph->conditions->pdata[i]))
            return refuse_at(call, cudaErrorInvalidValue, graph->conditions->pdata[i],
                             "add a conditional node with that handle",
                             "the graph has a condition that no node tests");
    cudaError_t error = cudaSuccess;
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = node_at(graph->nodes, i);
        for (guint b = 0; !error && node->task.type == &conditional_work && b < node->bodies->len;
             b++) {
            const Node *stranger = graph_search(body_at(node, b), needs_more_than_the_gpu, NULL);
            error = stranger ? refuse_at(call, cudaErrorInvalidValue, &stranger->handle,
                                         "a body holds kernels, copies, memsets and other graphs",
                                         "a conditional node's body has a host function, an event "
                                         "or an allocation")
                             : conditions_check(call, body_at(node, b));
        }
    }
    return error;
}

/* ---- Running ---- */

/* One with no default value is undefined at the start of every launch. */
static void start_all(Device *device, const Graph *graph)
{
    for (guint i = 0; i < graph->conditions->len; i++) {
        const Condition *condition = graph->conditions->pdata[i];
        SimObject *word = condition->memory->object;
        if (condition->has_first_value)
            sim_write(device->sim, word, 0, &condition->first_value, sizeof(uint32_t));
        else if (device->options.sim.checks)
            sim_copy(device->sim, word, 0, word, sizeof(uint32_t), sizeof(uint32_t));
    }
    for (guint i = 0; i < graph->nodes->len; i++)
        for (guint b = 0; b < node_at(graph->nodes, i)->bodies->len; b++)
            start_all(device, body_at(node_at(graph->nodes, i), b));
}

static WorkState run_start(Work *work)
{
    start_all(work->client->device, work->task.subject);
    return WORK_FINISHED;
}

void conditions_queue_start(const Call *call, Stream *stream, const Graph *executable)
{
    static const WorkType start_work = {run_start, CALL_OTHER, .node_type = cudaGraphNodeTypeEmpty};
    Task task = task_of(call, &start_work);
    task.subject = (Graph *)executable;
    DeviceCall *unlogged = log_entry_new(CALL_OTHER, call->name, call->at);
    work_queue(stream, stream->queue, &task, &stream->order, unlogged);
    log_entry_release(unlogged);
}

static uint32_t read_condition(const Work *work, const Condition *condition)
{
    Device *device = work->client->device;
    const SimObject *word = condition->memory->object;
    uint32_t value;
    hazards_add(work, (Touch){word, TOUCH_READ, .bytes = {0, sizeof value, NULL}}, false);
    sim_check_result(device->sim, word, 0, sizeof value);
    if (sim_byte_state(device->sim, word, 0) == SIM_BYTE_UNWRITTEN &&
        device->options.kernels != KERNELS_ONLY_TIMED)
        device_report(
            device,
            finding_new(FINDING_UNINITIALIZED, work->task.at,
                        "call cudaGraphSetConditional in a kernel that the node depends on, on "
                        "every path, or create the handle with cudaGraphCondAssignDefault",
                        "this node tests %s, which nothing has set in this launch", word->name));
    memcpy(&value, word->bytes, sizeof value);
    return value;
}

static bool sets_a_condition(const Node *node, G_GNUC_UNUSED const void *data)
{
    if (node->task.type != &launch_work)
        return false;
    const SimKernel *kernel = ((const Kernel *)node->task.subject)->sim;
    for (uint32_t i = 0; i < sim_kernel_site_count(kernel); i++) {
        const PtxInstruction *instruction = sim_kernel_site(kernel, i)->instruction;
        for (uint32_t o = 0; o < instruction->operand_count; o++)
            if (instruction->operands[o].kind == PTX_FUNCTION &&
                g_str_equal(instruction->operands[o].name, "cudaGraphSetConditional"))
                return true;
    }
    return false;
}

static void stop_endless(const Work *work)
{
    Device *device = work->client->device;
    device_report(device, finding_new(FINDING_HANG, work->task.at,
                                      "have a kernel in the body call "
                                      "cudaGraphSetConditional(handle, 0) when the work is done",
                                      "this while node never ends: no kernel in its body sets a "
                                      "condition"));
    device_stop(device, DEVICE_HUNG);
}

/* NULL for none. Kernels that are only timed could never end a loop, so it is taken once. */
static const Graph *choose_body(const Work *work, const Node *node)
{
    uint64_t kind = work->task.arguments.branch.kind;
    if (work->has_branched &&
        (kind != BRANCH_WHILE || work->client->device->options.kernels == KERNELS_ONLY_TIMED))
        return NULL;
    uint32_t value = read_condition(work, node->task.subject);
    uint32_t choice = kind == BRANCH_SWITCH ? value : value == 0;
    return choice < node->bodies->len ? body_at(node, choice) : NULL;
}

static WorkState run_conditional(Work *work)
{
    const Node *node = work->task.subject;
    const Graph *body = choose_body(work, node);
    if (!body) {
        for (guint i = 0; work->has_branched && i < node->bodies->len; i++)
            hazards_take_over(work, body_at(node, i)->queues);
        return WORK_FINISHED;
    }
    if (work->task.arguments.branch.kind == BRANCH_WHILE && !work->has_branched &&
        !graph_search(body, sets_a_condition, NULL)) {
        stop_endless(work);
        return WORK_FINISHED;
    }
    /* The body comes after the reading, though not after the node's ticket. */
    g_ptr_array_set_size(((const Condition *)node->task.subject)->memory->uses, 0);
    work->has_branched = true;
    graph_queue((GraphRun){work->stream, work->queued_at}, body, &work->after);
    return WORK_PAUSED;
}

const WorkType conditional_work = {run_conditional, CALL_OTHER,
                                   .node_type = (enum cudaGraphNodeType)NODE_TYPE_CONDITIONAL};
