// For clangd only, which reads a workspace's .cu files with this in front. It lets clang's own CUDA
// headers work with a toolkit that is newer than clang.
#pragma clang system_header

// These wrap texture references, which CUDA 12 dropped.
#define __CLANG_CUDA_TEXTURE_INTRINSICS_H__
#include <__clang_cuda_runtime_wrapper.h>

// nvcc has these on the host too.
template <class A, class B> auto min(A a, B b)
{
    return a < b ? +a : +b;
}
template <class A, class B> auto max(A a, B b)
{
    return a < b ? +b : +a;
}

// What <<<...>>> calls when clang has not looked for a toolkit itself.
extern "C" cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0,
                                         cudaStream_t stream = 0);
