#include "basics.h"
#include "oracle.c"

/* Coloured ripples under a little noise: a picture in which a slip of an index shows. */
static void paint(unsigned char *rgb, int width, int height)
{
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int channel = 0; channel < 3; channel++) {
                double distance = hypot(x - width * channel / 2.0, y - height / 3.0);
                *rgb++ = (unsigned char)(115 + 115 * cos(distance / 3) + random_int(0, 25));
            }
}

static double gray_at(size_t pixel, const void *rgb)
{
    unsigned char gray;
    grayscale((const unsigned char *)rgb + 3 * pixel, &gray, 1, 1);
    return gray;
}

SUITE("width=40 height=20", "width=1 height=1", "width=3 height=70", "width=64 height=32",
      "width=1100 height=2", "width=130..160 height=90..120 budget",
      SAMPLED("width=3000 height=100000"), SAMPLED("width=100000 height=3000"))
{
    int width = case_size("width"), height = case_size("height");
    unsigned char *rgb = INPUT(unsigned char, "rgb", height, width, 3);
    unsigned char *gray = OUTPUT(unsigned char, "gray", height, width);
    if (case_is_sampled()) {
        expect_each(gray, gray_at, rgb);
    } else {
        paint(rgb, width, height);
        show_as_image(rgb);
        show_as_image(gray);
        grayscale(rgb, gray, width, height);
    }
    CALL(rgb, gray, width, height);

    if (case_has("budget"))
        spread_over_threads(width * height, "pixels", 32, "Give each pixel a thread of its own.");
}
