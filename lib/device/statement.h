/* What the text of a host statement tells: the variable that it makes, and whether it looks at its
 * call's result. Where the text is not plain enough to be sure, it tells nothing. */
#ifndef WARPSCHOOL_DEVICE_STATEMENT_H
#define WARPSCHOOL_DEVICE_STATEMENT_H

#include "device/device.h"

/* "'d_a' (the allocation of x.cu:12)", or less. It lives as long as the device. */
const char *statement_name(Device *device, SourceLine line, const char *noun);
/* "thrust::sort", or NULL. It lives as long as the device. */
const char *statement_library_call(Device *device, SourceLine line);
bool statement_calls_cuda(const Device *device, SourceLine line);
bool statement_ignores_result(const Device *device, SourceLine line);

#endif
