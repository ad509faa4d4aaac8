/* What `ptxas -v` (nvcc's --resource-usage) says of each function. PTX has unlimited registers, so
 * only ptxas knows how many a kernel really takes, and what it spills. */
#ifndef WARPSCHOOL_PTX_PTXAS_H
#define WARPSCHOOL_PTX_PTXAS_H

#include <glib.h>
#include <stdint.h>

typedef struct {
    uint32_t target;    /* 80 for sm_80 */
    uint32_t registers; /* per thread; 0 for a function that is not a kernel */
    uint32_t stack_bytes, spill_store_bytes, spill_load_bytes;
} PtxasUsage;

/* Mangled name -> PtxasUsage. Of several targets, the first counts. Other lines are passed over. */
GHashTable *ptxas_read_usage(const char *log);

/* The log without those reports, which leaves its warnings and errors. */
char *ptxas_without_usage(const char *log);

#endif
