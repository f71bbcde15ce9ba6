/* The order of TAU's (rank, context, thread) triples. */
#include "profile/exchange/tau_threads.h"

#include "format/decoder.h"

static int compare_threads(const void *left, const void *right)
{
    const struct tau_thread *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->context != b->context)
        return a->context < b->context ? -1 : 1;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

bool tau_threads_order(struct tau_threads *threads, const char *path)
{
    struct tau_thread *list = threads->list.items;
    qsort(list, threads->list.count, sizeof *list, compare_threads);
    size_t kept = 0;
    for (size_t i = 0; i < threads->list.count; i++) {
        struct tau_thread thread = list[i];
        if (thread.rank >= WORLD_SIZE_LIMIT || thread.thread >= WORLD_SIZE_LIMIT)
            return report_error("%s has a rank or thread number of %d or more, which is the limit",
                                path, WORLD_SIZE_LIMIT);
        if (kept && compare_threads(&thread, &list[kept - 1]) == 0)
            continue;
        thread.number = thread.thread;
        if (!kept || list[kept - 1].rank != thread.rank)
            *ARRAY_APPEND(&threads->rank_starts) = kept;
        else if (thread.number <= list[kept - 1].number)
            thread.number = list[kept - 1].number + 1;
        list[kept++] = thread;
        threads->size = thread.rank + 1;
    }
    threads->list.count = kept;
    if (threads->rank_starts.count < threads->size)
        report_note("%s has no profile of %ju of the %ju ranks, which will show as missing", path,
                    (uintmax_t)(threads->size - threads->rank_starts.count),
                    (uintmax_t)threads->size);
    return true;
}

const struct tau_thread *tau_threads_of(const struct tau_threads *threads, size_t index,
                                        size_t *count)
{
    const size_t *starts = threads->rank_starts.items;
    size_t end = index + 1 < threads->rank_starts.count ? starts[index + 1] : threads->list.count;
    *count = end - starts[index];
    return &threads->list.items[starts[index]];
}

struct tau_thread *tau_threads_find(const struct tau_threads *threads,
                                    const struct tau_thread *thread)
{
    return bsearch(thread, threads->list.items, threads->list.count, sizeof *thread,
                   compare_threads);
}

void tau_threads_free(struct tau_threads *threads)
{
    free(threads->list.items);
    free(threads->rank_starts.items);
}
