/* A launch from the host, with all the work that its kernels queue. To the host's streams a family
 * is one piece of work, which ends when the last of it has. */
#ifndef WARPSCHOOL_DEVICE_FAMILY_H
#define WARPSCHOOL_DEVICE_FAMILY_H

#include "device/work.h"
#include "sim/runtime_calls.h"

typedef struct Family Family;

/* For a launch that has been timed, and whose kernel calls the runtime. */
Family *family_new(Work *work, const SimLaunch *launch);
void family_free(Family *family);

/* Like sim_resume and sim_end. The end sets the work's duration, and frees the family. */
SimRunState family_resume(Family *family, uint64_t slice);
SimOutcome family_end(Family *family);

/* ---- For the grid that is running ---- */

/* A stream or an event that a kernel has. Only the grid that made it can use it. */
typedef struct Tip Tip;

typedef enum { TIP_STREAM, TIP_EVENT } TipKind;

/* A kernel's names for two streams that the host lacks. */
enum { STREAM_TAIL = 3, STREAM_FIRE_AND_FORGET = 4 };

typedef struct {
    Family *family;
    const SimRuntimeCall *call;
} Caller;

uint64_t tip_new(Caller caller, TipKind kind); /* returns its handle */
void tip_destroy(Caller caller, uint64_t handle);

/* NULL if there is none. The default streams, and the two above, are made when first named. */
Tip *tip_find(Caller caller, TipKind kind, uint64_t handle);

/* The launches that a GPU would not have completed yet, at the least. */
size_t family_pending(Caller caller);

/* Copies the launch and its parameters. */
void family_launch(Caller caller, Tip *stream, const SimLaunch *launch, size_t param_bytes);
void family_record(Caller caller, Tip *event, Tip *stream);
void family_wait(Caller caller, Tip *stream, const Tip *event);

/* The calling thread's last error. */
cudaError_t family_read_error(Caller caller, bool clears);

/* Takes the finding, if any, which is reported unless the thread reads its error. */
void family_set_error(Caller caller, cudaError_t error, Finding *if_ignored);

#endif
