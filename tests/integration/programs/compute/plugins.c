/* Works in each plug-in given, and unloads it before the next takes its place. */
#include <dlfcn.h>

#include "burn.h"

int main(int argc, char **argv)
{
    for (int index = 1; index < argc; index++) {
        void *plugin = dlopen(argv[index], RTLD_NOW);
        long (*work)(long) = (long (*)(long))dlsym(plugin, "plugin_work");
        while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.2 * index)
            work(1000000);
        dlclose(plugin);
    }
    return 0;
}
