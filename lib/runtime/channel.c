/* The stand-in's end of the socket: sends a request with the caller's stack, then does as the
 * device says until the reply comes. */
#include "runtime/standin.h"

#pragma GCC visibility push(default)
#include "runtime/exchange.h"
#pragma GCC visibility pop

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

_Thread_local cudaError_t last_error;

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static _Thread_local volatile int busy;
static uintptr_t load_bias, program_begin = UINTPTR_MAX, program_end;
static uint8_t *window;
static size_t memory_size;
static bool is_forked;

static _Noreturn void die(const char *why)
{
    fprintf(stderr, "warpschool: %s: %s\n", why, strerror(errno));
    _exit(2);
}

void channel_lock(void)
{
    busy++;
    pthread_mutex_lock(&mutex);
}

void channel_unlock(void)
{
    pthread_mutex_unlock(&mutex);
    busy--;
}

bool channel_is_busy(void)
{
    return busy > 0;
}

static const Gpu *gpu = GPU_DEFAULT;

const Gpu *device_gpu(void)
{
    return gpu;
}

size_t device_memory_size(void)
{
    return memory_size;
}

/* A return address is one past its call, and may belong to the next line. */
void capture_frames(uint32_t frames[MAX_FRAMES], uintptr_t interrupted_at)
{
    void *stack[MAX_FRAMES + 16];
    int depth = backtrace(stack, MAX_FRAMES + 16), count = 0;
    memset(frames, 0, MAX_FRAMES * sizeof *frames);
    for (int i = 0; i < depth && count < MAX_FRAMES; i++) {
        uintptr_t address = (uintptr_t)stack[i];
        if (address >= program_begin && address < program_end)
            frames[count++] = (uint32_t)(address - load_bias - (address != interrupted_at));
    }
}

