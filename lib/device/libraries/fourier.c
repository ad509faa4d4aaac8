#include "device/libraries/fourier.h"

#include "device/libraries/kiss.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

static KissTransform *transform;

bool fourier_load(const Device *device)
{
    if (!transform && device->options.standin_dir) {
        g_autofree char *path = g_build_filename(device->options.standin_dir, "kiss.so", NULL);
        void *module = dlopen(path, RTLD_LAZY);
        *(void **)&transform = module ? dlsym(module, KISS_TRANSFORM) : NULL;
    }
    return transform;
}

/* Along all but the innermost dimension, in which the array has this width. */
static void transform_outer(const FourierJob *fourier, double *numbers, size_t width)
{
    size_t height = (size_t)fourier->lengths[1], depth = (size_t)fourier->lengths[2];
    transform(numbers, depth, height, width, fourier->is_inverse);
    transform(numbers, 1, depth, height * width, fourier->is_inverse);
}

/* The spectrum of a real row is symmetric, so only its first half is kept. */
static void real_to_half(const double *real, double *half, size_t length, double *row)
{
    for (size_t i = 0; i < length; i++) {
        row[2 * i] = real[i];
        row[2 * i + 1] = 0;
    }
    transform(row, 1, length, 1, false);
    memcpy(half, row, 2 * (length / 2 + 1) * sizeof *row);
}

static void half_to_real(const double *half, double *real, size_t length, double *row)
{
    for (size_t i = 0; i < length; i++) {
        size_t mirror = (length - i) % length, kept = MIN(i, mirror);
        row[2 * i] = half[2 * kept];
        row[2 * i + 1] = i == mirror ? 0 : i < mirror ? half[2 * kept + 1] : -half[2 * kept + 1];
    }
    transform(row, 1, length, 1, true);
    for (size_t i = 0; i < length; i++)
        real[i] = row[2 * i];
}

static void compute(const Job *job, double *const *numbers)
{
    const FourierJob *fourier = (const FourierJob *)job;
    double *in = numbers[0], *out = numbers[1];
    size_t length = (size_t)fourier->lengths[0], half = length / 2 + 1;
    size_t rows = (size_t)(fourier->lengths[1] * fourier->lengths[2]);
    g_autofree double *row = g_new(double, 2 * length);
    if (!type_is_complex(job->operands[0].type)) {
        for (size_t i = 0; i < rows; i++)
            real_to_half(in + i * length, out + 2 * i * half, length, row);
        transform_outer(fourier, out, half);
    } else if (!type_is_complex(job->operands[1].type)) {
        transform_outer(fourier, in, half);
        for (size_t i = 0; i < rows; i++)
            half_to_real(in + 2 * i * half, out + i * length, length, row);
    } else {
        memcpy(out, in, 2 * rows * length * sizeof *in);
        transform(out, rows, length, 1, fourier->is_inverse);
        transform_outer(fourier, out, length);
    }
}

/* KISS FFT's work for each element is in proportion to this. */
static double sum_of_prime_factors(int64_t number)
{
    double sum = 0;
    for (int64_t factor = 2; factor * factor <= number; factor++)
        for (; number % factor == 0; number /= factor)
            sum += (double)factor;
    return sum + (double)number;
}

void fourier_prepare(FourierJob *fourier)
{
    enum { FLOPS_PER_LEVEL = 5, EFFORT_PER_FACTOR = 32 };
    Job *job = &fourier->job;
    double count = 1, factors = 0;
    for (int i = 0; i < MAX_RANK; i++) {
        count *= (double)fourier->lengths[i];
        factors += sum_of_prime_factors(fourier->lengths[i]);
    }
    job->compute = compute;
    job->flops = FLOPS_PER_LEVEL * count * log2(count);
    job->multiplies = type_of_parts(job->operands[0].type);
    job->effort = EFFORT_PER_FACTOR * count * factors;
}
