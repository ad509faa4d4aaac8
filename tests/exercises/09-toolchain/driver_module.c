#include "basics.h"
#include "oracle.c"

#include <string.h>

enum { CUDA_ERROR_NOT_FOUND = 500 };

/* Gives a kernel a random name of the same length, so that only a look-up can find it. */
static void rename_kernel(char *image, const char *old_name, char *new_name)
{
    size_t length = strlen(old_name);
    memcpy(new_name, old_name, length + 1);
    for (char *letter = strchr(new_name, '_') + 1; *letter; letter++)
        *letter = (char)random_int('a', 'z');
    for (char *at = strstr(image, old_name); at; at = strstr(at + length, old_name))
        memcpy(at, new_name, length);
}

static void check_launched(const char *name)
{
    size_t count;
    const Operation *log = operations(&count);
    bool found = false;
    for (size_t i = 0; i < count; i++)
        found |= log[i].kind == OP_LAUNCH && strcmp(log[i].kernel, name) == 0;
    technique(found, "Find it with cuModuleGetFunction, and run it with cuLaunchKernel.",
              "the module's kernel %s was not launched", name);
}

static void check_cleared_up(void)
{
    const Operation *wait = wait_for_last_launch(), *unload = last_operation(OP_UNLOAD_MODULE);
    technique(wait && (!unload || wait < unload),
              "Call cuCtxSynchronize after the launch, and before cuModuleUnload.",
              "the host does not wait for the kernel, so it cannot know that all went well");
    technique(unload, "Call cuModuleUnload once the kernel has finished.",
              "the module is still loaded");
}

typedef struct {
    const int *in;
    bool square;
} Problem;

static double result_at(size_t i, const void *data)
{
    const Problem *p = data;
    int result;
    square_or_negate(&p->in[i], p->square, &result, 1);
    return result;
}

SUITE("n=100 square", "n=1 negate", "n=10 unknown_name", "n=1025 square", "n=3000..5000 negate",
      SAMPLED(LONGEST " negate"))
{
    int n = case_size("n");
    bool square = case_has("square"), known = !case_has("unknown_name");
    int *in = INPUT(int, "in", n);
    int *out = known ? OUTPUT(int, "out", n) : in_out(INPUT(int, "out", n));

    size_t size = strlen(module_ptx()) + 1;
    char image[size], name[32] = "no_such_kernel";
    memcpy(image, module_ptx(), size);
    Problem problem = {in, square};
    if (known) {
        rename_kernel(image, square ? "square_values" : "negate_values", name);
        if (case_is_sampled())
            expect_each(out, result_at, &problem);
        else
            square_or_negate(in, square, out, n);
    } else {
        allow_finding("api-misuse");
    }
    *RETURNS(int) = known ? 0 : CUDA_ERROR_NOT_FOUND;
    CALL(image, name, in, out, n);

    if (known) {
        check_launched(name);
        check_cleared_up();
    }
}
