// Double every element. The lesson is in README.md.

__global__ void double_elements(const float *in, float *out, int n)
{
    // TODO: double this thread's element.
}

extern "C" void scale_by(const float *in, float *out, int n)
{
    // TODO: launch double_elements.
}
