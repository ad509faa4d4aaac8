// The host does the arithmetic.
// expect: host-computed

extern "C" void device_memory(const float *celsius, float *fahrenheit, int n)
{
    for (int i = 0; i < n; i++)
        fahrenheit[i] = 1.8f * celsius[i] + 32.0f;
}
