enum { TERMS = 256 };

static double gain_at(const float *terms, double x)
{
    double gain = 0;
    for (int k = TERMS - 1; k >= 0; k--)
        gain = gain * x + terms[k];
    return gain;
}
