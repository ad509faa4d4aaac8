// Links two pieces of PTX, loads them in both ways, and launches in the oldest and in a graph.
#define CUDA_ENABLE_DEPRECATED
#include "../check.h"
#include <cuda.h>

#define HEAD ".version 7.0\n.target sm_75\n.address_size 64\n"

static char table[] = HEAD ".visible .global .u32 bias = 5;";
static char kernel[] = HEAD R"(
.extern .global .u32 bias;
.visible .entry add(.param .u64 total, .param .u32 step)
{
    .reg .b32 %r<2>;
    .reg .b64 %rd;
    ld.param.u64 %rd, [total];
    ld.param.u32 %r0, [step];
    ld.global.u32 %r1, [bias];
    add.u32 %r0, %r0, %r1;
    red.global.add.u32 [%rd], %r0;
    ret;
})";

static void show(const char *how, CUdeviceptr total)
{
    int value;
    CHECK(cuMemcpyDtoH(&value, total, sizeof value));
    printf("%s: %d\n", how, value);
}

static void launch_in_stages(const void *image, CUdeviceptr total)
{
    CUmodule module;
    CUfunction add;
    CHECK(cuModuleLoadData(&module, image));
    CHECK(cuModuleGetFunction(&add, module, "add"));
    CHECK(cuFuncSetBlockShape(add, 4, 2, 1));
    CHECK(cuParamSetv(add, 0, &total, sizeof total));
    CHECK(cuParamSeti(add, sizeof total, 10));
    CHECK(cuParamSetSize(add, sizeof total + sizeof(int)));
    CHECK(cuLaunchGrid(add, 3, 2));
    show("staged", total);
}

static void launch_in_graph(const void *image, CUdeviceptr total)
{
    CUlibrary library;
    CUkernel found;
    CUfunction add;
    CHECK(cuLibraryLoadData(&library, image, NULL, NULL, 0, NULL, NULL, 0));
    CHECK(cuLibraryGetKernel(&found, library, "add"));
    CHECK(cuKernelGetFunction(&add, found));

    CUstream stream;
    CUgraph graph;
    CUgraphExec executable;
    int step = 1;
    void *arguments[] = {&total, &step};
    CHECK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK(cuMemsetD32Async(total, 0, 1, stream));
    for (int i = 0; i < 2; i++)
        CHECK(cuLaunchKernel(add, 1, 1, 1, 32, 1, 1, 0, stream, arguments, NULL));
    CHECK(cuStreamEndCapture(stream, &graph));
    CHECK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    CHECK(cuGraphLaunch(executable, stream));
    show("graph", total);

    cudaGraphNode_t root;
    cudaGraphNodeType type;
    size_t roots = 1;
    CHECK(cudaGraphGetRootNodes(graph, &root, &roots));
    CHECK(cudaGraphNodeGetType(root, &type));
    printf("%zu root of type %d\n", roots, type);
}

int main()
{
    CUlinkState link;
    CUdeviceptr total;
    void *image;
    size_t size;
    CHECK(cudaSetDevice(0));
    CHECK(cuMemAlloc(&total, sizeof(int)));
    CHECK(cuMemsetD32(total, 0, 1));
    CHECK(cuLinkCreate(0, NULL, NULL, &link));
    CHECK(cuLinkAddData(link, CU_JIT_INPUT_PTX, kernel, sizeof kernel, "kernel", 0, NULL, NULL));
    CHECK(cuLinkAddData(link, CU_JIT_INPUT_PTX, table, sizeof table, "table", 0, NULL, NULL));
    CHECK(cuLinkComplete(link, &image, &size));
    launch_in_stages(image, total);
    launch_in_graph(image, total);
    CHECK(cuLinkDestroy(link));
    return 0;
}
