// Texture objects over linear memory and a 2D array: clamp, wrap and filtering with exact weights.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                               \
    do {                                                                          \
        cudaError_t status = (call);                                              \
        if (status != cudaSuccess) {                                              \
            fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorName(status)); \
            exit(1);                                                              \
        }                                                                         \
    } while (0)

static int failures = 0;
static void expect(bool ok, const char *what)
{
    if (!ok) {
        printf("MISMATCH: %s\n", what);
        failures++;
    }
}

template <class T> static unsigned checksum(const std::vector<T> &v)
{
    const unsigned char *bytes = (const unsigned char *)v.data();
    unsigned hash = 2166136261u;
    for (size_t i = 0; i < v.size() * sizeof(T); i++)
        hash = (hash ^ bytes[i]) * 16777619u;
    return hash;
}

template <class T> struct DeviceArray {
    T *p;
    size_t n;
    explicit DeviceArray(size_t count) : n(count)
    {
        CHECK(cudaMalloc(&p, n * sizeof(T)));
    }
    explicit DeviceArray(const std::vector<T> &v) : DeviceArray(v.size())
    {
        CHECK(cudaMemcpy(p, v.data(), n * sizeof(T), cudaMemcpyHostToDevice));
    }
    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray()
    {
        CHECK(cudaFree(p));
    }
    std::vector<T> read() const
    {
        CHECK(cudaGetLastError());
        std::vector<T> v(n);
        CHECK(cudaMemcpy(v.data(), p, n * sizeof(T), cudaMemcpyDeviceToHost));
        return v;
    }
};

const int W = 16, H = 8, N = W * H;

__global__ void sample(cudaTextureObject_t flat, cudaTextureObject_t clamped,
                       cudaTextureObject_t wrapped, cudaTextureObject_t filtered, float *out)
{
    int x = threadIdx.x, y = threadIdx.y, i = y * W + x;
    out[i] = tex1Dfetch<float>(flat, N - 1 - i);
    out[N + i] = tex2D<float>(clamped, x - 1.5f, y + 1.5f);
    out[2 * N + i] = tex2D<float>(wrapped, (x + 5.5f) / W, (y + 3.5f) / H);
    out[3 * N + i] = tex2D<float>(filtered, x + 1.0f, y + 0.5f);
}

static cudaTextureObject_t makeTexture(const cudaResourceDesc &resource,
                                       cudaTextureAddressMode address, cudaTextureFilterMode filter)
{
    cudaTextureDesc description = {};
    description.addressMode[0] = description.addressMode[1] = address;
    description.filterMode = filter;
    description.readMode = cudaReadModeElementType;
    description.normalizedCoords = address == cudaAddressModeWrap;
    cudaTextureObject_t texture;
    CHECK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
    return texture;
}

int main()
{
    std::vector<float> image(N), want(4 * N);
    for (int i = 0; i < N; i++)
        image[i] = i * 11 % 64 + 1;
    DeviceArray<float> buffer(image), out(4 * N);
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaArray_t array;
    CHECK(cudaMallocArray(&array, &format, W, H));
    CHECK(cudaMemcpy2DToArray(array, 0, 0, image.data(), W * sizeof(float), W * sizeof(float), H,
                              cudaMemcpyHostToDevice));

    cudaResourceDesc linear = {}, planar = {};
    linear.resType = cudaResourceTypeLinear;
    linear.res.linear.devPtr = buffer.p;
    linear.res.linear.desc = format;
    linear.res.linear.sizeInBytes = N * sizeof(float);
    planar.resType = cudaResourceTypeArray;
    planar.res.array.array = array;
    cudaTextureObject_t textures[4] = {
        makeTexture(linear, cudaAddressModeClamp, cudaFilterModePoint),
        makeTexture(planar, cudaAddressModeClamp, cudaFilterModePoint),
        makeTexture(planar, cudaAddressModeWrap, cudaFilterModePoint),
        makeTexture(planar, cudaAddressModeClamp, cudaFilterModeLinear)};
    sample<<<1, dim3(W, H)>>>(textures[0], textures[1], textures[2], textures[3], out.p);
    auto got = out.read();
    for (int i = 0; i < N; i++) {
        int x = i % W, y = i / W;
        want[i] = image[N - 1 - i];
        want[N + i] = image[(y + 1 < H ? y + 1 : y) * W + (x < 2 ? 0 : x - 2)];
        want[2 * N + i] = image[(y + 3) % H * W + (x + 5) % W];
        want[3 * N + i] = (image[i] + image[x + 1 < W ? i + 1 : i]) / 2;
    }
    expect(got == want, "samples");
    for (int k = 0; k < 4; k++)
        printf("texture %d: %g %g %g\n", k, got[k * N], got[k * N + 37], got[k * N + N - 1]);
    printf("all %08x\n", checksum(got));
    for (cudaTextureObject_t texture : textures)
        CHECK(cudaDestroyTextureObject(texture));
    CHECK(cudaFreeArray(array));
    return failures != 0;
}
