// Use constant memory only where it broadcasts. The lesson is in README.md.

#define TERMS 8
#define SENSORS 256

// TODO: declare the two tables, each in the memory that suits the way it is read.

__global__ void calibrate(const unsigned char *sensor, const float *x, float *y, int n)
{
    // TODO: put one reading through the curve, and scale it by its sensor's gain.
}

// curve and gains point to host memory.
extern "C" void constant_broadcast(const float *curve, const float *gains,
                                   const unsigned char *sensor, const float *x, float *y, int n)
{
    // TODO: fill the tables.
    calibrate<<<(n + 255) / 256, 256>>>(sensor, x, y, n);
}
