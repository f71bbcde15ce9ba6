// Does little but allocate, for so many rounds. With a second argument it has an idle thread, as
// an MPI process has, and the C library's allocator then takes locks.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <thread>
#include <vector>

#include <unistd.h>

int main(int count, char **arguments)
{
    if (count > 2)
        std::thread(pause).detach();
    size_t total = 0;
    for (long round = count > 1 ? strtol(arguments[1], nullptr, 10) : 1; round > 0; round--) {
        std::map<int, std::vector<char>> blocks;
        for (int i = 0; i < 1000; i++)
            blocks[i * 7919 % 1000].resize(1 << (i % 10));
        total += blocks.size();
    }
    printf("%zu\n", total);
}
