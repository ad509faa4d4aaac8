static void device_memory(const float *celsius, float *fahrenheit, int n)
{
    for (int i = 0; i < n; i++)
        fahrenheit[i] = (float)(1.8 * celsius[i] + 32);
}
