/* Which SM runs a block is the GPU's choice, so only the lanes have one right answer. */
static void expected_lanes(unsigned *lanes, int blocks, int width, int height)
{
    int threads = width * height;
    for (int block = 0; block < blocks; block++)
        for (int thread = 0; thread < threads; thread++)
            lanes[block * threads + thread] = (unsigned)thread % 32;
}
