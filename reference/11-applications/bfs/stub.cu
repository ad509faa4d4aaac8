// Search a graph, level by level. The lesson is in README.md.

#define BLOCK 256
#define UNREACHED (-1)

// TODO: a kernel that sets the levels up, and one that expands a frontier.

extern "C" void bfs(const int *starts, const int *targets, int source, int *levels, int n)
{
    // TODO: expand level after level, until one finds nothing new.
}
