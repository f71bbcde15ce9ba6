/* Gathers each thread's numbers for TAU's text format, a batch of processes at a time. */
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "profile/exchange/export.h"
#include "profile/exchange/tau_writer.h"

enum {
    BATCH_PROCESSES = 1024
};

struct tau_export {
    struct selection *selection;
    const struct process *processes;
    size_t process_count; /* up to the last chosen one */
    struct export_tree tree;
    struct tau_writer *writer;
    ARRAY(struct tau_traffic) traffic;
    size_t traffic_written;
    enum table_id table; /* that is being scanned */
    ARRAY(struct tau_amount) batch[BATCH_PROCESSES];
};

/* ---- The matrix ---- */

static int compare_traffic(const void *left, const void *right)
{
    const struct tau_traffic *a = left, *b = right;
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    return (a->destination > b->destination) - (a->destination < b->destination);
}

static void unite_traffic(struct tau_export *export, size_t start)
{
    struct tau_traffic *items = export->traffic.items;
    if (export->traffic.count == start)
        return;
    qsort(items + start, export->traffic.count - start, sizeof *items, compare_traffic);
    size_t last = start;
    for (size_t i = start + 1; i < export->traffic.count; i++)
        if (compare_traffic(&items[last], &items[i]) == 0) {
            items[last].messages += items[i].messages;
            items[last].bytes += items[i].bytes;
        } else {
            items[++last] = items[i];
        }
    export->traffic.count = last + 1;
}

static void collect_traffic(void *context, size_t process, size_t count, const uint32_t *numbers,
                            const void *rows)
{
    (void)numbers;
    struct tau_export *export = context;
    size_t job_count, start = export->traffic.count;
    const struct job *jobs = profile_jobs(export->tree.profile, &job_count);
    for (const struct peers_row *row = rows; count--; row++) {
        bool sent = row->direction == PEER_SENT;
        if ((!sent && row->direction != PEER_FETCHED) || row->world >= job_count ||
            row->rank >= jobs[row->world].size || !row->messages ||
            row->messages == FORMAT_UNKNOWN || row->bytes == FORMAT_UNKNOWN)
            continue;
        size_t peer = jobs[row->world].first_process + row->rank;
        if (peer < export->process_count)
            *ARRAY_APPEND(&export->traffic) = (struct tau_traffic){
                sent ? process : peer, sent ? peer : process, row->messages, row->bytes};
    }
    unite_traffic(export, start);
}

/* ---- Threads ---- */

static void add_amount(struct tau_export *export, size_t process, enum tau_subject subject,
                       struct export_amount amount)
{
    if (amount.value != FORMAT_UNKNOWN && amount.place != NOT_FOUND && amount.quantity != NOT_FOUND)
        *ARRAY_APPEND(&export->batch[process % BATCH_PROCESSES]) =
            (struct tau_amount){subject, amount};
}

static size_t quantity_of(const struct tau_export *export, uint64_t event)
{
    size_t number = key_map_find(&export->tree.events, &event);
    return !event ? QUANTITY_TIME : number == NOT_FOUND ? number : QUANTITY_FIRST_COUNTER + number;
}

static void collect_row(struct tau_export *export, size_t process, const void *row)
{
    if (export->table == TABLE_threads) {
        const struct threads_row *thread = row;
        if (thread->thread)
            add_amount(export, process, SUBJECT_THREAD,
                       (struct export_amount){thread->thread, 0, QUANTITY_TIME, thread->lifetime});
    } else if (export->table == TABLE_counters) {
        const struct counters_row *counter = row;
        add_amount(export, process, SUBJECT_THREAD,
                   (struct export_amount){counter->thread, 0, quantity_of(export, counter->event),
                                          counter->total});
    } else if (export->table == TABLE_timers) {
        const struct timers_row *timer = row;
        size_t number = tau_writer_timer(export->writer, timer->function, timer->file);
        add_amount(export, process, SUBJECT_TIMER,
                   (struct export_amount){timer->thread, number, QUANTITY_CALLS, timer->calls});
        add_amount(export, process, SUBJECT_TIMER,
                   (struct export_amount){timer->thread, number, quantity_of(export, timer->event),
                                          timer->inclusive});
    } else {
        struct export_amount amounts[2];
        for (size_t i = export_amounts(&export->tree, export->table, row, amounts); i-- > 0;)
            add_amount(export, process, SUBJECT_PLACE, amounts[i]);
    }
}

static void collect_rows(void *context, size_t process, size_t count, const uint32_t *numbers,
                         const void *rows)
{
    (void)numbers;
    struct tau_export *export = context;
    for (size_t i = 0; i < count; i++)
        collect_row(export, process,
                    (const uint64_t *)rows + i * format_tables[export->table].column_count);
}

