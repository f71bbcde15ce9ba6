/* rankprof list: one row for each launch in some result directories. */
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "analysis/processes.h"
#include "profile/launches.h"
#include "rankprof/command.h"

enum {
    PATH,
    ID,
    LABEL,
    PROGRAM,
    BATCH_JOB,
    STARTED,
    RANKS,
    RANKS_MISSING,
    ELAPSED,
    EFFICIENCY,
    STATE,
};

static const struct column columns[] = {
    [PATH] = {"result", UNIT_TEXT, "result"},
    [ID] = {"id", UNIT_TEXT, "launch"},
    [LABEL] = {"label", UNIT_TEXT, "label"},
    [PROGRAM] = {"program", UNIT_TEXT, "program"},
    [BATCH_JOB] = {"job", UNIT_TEXT, "batch job"},
    [STARTED] = {"started", UNIT_TEXT, NULL},
    [RANKS] = {"ranks", UNIT_COUNT, "ranks"},
    [RANKS_MISSING] = {"ranks_missing", UNIT_COUNT, NULL},
    [ELAPSED] = {"elapsed", UNIT_SECONDS, "elapsed"},
    [EFFICIENCY] = {"efficiency", UNIT_FRACTION, "efficiency"},
    [STATE] = {"state", UNIT_TEXT, "state"},
};

static const char *launch_state(const struct selection *all)
{
    const struct process *processes = profile_processes(all->profile, NULL);
    bool interrupted = false;
    for (size_t i = 0; i < all->count; i++) {
        if (processes[i].row && processes[i].row->state == PROCESS_RUNNING)
            return "running";
        interrupted |= processes[i].row && processes[i].row->state == PROCESS_INTERRUPTED;
    }
    if (interrupted)
        return "interrupted";
    return all->missing ? "partial" : "finished";
}

static struct cell start_cell(struct table *table, uint64_t nanoseconds)
{
    time_t seconds = (time_t)(nanoseconds / 1000000000);
    struct tm parts;
    char text[64];
    bool known = nanoseconds != FORMAT_UNKNOWN && nanoseconds && gmtime_r(&seconds, &parts) &&
                 strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return cell_text(table, known ? text : NULL);
}

static void describe(struct table *table, struct cell *row, struct profile *profile)
{
    const struct process *first = profile_processes(profile, NULL);
    while (!first->row)
        first++;
    const char *program = profile_text(profile, first->row->program);
    row[LABEL] = cell_text(table, profile_text(profile, first->row->label));
    row[PROGRAM] = cell_text(table, program ? basename(program) : NULL);
    row[BATCH_JOB] = cell_text(table, profile_text(profile, first->row->batch_job));
    row[STARTED] = start_cell(table, first->row->started_at);

    struct selection *all = selection_new(profile, EVERY_JOB, NULL);
    struct process_times times = process_times_new(all, NULL);
    struct efficiency efficiency =
        job_efficiency(&times, &profile_jobs(profile, NULL)[leading_job(profile, &times)]);
    row[RANKS] = cell_integer((int64_t)all->count);
    row[RANKS_MISSING] = cell_integer((int64_t)all->missing);
    row[ELAPSED] = cell_number(efficiency.elapsed);
    row[EFFICIENCY] = cell_number(efficiency.parallel_efficiency);
    row[STATE] = cell_text(table, launch_state(all));
    process_times_free(&times);
    selection_free(all);
}

/* Closes the profile, which is NULL if it could not be read. */
static bool add_launch(struct table *table, const char *path, const char *id,
                       struct profile *profile)
{
    struct cell *row = table_add_row(table);
    row[PATH] = cell_text(table, path);
    row[ID] = cell_text(table, id);
    if (profile)
        describe(table, row, profile);
    bool readable = profile && !profile_failed(profile);
    if (!readable) {
        memset(&row[LABEL], 0, (STATE - LABEL) * sizeof *row);
        row[STATE] = cell_text(table, "unreadable");
    }
    profile_close(profile);
    return readable;
}

static bool add_result(struct table *table, const char *path)
{
    static const struct profile_options quickly = {.without_symbols = true,
                                                   .tables = TABLE_BIT(TABLE_threads)};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        struct profile *profile = profile_open(path, NULL);
        return profile && add_launch(table, path, profile_launch(profile), profile);
    }
    struct launches launches;
    bool listed = launches_find(&launches, path);
    for (size_t i = 0; i < launches.all.count; i++) {
        const struct launch *launch = &launches.all.items[i];
        listed &= add_launch(table, path, launch->id, launch_open(&launches, launch, &quickly));
    }
    launches_free(&launches);
    return listed;
}

static int list(const struct invocation *invocation)
{
    struct table *table = table_new(columns, COUNT_OF(columns));
    bool listed = true;
    for (size_t i = 0; i < invocation->argument_count; i++)
        listed &= add_result(table, invocation->arguments[i]);
    if (invocation->argument_count == 1)
        table->columns[PATH].heading = NULL;
    if (table->row_count)
        command_print_table(invocation, "launches", table);
    table_free(table);
    return listed ? STATUS_DONE : STATUS_FAILED;
}

const struct command command_list = {
    .name = "list",
    .summary = "show the launches in result directories",
    .arguments = "DIR...",
    .min_arguments = 1,
    .max_arguments = SIZE_MAX,
    .description = "Prints one row for each launch, oldest first, and writes nothing. Merged files "
                   "can be listed too. Other commands take a launch's id as --launch.",
    .options = (const struct command_option[]){OPTION_FORMAT, {0}},
    .example = "rankprof list result\nrankprof list runs/* --format csv",
    .run = list,
};
