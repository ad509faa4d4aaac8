// Loads a module and launches by name through P/Invoke: correct, or with the mistake that is named.
using System;
using System.Runtime.InteropServices;

static class Reverse
{
    const string Cuda = "libcuda.so";
    const int N = 128;

    [DllImport(Cuda)] static extern int cuInit(uint flags);
    [DllImport(Cuda)] static extern int cuDeviceGet(out int device, int ordinal);
    [DllImport(Cuda)] static extern int cuCtxCreate(out IntPtr context, uint flags, int device);
    [DllImport(Cuda)] static extern int cuModuleLoad(out IntPtr module, string path);
    [DllImport(Cuda)] static extern int cuModuleGetFunction(out IntPtr f, IntPtr module, string name);
    [DllImport(Cuda)] static extern int cuMemAlloc_v2(out long pointer, long size);
    [DllImport(Cuda)] static extern int cuMemcpyHtoD_v2(long to, float[] from, long size);
    [DllImport(Cuda)] static extern int cuMemcpyDtoH_v2([Out] float[] to, long from, long size);
    [DllImport(Cuda)] static extern int cuFuncSetBlockShape(IntPtr f, int x, int y, int z);
    [DllImport(Cuda)] static extern int cuParamSetv(IntPtr f, int offset, ref long value, uint size);
    [DllImport(Cuda)] static extern int cuParamSeti(IntPtr f, int offset, int value);
    [DllImport(Cuda)] static extern int cuParamSetSize(IntPtr f, uint size);
    [DllImport(Cuda)] static extern int cuLaunchGrid(IntPtr f, int width, int height);

    static void Check(int result)
    {
        if (result != 0)
            throw new InvalidOperationException("CUDA error " + result);
    }

    static void Main(string[] arguments)
    {
        string name = arguments[0];
        var a = new float[N];
        for (int i = 0; i < N; i++)
            a[i] = i;
        Check(cuInit(0));
        Check(cuDeviceGet(out int device, 0));
        Check(cuCtxCreate(out IntPtr context, 0, device));
        Check(cuModuleLoad(out IntPtr module, "reverse.cubin"));
        Check(cuModuleGetFunction(out IntPtr reverse, module, "reverse"));
        Check(cuMemAlloc_v2(out long values, 4 * N));
        Check(cuMemAlloc_v2(out long result, 4 * N));
        Check(cuMemcpyHtoD_v2(values, a, 4 * N));

        // The runtime learns of a null reference from a SIGSEGV.
        try {
            Console.WriteLine((name.Length > 99 ? name : null).Length);
        } catch (NullReferenceException) {
            Console.WriteLine("caught");
        }

        Check(cuFuncSetBlockShape(reverse, N, 1, 1));
        Check(cuParamSetv(reverse, 0, ref values, 8));
        Check(cuParamSetv(reverse, 8, ref result, 8));
        Check(cuParamSeti(reverse, 16, name == "stray" ? N - 1 : N));
        Check(cuParamSeti(reverse, 20, name == "race" ? 0 : 1));
        Check(cuParamSetSize(reverse, 24));
        Check(cuLaunchGrid(reverse, 1, 1));
        cuMemcpyDtoH_v2(a, result, 4 * N);
        Console.WriteLine("launched");
        if (a[0] == N - 1 && a[N - 1] == 0)
            Console.WriteLine("right");
    }
}
