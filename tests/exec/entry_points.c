/* cuGetProcAddress against the library's own symbols. */
#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    static const struct {
        const char *call;
        int version;
        cuuint64_t flags;
        const char *symbol; /* NULL if there is none */
        CUdriverProcAddressQueryResult status;
    } cases[] = {
        {"cuCtxCreate", 2000, .symbol = "cuCtxCreate"},
        {"cuCtxCreate", 11030, .symbol = "cuCtxCreate_v2"},
        {"cuCtxCreate", 11040, .symbol = "cuCtxCreate_v3"},
        {"cuMemAlloc", 12000, .symbol = "cuMemAlloc_v2"},
        {"cuGetProcAddress", 11030, .symbol = "cuGetProcAddress"},
        {"cuGetProcAddress", 12000, .symbol = "cuGetProcAddress_v2"},
        {"cuLaunchKernel", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM,
         .symbol = "cuLaunchKernel_ptsz"},
        {"cuInit", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, .symbol = "cuInit"},
        {"cuLaunchKernelEx", 11000, .status = CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT},
        {"cudaMalloc", 12000, .status = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND},
    };
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        void *found, *wanted = cases[i].symbol ? dlsym(library, cases[i].symbol) : NULL;
        CUdriverProcAddressQueryResult status;
        cuGetProcAddress(cases[i].call, &found, cases[i].version, cases[i].flags, &status);
        if (found != wanted || status != cases[i].status || (cases[i].symbol && !found)) {
            printf("%s is wrong at version %d\n", cases[i].call, cases[i].version);
            return 1;
        }
    }
    puts("right");
    return 0;
}
