/* A system call on a guarded page fails where an instruction would fault and be let through. So
 * files are read into and written from pinned and managed memory by way of a plain buffer. */
#undef _FORTIFY_SOURCE

#include "runtime/standin.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

/* Declares next, the C library's function of this name. */
#define NEXT(name)                 \
    static __typeof__(name) *next; \
    if (!next)                     \
    *(void **)&next = dlsym(RTLD_NEXT, #name)

static void *buffer_for(const void *data, size_t size)
{
    watch_cut_wires(WORD(data), size);
    void *buffer = is_cuda_address(data) ? malloc(size) : NULL;
    return buffer ? buffer : (void *)data;
}

static void *copy_of(const void *data, size_t size)
{
    void *buffer = buffer_for(data, size);
    return buffer == data ? buffer : memcpy(buffer, data, size);
}

static void release(void *buffer, const void *data, size_t size_read)
{
    if (buffer != data) {
        memcpy((void *)data, buffer, size_read);
        free(buffer);
    }
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define READER(name, parameters, ...)                                \
    EXPORT ssize_t name parameters                                   \
    {                                                                \
        NEXT(name);                                                  \
        void *buffer = buffer_for(data, size);                       \
        ssize_t got = next(fd, buffer, __VA_ARGS__);                 \
        release(buffer, data, got > 0 ? MIN((size_t)got, size) : 0); \
        return got;                                                  \
    }

#define WRITER(name, parameters, ...)                    \
    EXPORT ssize_t name parameters                       \
    {                                                    \
        NEXT(name);                                      \
        void *buffer = copy_of(data, size);              \
        ssize_t written = next(fd, buffer, __VA_ARGS__); \
        release(buffer, data, 0);                        \
        return written;                                  \
    }

// clang-format off
READER(read, (int fd, void *data, size_t size), size)
READER(pread, (int fd, void *data, size_t size, off_t offset), size, offset)
READER(recv, (int fd, void *data, size_t size, int flags), size, flags)
WRITER(write, (int fd, const void *data, size_t size), size)
WRITER(pwrite, (int fd, const void *data, size_t size, off_t offset), size, offset)
WRITER(send, (int fd, const void *data, size_t size, int flags), size, flags)
// clang-format on

EXPORT size_t fread(void *data, size_t size, size_t count, FILE *file)
{
    NEXT(fread);
    void *buffer = buffer_for(data, size * count);
    size_t got = next(buffer, size, count, file);
    release(buffer, data, got * size);
    return got;
}

EXPORT size_t fwrite(const void *data, size_t size, size_t count, FILE *file)
{
    NEXT(fwrite);
    void *buffer = copy_of(data, size * count);
    size_t written = next(buffer, size, count, file);
    release(buffer, data, 0);
    return written;
}

/* std::ofstream writes this way. A short write is allowed, so one part at a time will do. */
EXPORT ssize_t writev(int fd, const struct iovec *parts, int count)
{
    NEXT(writev);
    int first = 0;
    while (first < count && parts[first].iov_len == 0)
        first++;
    for (int i = first; i < count; i++)
        watch_cut_wires(WORD(parts[i].iov_base), parts[i].iov_len);
    for (int i = first; i < count; i++)
        if (is_cuda_address(parts[i].iov_base))
            return write(fd, parts[first].iov_base, parts[first].iov_len);
    return next(fd, parts, count);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
