/* Starts and joins the merge's threads. */
#include "profile/threads.h"

#include <pthread.h>
#include <sched.h>

enum {
    DEFAULT_THREAD_LIMIT = 8,
    THREAD_LIMIT = 64, /* each keeps several files open, and a process may have only 1,024 */
};

size_t thread_count(unsigned wanted, size_t tasks)
{
    size_t count = wanted ? wanted : DEFAULT_THREAD_LIMIT;
    cpu_set_t cores;
    if (!wanted && sched_getaffinity(0, sizeof cores, &cores) == 0 &&
        CPU_COUNT(&cores) < DEFAULT_THREAD_LIMIT)
        count = CPU_COUNT(&cores);
    count = count < THREAD_LIMIT ? count : THREAD_LIMIT;
    return count < tasks ? count : tasks;
}

void run_threads(size_t count, void *(*work)(void *), void *context)
{
    pthread_t *threads = allocate(count, sizeof *threads);
    size_t started = 0;
    while (started + 1 < count && pthread_create(&threads[started], NULL, work, context) == 0)
        started++;
    work(context);
    while (started)
        pthread_join(threads[--started], NULL);
    free(threads);
}
