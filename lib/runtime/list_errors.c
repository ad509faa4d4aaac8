/* Run during the build: prints the real runtime's names and texts of errors, as C. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    printf("#define ERROR_CODES %d\n", cudaErrorUnknown + 1);
    puts("static const struct { const char *name, *text; } runtime_errors[ERROR_CODES] = {");
    for (int code = 0; code <= cudaErrorUnknown; code++) {
        const char *name = cudaGetErrorName(code);
        if (strncmp(name, "cuda", 4) != 0)
            continue;
        printf("    [%d] = {\"%s\", \"", code, name);
        for (const char *c = cudaGetErrorString(code); *c; c++)
            printf(strchr("\"\\", *c) ? "\\%c" : "%c", *c);
        puts("\"},");
    }
    puts("};");
    return fflush(stdout) != 0;
}
