/* Several GPUs. One Sim has all their memory, and an allocation is barred to the kernels of those
 * that have not been let in. Copies go anywhere. */
#ifndef WARPSCHOOL_DEVICE_PEERS_H
#define WARPSCHOOL_DEVICE_PEERS_H

#include "device/allocation.h"

GpuContext *gpu_context_at(const Client *client, uint64_t ordinal);
size_t gpu_bytes_free(const GpuContext *context);

/* Puts device memory on a GPU. */
void peers_place(const GpuContext *context, SimObject *object);
void peers_reset(GpuContext *context);

/* Adds the work of every GPU that may be using the allocation. */
void peers_add_users(const Allocation *allocation, VectorClock *work);

/* Around a task that is queued: a synchronous transfer takes turns with the GPUs that it touches.
 */
void peers_before_transfer(Stream *stream, const Task *task);
void peers_after_transfer(const Stream *stream, const Task *task);

/* Warns if the GPUs that cudaMemcpyPeer names are not those of its pointers. */
void peers_check_copy(const Call *call, const Task *task);

/* Fails the call, since a stream or an event is not of the same GPU as `other`. */
cudaError_t refuse_other_gpu(const Call *call, const Handle *handle, const char *noun,
                             const GpuContext *wanted, const char *other, const char *fix);

#endif
