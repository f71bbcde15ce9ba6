/* Reads the calls in progress, and searches them for a cycle of waits. */
#include "analysis/course/whereabouts.h"

#include <string.h>

/* Snapshots are taken at different moments, so the short waits of a healthy job can form a cycle
 * that never existed. A wait counts once it has lasted this many nanoseconds. */
#define STUCK_TIME UINT64_C(500000000)

/* What matters of a crashed process is the thread that crashed, not the calls of the others. */
static bool concerns_ending(const struct whereabouts_list *list, size_t process,
                            const struct calls_row *call)
{
    const struct process_row *row = list->processes[process].row;
    uint64_t frame = row ? row->ending_frame : 0;
    if (!frame)
        return true;
    while (frame > call->frame)
        frame = profile_node(list->profile, frame)->parent;
    return frame == call->frame;
}

static void read_process(void *context, size_t process, size_t count, const uint32_t *numbers,
                         const void *rows)
{
    (void)numbers;
    struct whereabouts_list *list = context;
    const struct pending_row *pending = rows, *longest = NULL;
    const struct rows *calls = profile_rows(list->profile, TABLE_calls);
    for (size_t i = 0; i < count; i++)
        if (pending[i].call && pending[i].time != FORMAT_UNKNOWN &&
            concerns_ending(list, process, ROW(calls, calls, pending[i].call)) &&
            (!longest || pending[i].time > longest->time))
            longest = &pending[i];
    if (!longest)
        return;
    struct whereabouts *where = &list->of[process];
    *where =
        (struct whereabouts){ROW(calls, calls, longest->call), longest->time, list->waits.count, 0};
    for (size_t i = 0; i < count; i++) {
        if (pending[i].call == longest->call && pending[i].direction != FORMAT_UNKNOWN) {
            *ARRAY_APPEND(&list->waits) = pending[i];
            where->wait_count++;
        }
    }
}

bool whereabouts_read(struct whereabouts_list *list, struct profile *profile)
{
    struct selection *selection = selection_new(profile, EVERY_JOB, NULL);
    if (!selection)
        return false;
    *list = (struct whereabouts_list){.profile = profile};
    list->processes = profile_processes(profile, &list->count);
    list->of = allocate(list->count, sizeof *list->of);
    selection_scan(selection, TABLE_pending, EVERY_COLUMN, NULL, read_process, list);
    selection_free(selection);
    return true;
}

void whereabouts_free(struct whereabouts_list *list)
{
    free(list->of);
    free(list->waits.items);
}

/* The process that a wait is for; NO_PROCESS for any source, or one outside the profile. */
static size_t whereabouts_peer(const struct whereabouts_list *list, const struct pending_row *wait)
{
    size_t job_count;
    const struct job *jobs = profile_jobs(list->profile, &job_count);
    if (wait->world >= job_count || wait->rank >= jobs[wait->world].size)
        return NO_PROCESS;
    return jobs[wait->world].first_process + wait->rank;
}

/* A call that needs only one of its requests is not stuck for want of a particular one. */
static bool is_stuck(const struct whereabouts_list *list, size_t process)
{
    const struct whereabouts *where = &list->of[process];
    if (!where->call || where->time < STUCK_TIME || !list->processes[process].row)
        return false;
    const char *function = profile_text(list->profile, where->call->function);
    return function && !strstr(function, "Waitany") && !strstr(function, "Waitsome");
}

static bool waited_at_once(const struct whereabouts_list *list, size_t one, size_t other)
{
    const struct process_row *first = list->processes[one].row;
    const struct process_row *second = list->processes[other].row;
    uint64_t first_seen = first->started_at + first->saved;
    uint64_t second_seen = second->started_at + second->saved;
    return first_seen - list->of[one].time < second_seen &&
           second_seen - list->of[other].time < first_seen;
}

/* Whether the peer is at the other end of this very message, which is then merely slow. */
static bool is_answered(const struct whereabouts_list *list, size_t process,
                        const struct pending_row *wait, size_t peer)
{
    uint64_t one = list->of[process].call->communicator, other = list->of[peer].call->communicator;
    if (one && other && one != other)
        return false;
    for (size_t i = 0; i < list->of[peer].wait_count; i++) {
        const struct pending_row *answer = &list->waits.items[list->of[peer].first_wait + i];
        if (answer->direction != wait->direction &&
            (answer->rank == FORMAT_UNKNOWN || whereabouts_peer(list, answer) == process) &&
            (answer->tag == wait->tag || answer->tag == FORMAT_UNKNOWN ||
             wait->tag == FORMAT_UNKNOWN))
            return true;
    }
    return false;
}

static size_t blocking_peer(const struct whereabouts_list *list, size_t process, size_t index)
{
    const struct pending_row *wait = &list->waits.items[list->of[process].first_wait + index];
    size_t peer = whereabouts_peer(list, wait);
    bool blocks = peer != NO_PROCESS && is_stuck(list, process) && is_stuck(list, peer) &&
                  waited_at_once(list, process, peer) && !is_answered(list, process, wait, peer);
    return blocks ? peer : NO_PROCESS;
}

/* A depth-first search with a stack of its own, since a ring may have 100,000 ranks. */
size_t *whereabouts_find_cycle(const struct whereabouts_list *list, size_t *length)
{
    size_t *path = allocate(list->count, sizeof *path);
    size_t *waits_followed = allocate(list->count, sizeof *waits_followed);
    size_t *depth_on_path = allocate(list->count, sizeof *depth_on_path); /* 0 if not on it */
    *length = 0;
    for (size_t root = 0; root < list->count && !*length; root++) {
        size_t depth = depth_on_path[root] = 1;
        path[0] = root;
        while (depth && !*length) {
            size_t process = path[depth - 1];
            if (waits_followed[process] == list->of[process].wait_count) {
                depth_on_path[process] = 0;
                depth--;
                continue;
            }
            size_t peer = blocking_peer(list, process, waits_followed[process]++);
            if (peer != NO_PROCESS && depth_on_path[peer]) {
                *length = depth - depth_on_path[peer] + 1;
                memmove(path, path + depth_on_path[peer] - 1, *length * sizeof *path);
            } else if (peer != NO_PROCESS) {
                path[depth] = peer;
                depth_on_path[peer] = ++depth;
            }
        }
    }
    free(waits_followed);
    free(depth_on_path);
    if (*length)
        return path;
    free(path);
    return NULL;
}
