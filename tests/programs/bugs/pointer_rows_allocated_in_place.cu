// expect: invalid-pointer
// cudaMalloc is asked to store each row's address into a table that is on the device.
int main()
{
    float **rows;
    cudaMalloc(&rows, 4 * sizeof *rows);
    for (int r = 0; r < 4; r++)
        cudaMalloc(&rows[r], 16 * sizeof(float)); // <- here
    return 0;
}
