// cuFFT's layouts, and cuRAND's sequences.
// with: -lcufft -lcurand
#include "arrays.h"

#include <cufftXt.h>
#include <curand.h>

typedef cufftComplex *Complex;
typedef cufftDoubleComplex *DoubleComplex;

static void transforms()
{
    cufftHandle plan;
    float *a = numbers<float>(1), *b = numbers<float>(2);
    CHECK(cufftPlan1d(&plan, 14, CUFFT_C2C, 3));
    CHECK(cufftExecC2C(plan, (Complex)a, (Complex)b, CUFFT_FORWARD));
    show("forward", b);
    CHECK(cufftExecC2C(plan, (Complex)b, (Complex)b, CUFFT_INVERSE) || cufftDestroy(plan));
    show("and back", b);
    CHECK(cufftPlan2d(&plan, 6, 9, CUFFT_R2C) || cufftExecR2C(plan, a, (Complex)b));
    show("real, odd", b);
    CHECK(cufftPlan2d(&plan, 6, 9, CUFFT_C2R) || cufftExecC2R(plan, (Complex)b, a));
    show("and back", a);
    a = numbers<float>(3);
    CHECK(cufftPlan1d(&plan, 16, CUFFT_R2C, 3) || cufftExecR2C(plan, a, (Complex)a));
    show("a batch in place", a);

    double *x = numbers<double>(1), *y = numbers<double>(2);
    CHECK(cufftPlan3d(&plan, 3, 5, 4, CUFFT_D2Z) || cufftExecD2Z(plan, x, (DoubleComplex)x));
    show("3d in place", x);
    CHECK(cufftPlan3d(&plan, 3, 5, 4, CUFFT_Z2D) || cufftExecZ2D(plan, (DoubleComplex)x, y));
    show("and back", y);
    int n[] = {3, 4}, in[] = {3, 6}, out[] = {4, 5};
    x = numbers<double>(5);
    CHECK(cufftPlanMany(&plan, 2, n, in, 2, 1, out, 1, 30, CUFFT_Z2Z, 2));
    CHECK(cufftExecZ2Z(plan, (DoubleComplex)x, (DoubleComplex)y, CUFFT_INVERSE));
    show("embedded", y);

    size_t work;
    long long length = 11;
    cudaStream_t stream;
    b = numbers<float>(4);
    CHECK(cudaStreamCreate(&stream) || cufftCreate(&plan) || cufftSetStream(plan, stream));
    CHECK(cufftXtMakePlanMany(plan, 1, &length, NULL, 1, 1, CUDA_R_32F, NULL, 1, 1, CUDA_C_32F, 4,
                              &work, CUDA_C_32F));
    CHECK(cufftXtExec(plan, numbers<float>(6), b, CUFFT_FORWARD));
    show("by types", b);
}

static void sequences(curandRngType_t type)
{
    curandGenerator_t generator, on_host;
    float *x = numbers<float>(1), host[4];
    double *y = numbers<double>(1);
    printf("generator %d\n", type);
    CHECK(curandCreateGenerator(&generator, type) || curandCreateGeneratorHost(&on_host, type));
    if (type < CURAND_RNG_QUASI_DEFAULT)
        CHECK(curandSetPseudoRandomGeneratorSeed(generator, 1234));
    else
        CHECK(curandSetQuasiRandomGeneratorDimensions(generator, 2));
    CHECK(curandGenerateUniform(generator, x, 500));
    show("uniform", x);
    CHECK(curandGenerateNormal(generator, x, 300, 2, 3));
    show("normal", x);
    CHECK(curandGenerateUniformDouble(generator, y, 400));
    show("uniform double", y);
    CHECK(curandGenerateLogNormalDouble(generator, y, 200, 0.5, 0.25));
    show("log-normal double", y);
    unsigned bits[2];
    CHECK(curandGenerate(generator, (unsigned *)x, 2));
    CHECK(cudaMemcpy(bits, x, sizeof bits, cudaMemcpyDeviceToHost));
    CHECK(curandGenerateUniform(on_host, host, 4));
    printf("bits %x %x, on the host %.4f\n", bits[0], bits[1], host[3]);
    CHECK(curandDestroyGenerator(generator) || curandDestroyGenerator(on_host));
}

static void replays()
{
    curandGenerator_t generator;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    float *x = numbers<float>(1);
    unsigned *counts = (unsigned *)numbers<int>(1);
    CHECK(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    CHECK(curandSetGeneratorOffset(generator, 77) || curandGenerateUniform(generator, x, 100));
    show("from an offset", x);
    CHECK(curandGeneratePoisson(generator, counts, COUNT, 4.5));
    show("Poisson", counts);
    CHECK(cudaStreamCreate(&stream) || curandSetStream(generator, stream));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(curandGenerateUniform(generator, x, COUNT));
    CHECK(cudaStreamEndCapture(stream, &graph) || cudaGraphInstantiate(&executable, graph, 0));
    float first[2];
    for (float &number : first) {
        CHECK(cudaGraphLaunch(executable, stream));
        CHECK(cudaMemcpy(&number, x, sizeof number, cudaMemcpyDeviceToHost));
    }
    printf("a graph's launches %s\n", first[0] == first[1] ? "repeat" : "differ");
    curandDirectionVectors32_t *vectors;
    CHECK(curandGetDirectionVectors32(&vectors, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
    printf("direction %x\n", vectors[19999][31]);
}

int main()
{
    transforms();
    sequences(CURAND_RNG_PSEUDO_DEFAULT);
    sequences(CURAND_RNG_PSEUDO_PHILOX4_32_10);
    sequences(CURAND_RNG_PSEUDO_MTGP32);
    sequences(CURAND_RNG_QUASI_SOBOL32);
    replays();
}
