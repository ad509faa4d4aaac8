/* The process that the device starts. */
#ifndef WARPSCHOOL_DEVICE_CHILD_H
#define WARPSCHOOL_DEVICE_CHILD_H

#include "device/device.h"

#include <poll.h>

typedef struct {
    GPid pid;
    int output; /* -1 unless it is captured, and still open */
    /* How long it has slept without waking, while the device had nothing to do either. */
    int slept_milliseconds;
    uint64_t wakings;

    /* A guest is another's child: its door tells of its end. */
    bool is_guest, has_left;
    int door, exit_status;
} Child;

/* poll, which also watches the child's output and its end, the backstop and the owner's wish to
 * cancel. Returns whether one of these descriptors is ready. fds has room for one more. */
bool child_poll(Device *device, struct pollfd *fds, size_t count, int milliseconds);

bool guest_has_died(const Child *child); /* false of any other child */
bool child_has_exited(const Child *child);
void child_note_exit(Device *device); /* stops the device accordingly */
void child_end(Device *device, bool let_it_flush);

#endif
