/* Failed calls as findings. A program may ignore an error code, so the device reports it too. */
#ifndef WARPSCHOOL_DEVICE_ERRORS_H
#define WARPSCHOOL_DEVICE_ERRORS_H

#include "device/call.h"

/* Reports that the call fails, and why; returns the error. */
cudaError_t refuse(const Call *call, FindingKind kind, cudaError_t error, const char *fix,
                   const char *format, ...) G_GNUC_PRINTF(5, 6);
#define misuse(call, ...) refuse(call, FINDING_API_MISUSE, __VA_ARGS__)

/* Fails a call that asks for more memory than there is. */
cudaError_t out_of_memory(const Call *call, uint64_t size);

/* A failure that may be the answer to a question. It is a mistake if the result is ignored; that of
 * PROBE_LOOKUP is one too if the program then gives up. */
typedef enum { PROBE_CAPABILITY, PROBE_LOOKUP } ProbeKind;
cudaError_t decline(const Call *call, ProbeKind kind, cudaError_t error, const char *fix,
                    const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Adds a note to the finding that refuse has just made. Those with one subject are one mistake. */
void add_note(Device *device, uint64_t subject, SourceLine at, const char *note);
void report_if_fault_is_ignored(const Call *call);

/* Stops the program with "the simulator lacks ...". */
cudaError_t stop_unsupported_but(const Call *call, const char *way_out, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
#define stop_unsupported(call, ...) \
    stop_unsupported_but(call, "run this program on a GPU", __VA_ARGS__)
void stop_hung(Device *device, SourceLine at);
const char *error_name(uint64_t code);
const char *error_text(uint64_t code);
char *line_name(SourceLine line); /* "x.cu:12" */

#endif
