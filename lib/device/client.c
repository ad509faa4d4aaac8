/* Nothing here blocks on a client without watching the child as well. */
#include "device/client.h"

#include "device/call.h"
#include "device/handles.h"
#include "device/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 50 };

uint8_t *shared_memory_new(size_t size, int *fd)
{
    *fd = memfd_create("warpschool", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (*fd < 0)
        return NULL;
    if (ftruncate(*fd, (off_t)size) == 0 &&
        fcntl(*fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0) {
        void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
        if (memory != MAP_FAILED)
            return memory;
    }
    close(*fd);
    *fd = -1;
    return NULL;
}

/* ---- Sockets ---- */

static bool is_connected(const Client *client)
{
    return !client->is_gone && device_is_running(client->device);
}

/* Returns how many bytes a send or a receive moved; if none, waits until there may be some. */
static size_t progress(Client *client, int socket, ssize_t moved, short events)
{
    if (moved > 0)
        return (size_t)moved;
    struct pollfd fds[2] = {{socket, events, 0}};
    if (moved == 0 || (errno != EAGAIN && errno != EINTR) ||
        (!child_poll(client->device, fds, 1, POLL_MILLISECONDS) &&
         child_has_exited(&client->device->child)))
        client_hang_up(client);
    return 0;
}

bool channel_receive(Channel *channel, void *data, size_t size)
{
    for (size_t done = 0; done < size && is_connected(channel->client);) {
        ssize_t got = recv(channel->socket, (char *)data + done, size - done, MSG_DONTWAIT);
        done += progress(channel->client, channel->socket, got, POLLIN);
    }
    return is_connected(channel->client);
}

static bool send_all(Client *client, int socket, const void *data, size_t size, int fd)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    for (size_t done = 0; done < size && is_connected(client);) {
        struct iovec part = {(char *)data + done, size - done};
        struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
        if (fd >= 0 && done == 0) {
            message.msg_control = control;
            message.msg_controllen = sizeof control;
            struct cmsghdr *header = CMSG_FIRSTHDR(&message);
            header->cmsg_len = CMSG_LEN(sizeof fd);
            header->cmsg_level = SOL_SOCKET;
            header->cmsg_type = SCM_RIGHTS;
            memcpy(CMSG_DATA(header), &fd, sizeof fd);
        }
        ssize_t sent = sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
        done += progress(client, socket, sent, POLLOUT);
    }
    return is_connected(client);
}

bool channel_notify(Channel *channel, const Notice *notice, const void *payload, int fd)
{
    return channel && send_all(channel->client, channel->socket, notice, sizeof *notice, fd) &&
           send_all(channel->client, channel->socket, payload, notice->payload_size, -1);
}

/* ---- Channels ---- */

static void channel_free(void *data)
{
    Channel *channel = data;
    g_clear_pointer(&channel->call, call_free);
    munmap(channel->window, WINDOW_SIZE);
    close(channel->socket);
    g_free(channel);
}

static bool open_channel(Client *client)
{
    int ends[2], window_fd;
    if (client->channels->len == MAX_CHANNELS ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    Channel *channel = g_new(Channel, 1);
    *channel = (Channel){client, ends[0], .window = shared_memory_new(WINDOW_SIZE, &window_fd)};
    g_ptr_array_add(client->channels, channel);
    bool is_open = channel->window && send_all(client, client->door, "", 1, window_fd) &&
                   send_all(client, client->door, "", 1, ends[1]);
    close(window_fd);
    close(ends[1]);
    return is_open;
}

/* The kernel adds who knocked, by the number that we know it by outside any sandbox. */
void client_answer_door(Client *client)
{
    struct ucred sender;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof sender)];
    char knock;
    struct iovec part = {&knock, 1};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (recvmsg(client->door, &message, MSG_DONTWAIT) <= 0) {
        client_hang_up(client);
        return;
    }
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header && header->cmsg_type == SCM_CREDENTIALS) {
        memcpy(&sender, CMSG_DATA(header), sizeof sender);
        client->pid = sender.pid;
    }
    if (knock != KNOCK || (!open_channel(client) && !client->is_gone))
        device_stop(client->device, DEVICE_GARBLED);
}

Channel *client_listener(const Client *client)
{
    if (client->current && client->current->is_listening)
        return client->current;
    for (guint i = 0; i < client->channels->len; i++) {
        Channel *channel = client->channels->pdata[i];
        if (channel->is_listening)
            return channel;
    }
    return NULL;
}

void client_order(const Client *client, Notice notice)
{
    if (client->channels->len > 1)
        channel_command(client_listener(client), notice, NULL);
    else
        channel_notify(client_listener(client), &notice, NULL, -1);
}

static guint count_threads(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    guint count = 0;
    while (folder && g_dir_read_name(folder))
        count++;
    return count;
}

bool client_is_blocked(const Client *client)
{
    guint blocked = 0;
    for (guint i = 0; i < client->channels->len; i++)
        blocked += ((const Channel *)client->channels->pdata[i])->is_listening;
    return client->is_gone || (blocked > 0 && blocked == count_threads(client->pid));
}

/* ---- Life ---- */

Client *client_new(Device *device, int door)
{
    setsockopt(door, SOL_SOCKET, SO_PASSCRED, &(int){true}, sizeof(int));
    Client *client = g_new0(Client, 1);
    client->device = device;
    client->door = door;
    client->permit = 1;
    client->channels = g_ptr_array_new_with_free_func(channel_free);
    client->handles = g_ptr_array_new_with_free_func(handle_free);
    client->contexts = g_ptr_array_new_with_free_func(gpu_context_free);
    scheduler_init(&client->scheduler);
    shared_memory_init(&client->shared);
    unwritten_init(&client->unwritten);
    client->set_shadows = g_ptr_array_new();
    client->reservations = g_ptr_array_new();
    for (uint32_t gpu = 0; gpu < MAX(device->options.gpu_count, 1); gpu++)
        g_ptr_array_add(client->contexts, gpu_context_new(client));
    g_ptr_array_add(device->clients, client);
    return client;
}

/* What it owns stays, since findings and the log point into that. */
void client_hang_up(Client *client)
{
    client->is_gone = true;
    scheduler_end_host_function(client);
}

void client_free(void *data)
{
    Client *client = data;
    g_ptr_array_unref(client->channels);
    scheduler_clear(&client->scheduler);
    g_ptr_array_unref(client->contexts);
    g_ptr_array_unref(client->handles);
    shared_memory_clear(&client->shared);
    unwritten_clear(&client->unwritten);
    g_ptr_array_unref(client->set_shadows);
    g_ptr_array_unref(client->reservations);
    vector_clear(&client->waited_for);
    vector_clear(&client->all_but_done);
    if (client->ring)
        munmap(client->ring, sizeof *client->ring);
    close(client->door);
    g_free(client);
}
