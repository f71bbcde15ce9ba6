/* The runs of a comparison, and its table of speed-ups. */
#include "analysis/advice/diff.h"

#include <math.h>

#include "analysis/advice/study.h"

static void measure(struct compared_run *run)
{
    run->everyone = selection_new(run->profile, EVERY_JOB, NULL);
    struct process_times times = process_times_new(run->everyone, NULL);
    const struct job *jobs = profile_jobs(run->profile, &(size_t){0});
    run->efficiency = job_efficiency(&times, &jobs[leading_job(run->profile, &times)]);

    size_t count;
    const struct process *processes = profile_processes(run->profile, &count);
    double started = 0;
    double ended = 0;
    run->complete = true;
    for (size_t p = 0; p < count; p++) {
        const struct process_row *row = processes[p].row;
        if (!row)
            continue;
        run->ranks++;
        run->complete &= row->state != PROCESS_RUNNING && row->state != PROCESS_INTERRUPTED;
        run->useful += times.elapsed[p] - times.mpi_time[p];
        if (row->init_began != FORMAT_UNKNOWN && row->init_ended != FORMAT_UNKNOWN) {
            run->startup += known_seconds(row->init_ended);
            started++;
        }
        if (row->finalize_ended != FORMAT_UNKNOWN && row->finalize_began <= row->finalize_ended) {
            run->shutdown += known_seconds(row->finalize_ended - row->finalize_began);
            ended++;
        }
    }
    run->startup /= started;
    run->shutdown /= ended;
    process_times_free(&times);
}

static size_t launched(const struct compared_run *run)
{
    return run->everyone->count;
}

struct comparison comparison_new(struct compared_run *runs, size_t count, bool weak)
{
    struct comparison comparison = {runs, count, weak, false};
    for (size_t i = 0; i < count; i++) {
        struct compared_run run = {.profile = runs[i].profile, .name = runs[i].name};
        measure(&run);
        /* An insertion keeps runs of equal size in the order given. */
        size_t place = i;
        for (; place > 0 && launched(&runs[place - 1]) > launched(&run); place--)
            runs[place] = runs[place - 1];
        runs[place] = run;
    }
    comparison.scaling = launched(&runs[0]) != launched(&runs[count - 1]);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->count; i++)
        selection_free(comparison->runs[i].everyone);
}

enum {
    RUN,
    RANKS,
    COMPLETE,
    STARTUP,
    ELAPSED,
    SHUTDOWN,
    CHANGE,
    CHANGE_FRACTION,
    SPEEDUP,
    IDEAL_SPEEDUP,
    SCALING_EFFICIENCY,
    LOAD_BALANCE,
    COMMUNICATION_EFFICIENCY,
    PARALLEL_EFFICIENCY,
};

static const struct column columns[] = {
    [RUN] = {"run", UNIT_TEXT, "run"},
    [RANKS] = {"ranks", UNIT_COUNT, "ranks"},
    [COMPLETE] = {"complete", UNIT_FLAG, NULL},
    [STARTUP] = {"startup", UNIT_SECONDS, "start-up"},
    [ELAPSED] = {"elapsed", UNIT_SECONDS, "elapsed"},
    [SHUTDOWN] = {"shutdown", UNIT_SECONDS, "shutdown"},
    [CHANGE] = {"change", UNIT_SECONDS, NULL},
    [CHANGE_FRACTION] = {"change_fraction", UNIT_FRACTION, NULL},
    [SPEEDUP] = {"speedup", UNIT_NUMBER, "speed-up"},
    [IDEAL_SPEEDUP] = {"ideal_speedup", UNIT_NUMBER, NULL},
    [SCALING_EFFICIENCY] = {"scaling_efficiency", UNIT_FRACTION, "scaling"},
    [LOAD_BALANCE] = {"load_balance", UNIT_FRACTION, "load balance"},
    [COMMUNICATION_EFFICIENCY] = {"communication_efficiency", UNIT_FRACTION, "communication"},
    [PARALLEL_EFFICIENCY] = {"parallel_efficiency", UNIT_FRACTION, NULL},
};

static void fill_runs(struct table *table, const struct comparison *comparison)
{
    const struct compared_run *base = &comparison->runs[0];
    for (const struct compared_run *run = base; run < base + comparison->count; run++) {
        double ratio = base->efficiency.elapsed / run->efficiency.elapsed;
        double ideal = (double)launched(run) / (double)launched(base);
        double speedup = comparison->weak ? ratio * ideal : ratio;
        struct cell *row = table_add_row(table);
        row[RUN] = cell_text(table, run->name);
        row[RANKS] = cell_integer((int64_t)launched(run));
        row[COMPLETE] = cell_integer(run->complete);
        row[STARTUP] = cell_number(run->startup);
        row[ELAPSED] = cell_number(run->efficiency.elapsed);
        row[SHUTDOWN] = cell_number(run->shutdown);
        row[CHANGE] = cell_number(run->efficiency.elapsed - base->efficiency.elapsed);
        row[CHANGE_FRACTION] = cell_number(1 / ratio - 1);
        row[SPEEDUP] = cell_number(speedup);
        if (comparison->scaling) {
            row[IDEAL_SPEEDUP] = cell_number(ideal);
            row[SCALING_EFFICIENCY] = cell_number(speedup / ideal);
        }
        row[LOAD_BALANCE] = cell_number(run->efficiency.load_balance);
        row[COMMUNICATION_EFFICIENCY] = cell_number(run->efficiency.communication_efficiency);
        row[PARALLEL_EFFICIENCY] = cell_number(run->efficiency.parallel_efficiency);
        if (!run->complete)
            table_note(table, "%s did not finish, so its times are too short.", run->name);
    }
}

const struct diff_view diff_runs = {
    .name = "runs",
    .description = "each run's time, speed-up and efficiency",
    VIEW_COLUMNS(columns),
    .fill = fill_runs,
};

const struct diff_view *diff_view_at(size_t index)
{
    static const struct diff_view *const views[] = {
        &diff_runs,         &diff_functions,   &diff_paths,
        &diff_scaling_loss, &diff_environment, &diff_messages,
    };
    return index < COUNT_OF(views) ? views[index] : NULL;
}

struct table *diff_compute(const struct diff_view *view, const struct comparison *comparison)
{
    struct table *table = table_new(view->columns, view->column_count);
    view->fill(table, comparison);
    for (size_t i = 0; i < comparison->count; i++)
        if (profile_failed(comparison->runs[i].profile)) {
            table_free(table);
            return NULL;
        }
    return table;
}
