/* How a program finds the driver's functions at run time. */
#include "runtime/entry_points.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static void *find_function(const char *symbol, const char *suffix)
{
    char name[128];
    snprintf(name, sizeof name, "%s%s", symbol, suffix);
    return dlsym(dlopen("libstandin.so", RTLD_LAZY | RTLD_NOLOAD), name);
}

/* The profiler's calls have one version, and a header that not every toolkit has. */
static const char *symbol_of(const char *call, int version, bool *is_known)
{
    for (const EntryPoint *entry = entry_points; entry->call; entry++) {
        if (strcmp(entry->call, call) != 0)
            continue;
        *is_known = true;
        if (entry->since <= version)
            return entry->symbol;
    }
    return strncmp(call, "cuProfiler", strlen("cuProfiler")) == 0 ? call : NULL;
}

CUresult cuGetProcAddress(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *symbolStatus)
{
    static const char *const suffixes[] = {"_ptsz", "_ptds", ""};
    if (!symbol || !pfn)
        return REFUSE(REFUSE_NULL);
    bool is_known = false;
    const char *found = symbol_of(symbol, cudaVersion, &is_known);
    *pfn = NULL;
    for (int i = flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM ? 0 : 2;
         found && i < 3 && !*pfn; i++)
        *pfn = find_function(found, suffixes[i]);
    if (symbolStatus)
        *symbolStatus = *pfn       ? CU_GET_PROC_ADDRESS_SUCCESS
                        : is_known ? CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT
                                   : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return CUDA_SUCCESS;
}

EXPORT CUresult get_address_v1(const char *symbol, void **pfn, int version,
                               cuuint64_t flags) __asm__("cuGetProcAddress");

CUresult get_address_v1(const char *symbol, void **pfn, int version, cuuint64_t flags)
{
    CUresult result = cuGetProcAddress(symbol, pfn, version, flags, NULL);
    return result || *pfn ? result : CUDA_ERROR_NOT_FOUND;
}

/* These tables are undocumented. NVIDIA's compilers do without. Its runtime and its libraries do
 * not, and a caller that checks no errors would go on to a wrong result. */
CUresult cuGetExportTable(const void **ppExportTable, const CUuuid *pExportTableId UNUSED)
{
    Dl_info caller = {.dli_fname = ""};
    dladdr(__builtin_return_address(0), &caller);
    const char *name = basename(caller.dli_fname);
    if (strncmp(name, "libnvrtc", strlen("libnvrtc")) != 0 &&
        strncmp(name, "libnvJitLink", strlen("libnvJitLink")) != 0 &&
        strncmp(name, "libnvvm", strlen("libnvvm")) != 0) {
        Forwarded *call = CALL(REQUEST_FOREIGN_RUNTIME, NO_ARGUMENTS);
        call->payload = caller.dli_fname;
        call->payload_size = strlen(caller.dli_fname);
        forward(call);
    }
    if (ppExportTable)
        *ppExportTable = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}
