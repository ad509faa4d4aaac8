static void grayscale(const unsigned char *rgb, unsigned char *gray, int width, int height)
{
    for (int pixel = 0; pixel < width * height; pixel++, rgb += 3)
        gray[pixel] = (unsigned char)((77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2] + 128) / 256);
}
