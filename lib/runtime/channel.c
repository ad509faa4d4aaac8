/* The stand-in's end of the sockets: sends a request with the caller's stack, then does as the
 * device says until the reply comes. */
#include "runtime/instruction.h"
#include "runtime/standin.h"

#pragma GCC visibility push(default)
#include "runtime/exchange.h"
#pragma GCC visibility pop

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    atomic_bool is_taken;
    int socket;
    uint8_t *window; /* NULL until it is open */
} Channel;

_Thread_local cudaError_t last_error;
_Thread_local int per_thread_depth;

static Channel channels[MAX_CHANNELS];
static _Thread_local Channel *own; /* during a call, and in a helper */
static _Thread_local volatile int busy;
static pthread_mutex_t tables = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t door = PTHREAD_MUTEX_INITIALIZER;
static size_t memory_size;
static int gpu_count;
static bool is_forked;
static int door_socket = DEVICE_FD;
static _Atomic enum { UNCONNECTED, CONNECTING, CONNECTED } connection;

static void connect_once(void);

static _Noreturn void die(const char *why)
{
    fprintf(stderr, "warpschool: %s: %s\n", why, strerror(errno));
    _exit(2);
}

void channel_enter(void)
{
    busy++;
}

void channel_leave(void)
{
    busy--;
}

void standin_lock(void)
{
    channel_enter();
    pthread_mutex_lock(&tables);
}

void standin_unlock(void)
{
    pthread_mutex_unlock(&tables);
    channel_leave();
}

bool channel_is_busy(void)
{
    return busy > 0;
}

static const Gpu *gpu = GPU_DEFAULT;

const Gpu *device_gpu(void)
{
    connect_once();
    return gpu;
}

int device_count(void)
{
    connect_once();
    return gpu_count;
}

size_t device_memory_size(void)
{
    connect_once();
    return memory_size;
}

/* In one call if it can be, so that the device wakes once. */
static void send_request(const ClientRequest *request, const void *payload)
{
    struct iovec parts[] = {{(void *)request, sizeof *request},
                            {(void *)payload, request->payload_size}};
    while (parts[0].iov_len + parts[1].iov_len > 0) {
        ssize_t sent =
            sendmsg(own->socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            die("the simulator has gone");
        for (struct iovec *part = parts; sent > 0; part++) {
            size_t taken = MIN((size_t)sent, part->iov_len);
            *part = (struct iovec){(char *)part->iov_base + taken, part->iov_len - taken};
            sent -= (ssize_t)taken;
        }
    }
}

/* Returns the descriptor that came along, or -1. */
static int receive_all(int socket, void *data, size_t size)
{
    int fd = -1;
    for (size_t done = 0; done < size;) {
        _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)];
        struct iovec part = {(char *)data + done, size - done};
        struct msghdr message = {.msg_iov = &part,
                                 .msg_iovlen = 1,
                                 .msg_control = control,
                                 .msg_controllen = sizeof control};
        ssize_t got = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
        if (got < 0 && errno == EINTR)
            continue;
        while (got <= 0 && guest_is_leaving_elsewhere())
            pause();
        if (got <= 0)
            _exit(2);
        if (CMSG_FIRSTHDR(&message))
            memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof fd);
        done += (size_t)got;
    }
    return fd;
}

static void *map_shared(int fd, uint64_t address, size_t size)
{
    int flags = MAP_SHARED | (address ? MAP_FIXED_NOREPLACE : 0);
    void *memory = mmap(POINTER(address), size, PROT_READ | PROT_WRITE, flags, fd, 0);
    if (memory == MAP_FAILED)
        die("cannot map memory shared with the simulator");
    close(fd);
    return memory;
}

static void open_channel(Channel *channel)
{
    char byte = KNOCK;
    pthread_mutex_lock(&door);
    if (send(door_socket, &byte, 1, MSG_NOSIGNAL) != 1)
        die("this program runs only under the simulator");
    channel->window = map_shared(receive_all(door_socket, &byte, 1), 0, WINDOW_SIZE);
    channel->socket = receive_all(door_socket, &byte, 1);
    pthread_mutex_unlock(&door);
}

static Channel *take_channel(void)
{
    Channel *channel = channels;
    while (atomic_exchange(&channel->is_taken, true))
        if (++channel == channels + MAX_CHANNELS)
            channel = channels, sched_yield();
    if (!channel->window)
        open_channel(channel);
    return channel;
}

/* ---- Notices ---- */

static void print(const Notice *notice)
{
    char text[4096];
    for (size_t left = notice->payload_size, size; left > 0; left -= size) {
        size = MIN(left, sizeof text);
        receive_all(own->socket, text, size);
        fwrite(text, 1, size, notice->values[0] ? stderr : stdout);
    }
    fflush(stdout);
}

