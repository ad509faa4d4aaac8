/* Calls of NVIDIA's libraries. For each library in the toolkit, libraries.sh makes one with the
 * same name and symbols, whose functions all hand their name and arguments to the device, unread.
 * Only the device knows what they mean (device/libraries), so nothing here needs the libraries'
 * headers. */
#ifndef WARPSCHOOL_RUNTIME_LIBRARIES_H
#define WARPSCHOOL_RUNTIME_LIBRARIES_H

#include <stdarg.h>
#include <stdint.h>

enum { LIBRARY_WORDS = 24, LIBRARY_REALS = 2 };

/* The payload of REQUEST_LIBRARY. Linux's 64-bit calling conventions give each integer or pointer a
 * word, and keep floating-point arguments apart. What a call does not pass is garbage, as is the
 * upper half of an int or a float. */
typedef struct {
    char name[64];
    uint64_t words[LIBRARY_WORDS];
    double reals[LIBRARY_REALS];
    uint64_t room; /* the address of what LIBRARY_ROOM asked for, or 0 */
} LibraryRequest;

/* Its results. */
enum {
    LIBRARY_RESULT,  /* what the function returns if the request succeeds */
    LIBRARY_FAILURE, /* and if it fails */
    LIBRARY_ROOM,    /* if not 0: ask again, with this many bytes that the program may keep */
};

uint64_t warpschool_library_call(const char *name, const double reals[LIBRARY_REALS],
                                 uint64_t first, va_list others);
_Noreturn void warpschool_library_lacks(const char *name);

#define FORWARDED_FUNCTION(name)                                                           \
    uint64_t name(double x, double y, uint64_t first, ...)                                 \
    {                                                                                      \
        va_list others;                                                                    \
        va_start(others, first);                                                           \
        uint64_t result = warpschool_library_call(#name, (double[]){x, y}, first, others); \
        va_end(others);                                                                    \
        return result;                                                                     \
    }

#define LACKING_FUNCTION(name)           \
    void name(void)                      \
    {                                    \
        warpschool_library_lacks(#name); \
    }

#endif
