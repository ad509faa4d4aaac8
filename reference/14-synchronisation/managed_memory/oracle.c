static void normalise(const float *in, const int *lengths, float *out, float *peaks, int count)
{
    for (int track = 0; track < count; track++) {
        peaks[track] = 0;
        for (int i = 0; i < lengths[track]; i++)
            peaks[track] = fmaxf(peaks[track], fabsf(in[i]));
        for (int i = 0; i < lengths[track]; i++)
            *out++ = *in++ / peaks[track];
    }
}