static void *help(void *role)
{
    forward(CALL(REQUEST_HELP, .handle = WORD(role)));
    return NULL;
}

/* Signals that are sent to the process are for the program's own threads. */
static void start_helpers(void)
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    signals_let_through(&blocked);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    for (uintptr_t role = 0; role < HELPERS; role++)
        if ((errno = pthread_create(&(pthread_t){0}, NULL, help, POINTER(role))))
            die("cannot start a thread for host functions");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void move_rows(const Notice *notice)
{
    uint8_t *row = POINTER(notice->values[0]);
    size_t width = notice->values[1];
    for (size_t i = 0; i < notice->values[2]; i++, row += notice->values[3]) {
        if (notice->kind == NOTICE_READ)
            memcpy(own->window + i * width, row, width);
        else
            memcpy(row, own->window + i * width, width);
    }
}

/* The channel is at rest meanwhile, so an endless callback can be interrupted. */
static void call_back(const uint64_t *values)
{
    int was_busy = busy;
    busy = 0;
    if (values[3])
        ((cudaStreamCallback_t)values[0])(POINTER(values[2]), (cudaError_t)values[4],
                                          POINTER(values[1]));
    else
        ((cudaHostFn_t)values[0])(POINTER(values[1]));
    busy = was_busy;
}

static void obey(const Notice *notice, int fd)
{
    const uint64_t *values = notice->values;
    ClientRequest done = {.kind = REQUEST_DONE};
    switch ((NoticeKind)notice->kind) {
    case NOTICE_REPLY:
        break;
    case NOTICE_RING:
        posting_begin(map_shared(fd, 0, sizeof(Ring)));
        break;
    case NOTICE_MAP:
        map_shared(fd, values[0], values[1]);
        break;
    case NOTICE_UNMAP:
        watch_cut_wires(values[0], values[1]);
        munmap(POINTER(values[0]), values[1]);
        break;
    case NOTICE_PROTECT:
        watch_cut_wires(values[0], values[1]);
        if (mprotect(POINTER(values[0]), values[1], (int)values[2]) != 0)
            die("cannot guard memory shared with the simulator");
        break;
    case NOTICE_READ:
    case NOTICE_WRITE:
        move_rows(notice);
        break;
    case NOTICE_WAS_FREED:
        done.arguments.host_buffer = host_buffer_in_heap(values[0]);
        break;
    case NOTICE_PRINT:
        print(notice);
        break;
    case NOTICE_WATCH:
        watch_begin(values);
        break;
    case NOTICE_UNWATCH:
        watch_end_pending();
        break;
    case NOTICE_START_HELPERS:
        start_helpers();
        break;
    case NOTICE_CALLBACK:
        call_back(values);
        break;
    case NOTICE_STOP:
        fflush_unlocked(stdout);
        if (values[1] && guest_is_invited())
            signals_die_of((int)values[1]);
        _exit((int)values[0]);
    }
    if (notice->wants_done)
        send_request(&done, NULL);
}

/* ---- Calls ---- */

static void receive_answer(Forwarded *call, size_t size)
{
    size_t kept = size < call->answer_capacity ? size : call->answer_capacity;
    call->answer_size = size;
    receive_all(own->socket, call->answer, kept);
    for (char excess[256]; kept < size; kept += sizeof excess)
        receive_all(own->socket, excess, size - kept < sizeof excess ? size - kept : sizeof excess);
}

static uint64_t thread_number(void)
{
    static atomic_uint_fast64_t threads;
    static _Thread_local uint64_t number;
    if (!number)
        number = ++threads;
    return number;
}

/* The channel is the parent's. On a GPU too, CUDA does not survive a fork. */
static int forward_after_fork(const Forwarded *call)
{
    if (call->kind == REQUEST_SIGNAL) {
        signals_die_of((int)call->arguments.signal.number);
    } else if (guest_has_left()) {
        return last_error = cudaErrorCudartUnloading;
    } else if (!context_is_initialized()) {
        fprintf(stderr,
                "warpschool: error: unsupported: the simulator lacks %s in a forked process\n",
                call->name);
        _exit(3);
    }
    return last_error = cudaErrorInitializationError;
}

/* A fault, or a host function's call, goes on the channel that its thread has already. */
static int converse(const ClientRequest *request, Forwarded *call, uint64_t *time)
{
    Channel *outer = own;
    own = outer ? outer : take_channel();
    send_request(request, call->payload);
    Notice notice;
    do {
        int fd = receive_all(own->socket, &notice, sizeof notice);
        obey(&notice, fd);
    } while (notice.kind != NOTICE_REPLY);
    receive_answer(call, notice.payload_size);
    memcpy(call->results, notice.values, sizeof call->results);
    *time = notice.host_time;
    own->is_taken = outer;
    own = outer;
    return notice.error;
}

