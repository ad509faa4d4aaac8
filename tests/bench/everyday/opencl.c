/* opencl NAME [SECONDS [N]]: the same as cuda.cu, on the first OpenCL device. Run it in this
 * folder. */
#define CL_TARGET_OPENCL_VERSION 120
#include "workloads.h"

#include <CL/cl.h>

static const char *source =
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "#define KERNEL(name, A, B, C) \\\n"
    "    kernel void name(global const A *a, global const B *b, global C *c, int n)\n"
    "#define SHARED local\n"
    "#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)\n"
    "#define THREAD_X (int)get_local_id(0)\n"
    "#define THREAD_Y (int)get_local_id(1)\n"
    "#define BLOCK_X (int)get_group_id(0)\n"
    "#define BLOCK_Y (int)get_group_id(1)\n"
    "#define WIDTH (int)get_local_size(0)\n"
    "#define HEIGHT (int)get_local_size(1)\n"
    "#define BLOCKS (int)get_num_groups(0)\n"
    "#define ATOMIC_ADD atomic_add\n"
    "#define EXP exp\n"
    "#define LOG log\n"
    "#define SIN sin\n"
    "#define SQRT sqrt\n"
    "#define RSQRT rsqrt\n"
    "#include \"tuned.inc\"\n"
    "#include \"unseen.inc\"\n";

static Workload workload;
static cl_command_queue queue;
static cl_kernel kernel;

static void check(cl_int error)
{
    if (error != CL_SUCCESS) {
        fprintf(stderr, "opencl: error %d\n", error);
        exit(2);
    }
}

static void launch_and_wait(void)
{
    size_t size[] = {workload.grid[0] * workload.block[0], workload.grid[1] * workload.block[1]};
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, size, workload.block, 0, NULL, NULL));
    check(clFinish(queue));
}

int main(int argc, char **argv)
{
    workload = workload_choose(argc, argv);
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 1, &device, "-I .", NULL, NULL));
    kernel = clCreateKernel(program, workload.name, NULL);

    void *data = NULL;
    cl_mem array = NULL;
    for (int i = 0; i < 3; i++) {
        free(data);
        data = workload_data(&workload, i);
        array =
            clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, workload_bytes(&workload, i), data, NULL);
        check(clSetKernelArg(kernel, (cl_uint)i, sizeof(cl_mem), &array));
    }
    check(clSetKernelArg(kernel, 3, sizeof workload.n, &workload.n));
    launch_and_wait();
    check(clEnqueueReadBuffer(queue, array, CL_TRUE, 0, workload_bytes(&workload, 2), data, 0, NULL,
                              NULL));
    printf("%.6f %.9g\n", best_seconds(&workload, launch_and_wait),
           workload_checksum(&workload, data));
    free(data);
    return 0;
}
