typedef struct {
    const float *cells;
    int depth, height, width;
} Volume;

static double cell(const Volume *v, int z, int y, int x)
{
    bool is_inside = z >= 0 && z < v->depth && y >= 0 && y < v->height && x >= 0 && x < v->width;
    return is_inside ? v->cells[((size_t)z * v->height + y) * v->width + x] : 0;
}

static double next_value(size_t index, const void *volume)
{
    const Volume *v = volume;
    int x = (int)(index % v->width), y = (int)(index / v->width % v->height);
    int z = (int)(index / v->width / v->height);
    return 0.25 * cell(v, z, y, x) +
           0.125 * (cell(v, z - 1, y, x) + cell(v, z + 1, y, x) + cell(v, z, y - 1, x) +
                    cell(v, z, y + 1, x) + cell(v, z, y, x - 1) + cell(v, z, y, x + 1));
}
