static void mix_tracks(const float *volumes, const float *tracks, float *mix, int count, int n)
{
    double total = 0;
    for (int k = 0; k < count; k++)
        total += volumes[k];

    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int k = 0; k < count; k++)
            sum += volumes[k] / total * tracks[k * n + i];
        mix[i] = (float)sum;
    }
}
