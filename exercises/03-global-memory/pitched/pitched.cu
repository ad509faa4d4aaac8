// Flip an image whose rows are padded. The lesson is in README.md.

__global__ void flip(const float *in, float *out, int width, int height, size_t in_pitch,
                     size_t out_pitch)
{
    // TODO: copy one pixel from row height - 1 - y of in to row y of out.
}

extern "C" void pitched(const float *in, float *out, int width, int height, size_t in_pitch,
                        size_t out_pitch)
{
    dim3 block(32, 8);
    dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
    flip<<<grid, block>>>(in, out, width, height, in_pitch, out_pitch);
}