int forward(Forwarded *call)
{
    if (is_forked || guest_has_left())
        return forward_after_fork(call);
    connect_once();
    bool is_outermost = !channel_is_busy();
    if (call->payload_size > MAX_PAYLOAD)
        stop_unsupported("a module of more than 64 MiB");
    ClientRequest request = {.kind = call->kind,
                             .payload_size = (uint32_t)call->payload_size,
                             .thread = thread_number(),
                             .is_per_thread = per_thread_depth > 0,
                             .capture_mode = (uint16_t)capture_mode,
                             .arguments = call->arguments};
    int saved_errno = errno, error = cudaSuccess;
    channel_enter();
    if (call->kind == REQUEST_COPY) {
        request.arguments.transfer.to_buffer = host_buffer_at(call->arguments.transfer.to);
        request.arguments.transfer.from_buffer = host_buffer_at(call->arguments.transfer.from);
    }
    Refusal why;
    if (call->kind > REQUEST_REFUSE && !context_admits(call->name, &why))
        request = (ClientRequest){.kind = REQUEST_REFUSE, .arguments.refuse = {why}};
    request.gpu = (uint32_t)current_gpu();
    request.context = context_serial();
    memcpy(request.name, call->name, strnlen(call->name, sizeof request.name - 1));

    request.host_time = host_clock_enter();
    if (call->frames)
        memcpy(request.frames, call->frames, sizeof request.frames);
    else
        capture_frames(request.frames, 0);
    if (is_outermost && call->kind > REQUEST_EXCHANGE)
        add_python_frame(request.frames);
    uint64_t time = request.host_time + (uint64_t)gpu->speeds.launch_call_ns;
    bool must_wait = own || !posting_try(&request, call->payload);
    if (must_wait) {
        error = converse(&request, call, &time);
        posting_note_reply(&request, call->results);
    }
    host_clock_leave(time, must_wait);
    channel_leave();
    signals_deliver_postponed();
    errno = saved_errno;
    if (error && error != cudaErrorNotReady && !names_driver_call(call->name))
        last_error = (cudaError_t)error;
    if (call->kind > REQUEST_ERROR_READ)
        watch_resume();
    return error;
}

int forward_for(void *out, Forwarded *call)
{
    if (!out)
        return REFUSE_AS(call->name, REFUSE_NULL);
    int error = forward(call);
    if (!error || error == cudaErrorMemoryAllocation)
        memcpy(out, call->results, sizeof *call->results);
    return error;
}

void stop_unsupported(const char *name)
{
    forward(CALL_AS(name, REQUEST_UNSUPPORTED, NO_ARGUMENTS));
    _exit(3);
}

size_t warpschool_exchange(const void *message, size_t size, void *answer, size_t capacity)
{
    Forwarded call = {.name = __func__,
                      .kind = REQUEST_EXCHANGE,
                      .payload = message,
                      .payload_size = size,
                      .answer = answer,
                      .answer_capacity = capacity};
    forward(&call);
    return call.answer_size;
}

/* ---- Connecting ---- */

static void connect_once(void)
{
    if (connection == CONNECTED || is_forked)
        return;
    standin_lock();
    if (connection == UNCONNECTED) {
        connection = CONNECTING;
        if (guest_is_invited() && (door_socket = guest_connect()) < 0)
            die("cannot reach the `warpschool exec` that this process was started under");
        Forwarded *hello = CALL(REQUEST_HELLO, .handle = CAN_STEP && !signals_have_an_owner());
        forward(hello);
        memory_size = hello->results[0];
        gpu = &gpus[hello->results[1]];
        gpu_count = (int)hello->results[2];
        signals_install();
        python_find();
        modules_load_again();
        connection = CONNECTED;
    }
    standin_unlock();
}

/* A guest that has not used CUDA yet can have a device of its own. */
static void note_fork(void)
{
    is_forked = !guest_is_invited() || context_is_initialized();
    guest_forget();
    if (is_forked)
        return;
    for (Channel *channel = channels; channel < channels + MAX_CHANNELS && channel->window;
         channel++) {
        close(channel->socket);
        munmap(channel->window, WINDOW_SIZE);
        *channel = (Channel){0};
    }
    forget_places();
    connection = UNCONNECTED;
}

__attribute__((constructor)) static void begin(void)
{
    host_clock_start();
    find_program(NULL);
    pthread_atfork(NULL, NULL, note_fork);
    if (!guest_is_invited()) {
        fcntl(DEVICE_FD, F_SETFD, FD_CLOEXEC);
        connect_once();
    }
}
