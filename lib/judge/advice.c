#include "judge/advice.h"

#include "base/text.h"

static const struct {
    const char *pattern, *advice;
} known[] = {
    {"Unsupported gpu architecture|is not defined for option 'gpu-",
     "Leave out -arch: this nvcc lacks that target (see warpschool doctor)."},
    {"cudaThreadSynchronize\" is undefined", "cudaThreadSynchronize is now cudaDeviceSynchronize."},
    {"cudaThreadExit\" is undefined", "cudaThreadExit is now cudaDeviceReset."},
    {"(cutil\\w*|helper_\\w+|shrUtils|book)\\.h'?:? (No such file|file not found)",
     "That header came with old samples. Check each cudaError_t yourself."},
    {"\"__CUDA_ARCH__\" is undefined|__CUDA_ARCH__\\S* was not declared",
     "Only device code has __CUDA_ARCH__; use cudaGetDeviceProperties."},
    {"value of type \"void \\*\" cannot be (used to initialize|assigned to)",
     "CUDA is C++, so malloc needs a cast: (float *)malloc(size)."},
    {"extended character",
     "Retype it: pasted text often has dashes and spaces that only look plain."},
    {"\"__(shfl(_up|_down|_xor)?|ballot|any|all)\" is undefined|'(shfl|vote)' without '\\.sync'",
     "Use the _sync form with a mask: __shfl_down_sync(0xffffffff, v, 1)."},
    {"\"restrict\" is undefined|expected a \"\\)\"[^\\n]*\\n[^\\n]* restrict ",
     "CUDA spells C's restrict as __restrict__."},
    {"Parsing error near", "In asm text, check that each instruction ends in a semicolon."},
    {"__global__ function call must be configured",
     "Launch a kernel with its grid: kernel<<<blocks, threads>>>(...)."},
    {"texture is not a template", "Texture references are gone; use a cudaTextureObject_t."},
};

char *with_advice(const char *output)
{
    GString *text = g_string_new(output);
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_regex_match_simple(known[i].pattern, output, G_REGEX_RAW, 0))
            text_wrap(text, "   fix: ", 8, known[i].advice);
    return g_string_free(text, FALSE);
}