/* In one call if it can be, so that the device wakes once. */
static void send_request(const Request *request, const void *payload)
{
    struct iovec parts[] = {{(void *)request, sizeof *request},
                            {(void *)payload, request->payload_size}};
    while (parts[0].iov_len + parts[1].iov_len > 0) {
        ssize_t sent =
            sendmsg(DEVICE_FD, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            die("this program runs only under the simulator");
        for (struct iovec *part = parts; sent > 0; part++) {
            size_t taken = MIN((size_t)sent, part->iov_len);
            *part = (struct iovec){(char *)part->iov_base + taken, part->iov_len - taken};
            sent -= (ssize_t)taken;
        }
    }
}

/* Returns the descriptor that came along, or -1. */
static int receive_all(void *data, size_t size)
{
    int fd = -1;
    for (size_t done = 0; done < size;) {
        _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)];
        struct iovec part = {(char *)data + done, size - done};
        struct msghdr message = {.msg_iov = &part,
                                 .msg_iovlen = 1,
                                 .msg_control = control,
                                 .msg_controllen = sizeof control};
        ssize_t got = recvmsg(DEVICE_FD, &message, MSG_CMSG_CLOEXEC);
        if (got < 0 && errno == EINTR)
            continue;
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

static void move_rows(const Notice *notice)
{
    uint8_t *row = POINTER(notice->values[0]);
    size_t width = notice->values[1];
    for (size_t i = 0; i < notice->values[2]; i++, row += notice->values[3]) {
        if (notice->kind == NOTICE_READ)
            memcpy(window + i * width, row, width);
        else
            memcpy(row, window + i * width, width);
    }
}

/* The channel is at rest meanwhile, so an endless callback can be interrupted. */
static void call_back(const uint64_t *values)
{
    int was_busy = busy;
    busy = 0;
    if (values[3])
        ((cudaStreamCallback_t)values[0])(POINTER(values[2]), cudaSuccess, POINTER(values[1]));
    else
        ((cudaHostFn_t)values[0])(POINTER(values[1]));
    busy = was_busy;
}

static void obey(const Notice *notice, int fd)
{
    const uint64_t *values = notice->values;
    switch ((NoticeKind)notice->kind) {
    case NOTICE_REPLY:
        return;
    case NOTICE_WINDOW:
        window = map_shared(fd, 0, WINDOW_SIZE);
        return;
    case NOTICE_MAP:
        map_shared(fd, values[0], values[1]);
        return;
    case NOTICE_UNMAP:
        munmap(POINTER(values[0]), values[1]);
        return;
    case NOTICE_PROTECT:
        if (mprotect(POINTER(values[0]), values[1], (int)values[2]) != 0)
            die("cannot guard memory shared with the simulator");
        return;
    case NOTICE_STOP:
        fflush_unlocked(stdout);
        _exit(1);
    case NOTICE_READ:
    case NOTICE_WRITE:
        move_rows(notice);
        break;
    case NOTICE_PRINT:
        fwrite(window, 1, values[0], values[1] ? stderr : stdout);
        fflush(stdout);
        break;
    case NOTICE_CALLBACK:
        call_back(values);
        break;
    }
    send_request(&(Request){.operation = OP_DONE}, NULL);
}

static void receive_answer(Call *call, size_t size)
{
    size_t kept = size < call->answer_capacity ? size : call->answer_capacity;
    call->answer_size = size;
    receive_all(call->answer, kept);
    for (char excess[256]; kept < size; kept += sizeof excess)
        receive_all(excess, size - kept < sizeof excess ? size - kept : sizeof excess);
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
static int forward_after_fork(const Call *call)
{
    if (call->operation == OP_SIGNAL) {
        signal((int)call->arguments.signal.number, SIG_DFL);
    } else if (!context_is_initialized()) {
        fprintf(stderr,
                "warpschool: error: unsupported: the simulator lacks %s in a forked process\n",
                call->name);
        _exit(3);
    }
    return last_error = cudaErrorInitializationError;
}

int forward(Call *call)
{
    if (is_forked)
        return forward_after_fork(call);
    if (call->payload_size > MAX_PAYLOAD)
        stop_unsupported("a module of more than 64 MiB");
    Request request = {.operation = call->operation,
                       .payload_size = (uint32_t)call->payload_size,
                       .thread = thread_number(),
                       .arguments = call->arguments};
    if (call->operation == OP_COPY) {
        request.arguments.transfer.to_room = host_room(call->arguments.transfer.to);
        request.arguments.transfer.from_room = host_room(call->arguments.transfer.from);
    }
    Refusal why;
    if (call->operation > OP_REFUSE && !context_admits(call->name, &why))
        request = (Request){.operation = OP_REFUSE, .arguments.refuse = {why}};
    memcpy(request.name, call->name, strnlen(call->name, sizeof request.name - 1));

    int saved_errno = errno;
    channel_lock();
    if (call->frames)
        memcpy(request.frames, call->frames, sizeof request.frames);
    else
        capture_frames(request.frames, 0);
    send_request(&request, call->payload);
    Notice notice;
    do {
        int fd = receive_all(&notice, sizeof notice);
        obey(&notice, fd);
    } while (notice.kind != NOTICE_REPLY);
    receive_answer(call, notice.payload_size);
    channel_unlock();
    signals_deliver_postponed();
    errno = saved_errno;

    memcpy(call->results, notice.values, sizeof call->results);
    bool is_driver_call = strncmp(call->name, "cu", 2) == 0 && call->name[2] != 'd';
    if (notice.error && !is_driver_call)
        last_error = (cudaError_t)notice.error;
    return notice.error;
}

int forward_for(void *out, Call *call)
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
    forward(CALL_AS(name, OP_UNSUPPORTED, NO_ARGUMENTS));
    _exit(3);
}

size_t warpschool_exchange(const void *message, size_t size, void *answer, size_t capacity)
{
    Call call = {.name = __func__,
                 .operation = OP_EXCHANGE,
                 .payload = message,
                 .payload_size = size,
                 .answer = answer,
                 .answer_capacity = capacity};
    forward(&call);
    return call.answer_size;
}

/* With no address, takes the executable, which the loader lists first. */
static int adopt_if_it_holds(struct dl_phdr_info *info, size_t size UNUSED, void *address)
{
    uintptr_t begin = UINTPTR_MAX, end = 0;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD) {
            begin = end ? begin : info->dlpi_addr + segment->p_vaddr;
            end = info->dlpi_addr + segment->p_vaddr + segment->p_memsz;
        }
    }
    if (address && (WORD(address) < begin || WORD(address) >= end))
        return false;
    load_bias = info->dlpi_addr;
    program_begin = begin;
    program_end = end;
    return true;
}

void find_program(const void *address_in_it)
{
    dl_iterate_phdr(adopt_if_it_holds, (void *)address_in_it);
}

static void note_fork(void)
{
    is_forked = true;
}

__attribute__((constructor)) static void connect_to_device(void)
{
    fcntl(DEVICE_FD, F_SETFD, FD_CLOEXEC);
    find_program(NULL);
    Call *hello = CALL(OP_HELLO, NO_ARGUMENTS);
    forward(hello);
    memory_size = hello->results[0];
    gpu = &gpus[hello->results[1]];
    signals_install();
    pthread_atfork(NULL, NULL, note_fork);
}
