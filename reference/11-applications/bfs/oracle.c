/* Returns the number of levels. */
static int bfs(const int *starts, const int *targets, int source, int *levels, int *queue, int n)
{
    int queued = 0;
    for (int v = 0; v < n; v++)
        levels[v] = -1;
    levels[source] = 0;
    queue[queued++] = source;

    for (int next = 0; next < queued; next++) {
        int v = queue[next];
        for (int edge = starts[v]; edge < starts[v + 1]; edge++)
            if (levels[targets[edge]] < 0) {
                levels[targets[edge]] = levels[v] + 1;
                queue[queued++] = targets[edge];
            }
    }
    return levels[queue[queued - 1]] + 1;
}
