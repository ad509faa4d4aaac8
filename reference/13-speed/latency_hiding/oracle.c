static float rectified(float value)
{
    return value > 0 ? value : 0;
}
