/* A libFuzzer target: see readers.sh. */
#include "readers.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    read_as_fatbin(bytes, size);
    return 0;
}
