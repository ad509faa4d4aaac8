/* Where a program that takes long is. device_progress is here too. */
#ifndef WARPSCHOOL_DEVICE_PROGRESS_H
#define WARPSCHOOL_DEVICE_PROGRESS_H

#include "device/client.h"

/* Brings a thread of the client into a call, where it can be told to stop, and returns its line. */
SourceLine progress_stop_host(Client *client);

#endif