/* From the start of MPI_Init to the end of MPI_Finalize, or to the last snapshot. */
static uint64_t main_thread_time(const struct process_row *row)
{
    uint64_t end = row->finalize_ended != FORMAT_UNKNOWN ? row->finalize_ended : row->saved;
    uint64_t start = row->init_began != FORMAT_UNKNOWN ? row->init_began : row->init_ended;
    uint64_t paused = row->paused != FORMAT_UNKNOWN ? row->paused : 0;
    return end != FORMAT_UNKNOWN && start < end && paused < end - start ? end - start - paused : 0;
}

static int compare_threads(const void *left, const void *right)
{
    const struct tau_amount *a = left, *b = right;
    return (a->amount.thread > b->amount.thread) - (a->amount.thread < b->amount.thread);
}

/* ParaProf places the rows of its matrix by position, so every process gets a file. */
static bool write_process(struct tau_export *export, size_t process)
{
    struct tau_thread_data data = {.process = process};
    if (export->selection->chosen[process])
        data.row = export->processes[process].row;
    add_amount(
        export, process, SUBJECT_THREAD,
        (struct export_amount){0, 0, QUANTITY_TIME, data.row ? main_thread_time(data.row) : 0});
    for (; export->traffic_written < export->traffic.count &&
           export->traffic.items[export->traffic_written].source == process;
         export->traffic_written++)
        if (!data.traffic_count++)
            data.traffic = &export->traffic.items[export->traffic_written];

    struct tau_amount *amounts = export->batch[process % BATCH_PROCESSES].items;
    size_t count = export->batch[process % BATCH_PROCESSES].count;
    export->batch[process % BATCH_PROCESSES].count = 0;
    qsort(amounts, count, sizeof *amounts, compare_threads);
    for (size_t start = 0, end = 0; start < count; start = end) {
        data.thread = amounts[start].amount.thread;
        while (end < count && amounts[end].amount.thread == data.thread)
            end++;
        data.amounts = amounts + start;
        data.amount_count = end - start;
        if (!tau_writer_write(export->writer, &data))
            return false;
        data.traffic_count = 0;
    }
    return true;
}

static bool write_batch(struct tau_export *export, size_t first, size_t end)
{
    static const enum table_id tables[] = {TABLE_calls,   TABLE_samples,  TABLE_sample_counts,
                                           TABLE_threads, TABLE_counters, TABLE_timers};
    size_t all;
    profile_processes(export->tree.profile, &all);
    bool *chosen = allocate(all, sizeof *chosen);
    memcpy(chosen + first, export->selection->chosen + first, (end - first) * sizeof *chosen);
    struct selection *batch = selection_of(export->tree.profile, chosen);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        export->table = tables[i];
        selection_scan(batch, tables[i], EVERY_COLUMN, NULL, collect_rows, export);
    }
    selection_free(batch);
    free(chosen);
    bool done = !profile_failed(export->tree.profile);
    for (size_t process = first; done && process < end; process++)
        done = write_process(export, process);
    return done;
}

/* Files of an earlier export would pass for ranks and threads of this one. */
static bool make_empty_directory(const char *path)
{
    if (strcmp(path, "-") == 0)
        return report_error("TAU's format is a directory, and cannot go to standard output");
    DIR *directory = mkdir(path, 0777) == 0 || errno == EEXIST ? opendir(path) : NULL;
    if (!directory)
        return report_error("cannot create the directory %s: %s", path, strerror(errno));
    bool empty = true;
    for (const struct dirent *entry; empty && (entry = readdir(directory));)
        empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
    closedir(directory);
    return empty || report_error("%s is not empty; name a new directory", path);
}

bool export_tau(struct selection *selection, const char *output)
{
    if (!make_empty_directory(output))
        return false;
    struct tau_export *export = allocate(1, sizeof *export);
    export->selection = selection;
    export->processes = profile_processes(selection->profile, &export->process_count);
    while (export->process_count && !selection->chosen[export->process_count - 1])
        export->process_count--;
    export->tree = export_tree_new(selection->profile, false);
    export->writer = tau_writer_new(&export->tree, output);
    selection_scan(selection, TABLE_peers, EVERY_COLUMN, NULL, collect_traffic, export);
    unite_traffic(export, 0);

    bool done = export->writer;
    for (size_t first = 0; done && first < export->process_count; first += BATCH_PROCESSES) {
        size_t left = export->process_count - first;
        done =
            write_batch(export, first, first + (left < BATCH_PROCESSES ? left : BATCH_PROCESSES));
    }
    if (export->writer)
        tau_writer_free(export->writer);
    for (size_t i = 0; i < BATCH_PROCESSES; i++)
        free(export->batch[i].items);
    free(export->traffic.items);
    export_tree_free(&export->tree);
    free(export);
    return done;
}
