/* Imports a directory of TAU's text profiles: finds the metrics, ranks and threads. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "profile/exchange/tau_file.h"
#include "profile/exchange/tau_threads.h"

struct tau_directory {
    const char *only_file; /* if the user named one file */
    ARRAY(char *) metrics; /* directories, time first */
    struct tau_threads threads;
    struct tau_rank_pool pool;
};

/* Takes only names as TAU writes them, so that "profile.0.0.0.bak" does not count twice. */
static bool parse_file_name(const char *name, struct tau_thread *thread)
{
    uint64_t *parts[] = {&thread->rank, &thread->context, &thread->thread};
    if (strncmp(name, "profile", strlen("profile")) != 0)
        return false;
    name += strlen("profile");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        size_t digits = *name == '.' ? strspn(++name, "0123456789") : 0;
        if (!digits || (digits > 1 && *name == '0'))
            return false;
        *parts[i] = strtoull(name, NULL, 10);
        name += digits;
    }
    return !*name;
}

static int compare_metrics(const void *left, const void *right)
{
    const char *names[] = {*(char *const *)left, *(char *const *)right};
    bool is_time[2];
    for (size_t i = 0; i < 2; i++)
        is_time[i] = tau_metric_is_time(strrchr(names[i], '/') + 1 + strlen(TAU_METRIC_PREFIX));
    return is_time[0] != is_time[1] ? is_time[1] - is_time[0] : strcmp(names[0], names[1]);
}

/* Adds the directory's threads, and if asked its metric directories. */
static bool scan(struct tau_directory *found, const char *path, bool with_metrics)
{
    DIR *directory = opendir(path);
    if (!directory)
        return report_error("cannot read %s: %s", path, strerror(errno));
    for (struct dirent *entry; (entry = readdir(directory));) {
        struct tau_thread thread = {0};
        struct stat status;
        if (parse_file_name(entry->d_name, &thread))
            *ARRAY_APPEND(&found->threads.list) = thread;
        else if (with_metrics && after_prefix(entry->d_name, TAU_METRIC_PREFIX) &&
                 fstatat(dirfd(directory), entry->d_name, &status, 0) == 0 &&
                 S_ISDIR(status.st_mode))
            *ARRAY_APPEND(&found->metrics) = format_text("%s/%s", path, entry->d_name);
    }
    closedir(directory);
    return true;
}

static bool find_files(struct tau_directory *found, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        struct tau_thread thread;
        found->only_file = path;
        *ARRAY_APPEND(&found->metrics) = NULL;
        ARRAY_APPEND(&found->threads.list)->rank =
            parse_file_name(basename(path), &thread) ? thread.rank : 0;
        return true;
    }
    if (!scan(found, path, true))
        return false;
    if (!found->metrics.count) {
        *ARRAY_APPEND(&found->metrics) = copy_text(path);
        return true;
    }
    if (found->threads.list.count)
        return report_error(
            "%s holds two runs, one in profile.N.N.N files and one in " TAU_METRIC_PREFIX
            " directories; move one of them away",
            path);
    qsort(found->metrics.items, found->metrics.count, sizeof(char *), compare_metrics);
    for (size_t i = 0; i < found->metrics.count; i++)
        if (!scan(found, found->metrics.items[i], false))
            return false;
    return true;
}

static bool read_thread(const struct tau_directory *found, struct tau_rank *rank,
                        const struct tau_thread *thread, bool first_thread)
{
    bool done = true;
    for (size_t i = 0; done && i < found->metrics.count; i++) {
        char *path = found->only_file
                         ? copy_text(found->only_file)
                         : format_text("%s/profile.%ju.%ju.%ju", found->metrics.items[i],
                                       (uintmax_t)thread->rank, (uintmax_t)thread->context,
                                       (uintmax_t)thread->thread);
        done = tau_file_read(rank, &(struct tau_file){.path = path,
                                                      .thread = thread->number,
                                                      .first_metric = i == 0,
                                                      .with_metadata = i == 0 && first_thread});
        free(path);
    }
    return done;
}

static bool produce(void *context, size_t index, struct encoder *encoder)
{
    struct tau_directory *found = context;
    size_t count;
    const struct tau_thread *threads = tau_threads_of(&found->threads, index, &count);
    struct tau_rank *rank =
        tau_rank_begin(&found->pool, encoder, threads->rank, found->threads.size, index == 0);
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = read_thread(found, rank, &threads[i], i == 0);
    tau_rank_end(&found->pool, rank);
    return done;
}

static bool import(const char *path, const char *output, const struct profile_options *options)
{
    struct tau_directory found = {.pool = TAU_RANK_POOL_INITIALIZER};
    bool done = find_files(&found, path);
    if (done && !found.threads.list.count)
        done = report_error("%s holds no profile.N.N.N files of TAU; to import a .ppk file or an "
                            "mpiP report, name the file",
                            path);
    done = done && tau_threads_order(&found.threads, path) &&
           merge_snapshots(produce, &found, found.threads.rank_starts.count, output, options);
    for (size_t i = 0; i < found.metrics.count; i++)
        free(found.metrics.items[i]);
    free(found.metrics.items);
    tau_threads_free(&found.threads);
    tau_rank_pool_free(&found.pool);
    return done;
}

static bool recognises(const char *start)
{
    return !start || strstr(start, TAU_FILE_MARK);
}

const struct importer importer_tau_text = {recognises, import};
