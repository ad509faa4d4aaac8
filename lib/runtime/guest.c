/* A guest's arrival and departure. See guest.h. */
#include "runtime/guest.h"
#include "runtime/standin.h"

#pragma GCC visibility push(default)
#include "runtime/exchange.h"
#pragma GCC visibility pop

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static char folder_path[PATH_MAX];
static int door = -1, exit_status;
static atomic_bool has_left, is_leaving;
static _Thread_local bool is_the_one_leaving;

/* Early, since a program may clear its environment. */
__attribute__((constructor(101))) static void read_invitation(void)
{
    const char *path = getenv(GUEST_FOLDER_VARIABLE);
    snprintf(folder_path, sizeof folder_path, "%s", path ? path : "");
}

bool guest_is_invited(void)
{
    return *folder_path;
}

bool guest_has_left(void)
{
    return has_left;
}

bool guest_is_leaving_elsewhere(void)
{
    return is_leaving && !is_the_one_leaving;
}

static void note_status(int status, void *unused UNUSED)
{
    exit_status = status;
}

int guest_connect(void)
{
    int folder = open(folder_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, GUEST_SOCKET_PATH, folder);
    door = folder < 0 ? -1 : socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    while (door >= 0 && connect(door, (struct sockaddr *)&address, sizeof address) != 0)
        if (errno != EINTR)
            return -1;
    close(folder);
    on_exit(note_status, NULL);
    return door;
}

void guest_forget(void)
{
    if (door >= 0)
        close(door);
    door = -1;
}

void warpschool_name_memory(uint64_t address, const char *name)
{
    Forwarded *call = CALL(REQUEST_NAME_MEMORY, .memory = {.address = address});
    call->payload = name;
    call->payload_size = strlen(name);
    forward(call);
}

/* The last findings come before the process is seen to end: the door closes after them. */
__attribute__((destructor)) static void leave(void)
{
    if (door < 0)
        return;
    fflush(stdout);
    is_leaving = is_the_one_leaving = true;
    warpschool_exchange(&exit_status, sizeof exit_status, NULL, 0);
    has_left = true;
    while (recv(door, &(char){0}, 1, 0) < 0 && errno == EINTR)
        continue;
}
