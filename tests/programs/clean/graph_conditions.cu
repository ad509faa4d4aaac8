// needs: CUDA 12.8
// Conditional nodes: if, else, switch, while, and one loop in another.
#include "../check.h"

static cudaStream_t stream, body_stream;
static int *state; // a choice, a number whose digits tell what ran, and two counters

__global__ void append(int *state, int digit)
{
    state[1] = state[1] * 10 + digit;
}

__global__ void choose(cudaGraphConditionalHandle condition, const int *state)
{
    cudaGraphSetConditional(condition, state[0]);
}

__global__ void restart(cudaGraphConditionalHandle condition, int *counter, int passes)
{
    *counter = passes;
    cudaGraphSetConditional(condition, passes);
}

__global__ void count_down(cudaGraphConditionalHandle condition, int *counter)
{
    cudaGraphSetConditional(condition, --*counter);
}

static cudaGraph_t graph_of(cudaStream_t captured, const cudaGraphNode_t **tips = NULL,
                            size_t *count = NULL)
{
    cudaStreamCaptureStatus status;
    cudaGraph_t graph;
#if CUDART_VERSION >= 13000
    CHECK(cudaStreamGetCaptureInfo(captured, &status, NULL, &graph, tips, NULL, count));
#else
    CHECK(cudaStreamGetCaptureInfo(captured, &status, NULL, &graph, tips, count));
#endif
    return graph;
}

static cudaGraphConditionalHandle new_condition(cudaStream_t captured, unsigned first = 0,
                                                unsigned flags = 0)
{
    cudaGraphConditionalHandle condition;
    CHECK(cudaGraphConditionalHandleCreate(&condition, graph_of(captured), first, flags));
    return condition;
}

// Puts a conditional node next in a capture, and returns its bodies.
static cudaGraph_t *branch(cudaStream_t captured, cudaGraphConditionalHandle condition,
                           cudaGraphConditionalNodeType type, unsigned size)
{
    const cudaGraphNode_t *tips;
    size_t count;
    cudaGraph_t graph = graph_of(captured, &tips, &count);
    cudaGraphNodeParams p = {cudaGraphNodeTypeConditional};
    p.conditional = {condition, type, size, NULL};
    cudaGraphNode_t node;
#if CUDART_VERSION >= 13000
    CHECK(cudaGraphAddNode(&node, graph, tips, NULL, count, &p));
    CHECK(cudaStreamUpdateCaptureDependencies(captured, &node, NULL, 1,
                                              cudaStreamSetCaptureDependencies));
#else
    CHECK(cudaGraphAddNode(&node, graph, tips, count, &p));
    CHECK(
        cudaStreamUpdateCaptureDependencies(captured, &node, 1, cudaStreamSetCaptureDependencies));
#endif
    return p.conditional.phGraph_out;
}

static void begin_body(cudaStream_t captured, cudaGraph_t body)
{
    CHECK(
        cudaStreamBeginCaptureToGraph(captured, body, NULL, NULL, 0, cudaStreamCaptureModeGlobal));
}

static void finish_and_run(const char *what, int choices)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    append<<<1, 1, 0, stream>>>(state, 9);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    CHECK(cudaGraphDestroy(graph));
    printf("%s:", what);
    for (int choice = 0; choice < choices; choice++) {
        int values[] = {choice, 0, 3, 0};
        CHECK(cudaMemcpyAsync(state, values, sizeof values, cudaMemcpyHostToDevice, stream));
        CHECK(cudaGraphLaunch(executable, stream));
        CHECK(cudaMemcpyAsync(values, state, sizeof values, cudaMemcpyDeviceToHost, stream));
        CHECK(cudaStreamSynchronize(stream));
        printf(" %d", values[1]);
    }
    printf("\n");
    CHECK(cudaGraphExecDestroy(executable));
}

static void try_choice(const char *what, cudaGraphConditionalNodeType type, unsigned size)
{
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    cudaGraphConditionalHandle condition = new_condition(stream);
    choose<<<1, 1, 0, stream>>>(condition, state);
    cudaGraph_t *bodies = branch(stream, condition, type, size);
    for (unsigned i = 0; i < size; i++) {
        begin_body(body_stream, bodies[i]);
        append<<<1, 1, 0, body_stream>>>(state, i + 1);
        CHECK(cudaStreamEndCapture(body_stream, NULL));
    }
    finish_and_run(what, 4);
}

static void try_loop()
{
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    cudaGraphConditionalHandle again = new_condition(stream, 1, cudaGraphCondAssignDefault);
    begin_body(body_stream, *branch(stream, again, cudaGraphCondTypeWhile, 1));
    append<<<1, 1, 0, body_stream>>>(state, 1);
    count_down<<<1, 1, 0, body_stream>>>(again, state + 2);
    CHECK(cudaStreamEndCapture(body_stream, NULL));
    finish_and_run("a loop that starts by default", 2);
}

static void try_nested_loops()
{
    cudaStream_t inner_stream;
    CHECK(cudaStreamCreateWithFlags(&inner_stream, cudaStreamNonBlocking));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    cudaGraphConditionalHandle outer = new_condition(stream);
    restart<<<1, 1, 0, stream>>>(outer, state + 2, 2);
    begin_body(body_stream, *branch(stream, outer, cudaGraphCondTypeWhile, 1));
    cudaGraphConditionalHandle inner = new_condition(body_stream);
    restart<<<1, 1, 0, body_stream>>>(inner, state + 3, 3);
    begin_body(inner_stream, *branch(body_stream, inner, cudaGraphCondTypeWhile, 1));
    append<<<1, 1, 0, inner_stream>>>(state, 1);
    count_down<<<1, 1, 0, inner_stream>>>(inner, state + 3);
    CHECK(cudaStreamEndCapture(inner_stream, NULL));
    append<<<1, 1, 0, body_stream>>>(state, 2);
    count_down<<<1, 1, 0, body_stream>>>(outer, state + 2);
    CHECK(cudaStreamEndCapture(body_stream, NULL));
    finish_and_run("a loop in a loop", 2);
}

int main()
{
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&body_stream, cudaStreamNonBlocking));
    CHECK(cudaMalloc(&state, 4 * sizeof *state));
    try_choice("if", cudaGraphCondTypeIf, 1);
    try_choice("if and else", cudaGraphCondTypeIf, 2);
    try_choice("switch", cudaGraphCondTypeSwitch, 3);
    try_loop();
    try_nested_loops();
    return 0;
}
