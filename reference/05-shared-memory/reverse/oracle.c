static void reverse(int *data, int rows, int cols)
{
    for (int row = 0; row < rows; row++, data += cols)
        for (int left = 0, right = cols - 1; left < right; left++, right--) {
            int saved = data[left];
            data[left] = data[right];
            data[right] = saved;
        }
}
