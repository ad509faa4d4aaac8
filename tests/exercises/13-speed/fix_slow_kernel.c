#include "judge/suite.h"
#include "oracle.c"

typedef struct {
    const int *pixels;
    size_t rows, cols;
} Image;

static double turned_at(size_t i, const void *data)
{
    const Image *image = data;
    return turned_pixel(image->pixels, image->rows, image->cols, i);
}

SUITE("rows=40 cols=70", "rows=1 cols=1", "rows=65 cols=3", "rows=32 cols=32 flat",
      "rows=70..100 cols=33..60", LARGE("rows=4096 cols=150..200"),
      LARGE("rows=150..200 cols=4096"), SAMPLED("rows=4096 cols=4096 timed"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    int *image = INPUT(int, "image", rows, cols), *turned = OUTPUT(int, "turned", cols, rows);
    int *counts = OUTPUT(int, "counts", BANDS);

    int brightest = BANDS * BAND_WIDTH - 1;
    fill_random(image, case_has("flat") ? brightest : 0, brightest);
    Image problem = {image, rows, cols};
    expect_each(turned, turned_at, &problem);
    count_bands(image, counts, (size_t)rows * cols);
    CALL(image, turned, counts, rows, cols);

    if (case_has("timed"))
        time_at_most(170, "Mend the costliest line, and then look again.");
}
