/* Where a Python program is in its own code. The interpreter is asked through its stable ABI, which
 * is looked up in the process, so the build needs no Python. */
#include "runtime/standin.h"

#include <dlfcn.h>
#include <string.h>

#define LOWEST_PLACE (UINT32_MAX / 2) /* their frames count down from the highest */

#define FUNCTIONS(X)                                             \
    X(int, Py_IsInitialized, (void))                             \
    X(void *, PyGILState_GetThisThreadState, (void))             \
    X(int, PyGILState_Ensure, (void))                            \
    X(void, PyGILState_Release, (int))                           \
    X(void, PyErr_Fetch, (void **, void **, void **))            \
    X(void, PyErr_Restore, (void *, void *, void *))             \
    X(void *, PyThreadState_GetFrame, (void *))                  \
    X(void *, PyFrame_GetBack, (void *))                         \
    X(void *, PyFrame_GetCode, (void *))                         \
    X(int, PyFrame_GetLineNumber, (void *))                      \
    X(void *, PyObject_GetAttrString, (void *, const char *))    \
    X(const char *, PyUnicode_AsUTF8AndSize, (void *, size_t *)) \
    X(void, Py_DecRef, (void *))

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define DECLARE(Result, name, parameters) static Result(*name) parameters;
FUNCTIONS(DECLARE)

static bool has_python;

void python_find(void)
{
    has_python = true;
#define FIND(Result, name, parameters) \
    has_python &= (*(void **)&(name) = dlsym(RTLD_DEFAULT, #name)) != NULL;
    FUNCTIONS(FIND)
}

static bool is_own_file(const char *path)
{
    return *path != '<' && !strstr(path, "-packages/") && !strstr(path, "/lib/python3") &&
           !strstr(path, "/lib64/python3") && !strstr(path, "/warpschool/hooks/") &&
           !strstr(path, ".pyx");
}

/* Returns the line, or 0 if the frame is a library's. */
static int read_frame(void *frame, char path[PATH_MAX])
{
    void *code = PyFrame_GetCode(frame), *name = PyObject_GetAttrString(code, "co_filename");
    size_t length = 0;
    const char *text = name ? PyUnicode_AsUTF8AndSize(name, &length) : NULL;
    bool is_own = text && length < PATH_MAX && is_own_file(text);
    if (is_own)
        memcpy(path, text, length + 1);
    Py_DecRef(name);
    Py_DecRef(code);
    return is_own ? PyFrame_GetLineNumber(frame) : 0;
}

static int python_line(char path[PATH_MAX])
{
    void *thread = has_python && Py_IsInitialized() ? PyGILState_GetThisThreadState() : NULL;
    if (!thread)
        return 0;
    int lock = PyGILState_Ensure(), line = 0;
    void *type, *value, *traceback; /* a destructor may run while an exception is on its way */
    PyErr_Fetch(&type, &value, &traceback);
    for (void *frame = PyThreadState_GetFrame(thread), *caller; frame; frame = caller) {
        line = read_frame(frame, path);
        caller = line > 0 ? NULL : PyFrame_GetBack(frame);
        Py_DecRef(frame);
    }
    PyErr_Restore(type, value, traceback);
    PyGILState_Release(lock);
    return line;
}

void add_python_frame(uint32_t frames[MAX_FRAMES])
{
    char path[PATH_MAX];
    int line = python_line(path), count = 0;
    if (line <= 0)
        return;
    for (int i = 0; i < MAX_FRAMES - 1 && frames[i]; i++)
        if (frames[i] >= LOWEST_PLACE) /* the executable is the interpreter */
            frames[count++] = frames[i];
    memset(frames + count, 0, (MAX_FRAMES - (size_t)count) * sizeof *frames);
    frames[count] = frame_for_place(path, (uint64_t)line, true);
}
