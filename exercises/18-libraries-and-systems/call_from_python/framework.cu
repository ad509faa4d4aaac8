// Given: how the tests call your function. Like PyTorch, they work in a stream of their own, which
// does not wait for the default one, and they queue work just before yours and just after it.

#include <stdint.h>

extern "C" int call_from_python(const float *in, int64_t rows, int64_t cols, int64_t row_stride,
                                int64_t col_stride, float factor, float *out, cudaStream_t stream);

// The view starts at element `first` of the `count` values. `storage` and `out` are the
// framework's.
extern "C" int call_as_a_framework(const float *values, float *storage, int count, int first,
                                   int rows, int cols, int row_stride, int col_stride, float factor,
                                   float *out, float *result)
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);

    cudaMemcpyAsync(storage, values, count * sizeof(float), cudaMemcpyDeviceToDevice, stream);
    int status =
        call_from_python(storage + first, rows, cols, row_stride, col_stride, factor, out, stream);
    cudaMemcpyAsync(result, out, sizeof(float) * rows * cols, cudaMemcpyDeviceToDevice, stream);

    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
    return status;
}
