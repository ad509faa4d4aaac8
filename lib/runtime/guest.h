/* A guest is a process that calls CUDA under `warpschool exec`. No device started it, so at its
 * first call it connects to the socket in exec's private folder, and that connection is its door
 * (protocol.h). It ends by sending its exit status, as an int, with warpschool_exchange. */
#ifndef WARPSCHOOL_RUNTIME_GUEST_H
#define WARPSCHOOL_RUNTIME_GUEST_H

#include <stdint.h>

#define GUEST_FOLDER_VARIABLE "WARPSCHOOL_EXEC"
#define GUEST_STANDIN_VARIABLE "WARPSCHOOL_STANDIN"       /* the stand-in's folder */
#define GUEST_CAPABILITY_VARIABLE "WARPSCHOOL_CAPABILITY" /* "90" */

/* A socket's path must be short, so it is reached through a descriptor of the folder. */
#define GUEST_SOCKET_PATH "/proc/self/fd/%d/socket"

/* What stands for a linked cubin: this with its NUL, then images, each after its size as a
 * uint64_t and ending in a NUL, and then a size of 0. */
#define BUNDLE_MAGIC "\177warpschool bundle"

#endif
