// Which nodes an update pairs: those of two graphs whose nodes and edges were made in other orders.
#include "show.h"

#include <string>

__global__ void idle()
{
}

static char *memory;

// A word for each node, in the order of making: its name, then the names of those that it follows.
// Node k is a kernel, node e is empty, and any other is a memset.
static cudaGraph_t graph_of(const std::string &words)
{
    cudaGraph_t graph;
    cudaGraphNode_t named[128];
    cudaKernelNodeParams kernel = {(void *)idle, 1, 1};
    cudaGraphCreate(&graph, 0);
    for (size_t at = 0, end; at < words.size(); at = end + 1) {
        end = std::min(words.find(' ', at), words.size());
        char name = words[at];
        cudaGraphNode_t follows[4];
        size_t count = 0;
        while (++at < end)
            follows[count++] = named[words[at]];
        cudaMemsetParams fill = {memory + name, 0, 0, 1, 1, 1};
        if (name == 'k')
            cudaGraphAddKernelNode(&named[name], graph, follows, count, &kernel);
        else if (name == 'e')
            cudaGraphAddEmptyNode(&named[name], graph, follows, count);
        else
            cudaGraphAddMemsetNode(&named[name], graph, follows, count, &fill);
    }
    return graph;
}

static void update(const char *from, const char *to)
{
    cudaGraphExec_t executable;
    cudaGraphExecUpdateResultInfo info;
    cudaGraphInstantiate(&executable, graph_of(from), 0);
    cudaError_t status = cudaGraphExecUpdate(executable, graph_of(to), &info);
    printf("%s -> %s: result %d, names a node %d", from, to, info.result, info.errorNode != NULL);
    show("", status);
}

int main()
{
    cudaMalloc(&memory, 128);
    update("k m", "k m");
    update("k m", "m k");
    update("k m ekm", "m k ekm");
    update("k m ekm", "k m emk");
    update("k m ekm", "m k emk");
    update("a ka ma ekm", "a ma ka ekm");
    update("a ka ma", "a ma ka");
    update("a b ka mb", "b a ka mb");
    update("a b ka mb", "a b kb ma");
    update("a b ka mb", "a b mb ka");
    update("a ba cb", "a ba ca");
    update("a ba cb", "a ba cab");
    update("a b ca dab", "a b cb dab");
}
