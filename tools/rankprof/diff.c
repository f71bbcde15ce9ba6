/* rankprof diff: compares runs, checks for a regression, or makes a scaling study. */
#include <math.h>
#include <string.h>

#include "analysis/advice/diff.h"
#include "analysis/advice/wording.h"
#include "rankprof/command.h"

enum {
    ROWS_IN_OVERVIEW = 8
};

/* Whether a row deserves a place in the overview. */
static bool stands_out(const struct table *table, size_t row)
{
    if (table_find_column(table, "scaling_loss") >= 0)
        return number_at(table, row, "scaling_loss") >= 0.005;
    return table_find_column(table, "notable") < 0 || number_at(table, row, "notable") == 1;
}

static void keep_what_stands_out(struct table *table)
{
    size_t *rows = allocate(table->row_count, sizeof *rows);
    size_t count = 0;
    for (size_t row = 0; row < table->row_count; row++)
        if (stands_out(table, row))
            rows[count++] = row;
    table_pick_rows(table, rows, count);
    free(rows);
}

static void print_verdict(const struct comparison *comparison)
{
    const struct compared_run *before = compared_side(comparison, 0);
    const struct compared_run *after = compared_side(comparison, 1);
    double change = after->efficiency.elapsed - before->efficiency.elapsed;
    if (comparison->scaling)
        printf("%s scaling from %zu to %zu ranks", comparison->weak ? "Weak" : "Strong",
               before->everyone->count, after->everyone->count);
    else if (isnan(change))
        printf("The elapsed times are unknown");
    else {
        text_put(stdout, after->name);
        if (fabs(change) <= 0.001 * before->efficiency.elapsed)
            printf(" takes as long as ");
        else
            printf(" takes %s (%s) %s time than ", SAY_SECONDS(fabs(change)),
                   SAY_SHARE(fabs(change) / before->efficiency.elapsed),
                   change > 0 ? "more" : "less");
        text_put(stdout, before->name);
    }
    printf(".\n\n");
}

static void print_values(const char *label, const char *values)
{
    if (values)
        text_wrap(stdout, values, (size_t)printf("  %-13s", label), command_text_style().width);
}

/* Settings are too long to stand side by side. */
static void print_settings(const struct table *table)
{
    for (size_t row = 0; row < table->row_count; row++) {
        text_put(stdout, text_at(table, row, "name"));
        printf(" (");
        text_put(stdout, text_at(table, row, "kind"));
        printf(")\n");
        print_values("only before", text_at(table, row, "before"));
        print_values("only after", text_at(table, row, "after"));
        print_values("in both", text_at(table, row, "unchanged"));
    }
}

static void print_table(const struct invocation *invocation, const struct diff_view *view,
                        const struct table *table)
{
    if (view == &diff_environment && table->row_count && command_prints_text(invocation))
        print_settings(table);
    else
        command_print_table(invocation, view->name, table);
}

static bool print_overview(const struct invocation *invocation, const struct comparison *comparison,
                           size_t top)
{
    print_verdict(comparison);
    const struct diff_view *view;
    for (size_t i = 0; (view = diff_view_at(i)); i++) {
        bool by_change = view == &diff_functions || view == &diff_paths;
        if (comparison->scaling ? by_change : view == &diff_scaling_loss)
            continue;
        struct table *table = diff_compute(view, comparison);
        if (!table)
            return false;
        if (view != &diff_runs && !table->absent) {
            keep_what_stands_out(table);
            if (view != &diff_environment && (top || !option_text(invocation, "top")))
                table_keep_first(table, top ? top : ROWS_IN_OVERVIEW);
            printf("\n%c%s%s\n", view->description[0] - 'a' + 'A', view->description + 1,
                   table->row_count ? "" : ": no notable difference.");
        }
        if (table->absent && (view == &diff_functions || view == &diff_scaling_loss))
            printf("\n%s\n", table->absent);
        if (table->row_count)
            print_table(invocation, view, table);
        table_free(table);
    }
    return true;
}

static bool print_comparison(const struct invocation *invocation,
                             const struct comparison *comparison, size_t top)
{
    const char *name = option_text(invocation, "view");
    if (!name && command_prints_text(invocation))
        return print_overview(invocation, comparison, top);
    const struct diff_view *view = comparison->scaling ? &diff_runs : &diff_functions;
    for (size_t i = 0; name && diff_view_at(i); i++)
        if (strcmp(diff_view_at(i)->name, name) == 0)
            view = diff_view_at(i);
    struct table *table = diff_compute(view, comparison);
    if (!table)
        return false;
    if (top)
        table_keep_first(table, top);
    print_table(invocation, view, table);
    table_free(table);
    return true;
}

static bool is_within(const struct compared_run *base, const struct compared_run *run,
                      double percent)
{
    double before = base->efficiency.elapsed;
    double after = run->efficiency.elapsed;
    if (!run->complete || !base->complete || isnan(before + after))
        return report_error("%s did not finish, so its time cannot be checked",
                            run->complete && !isnan(after) ? base->name : run->name);
    /* A launch varies by a second by itself. Only a larger change is held against the run. */
    double around_before = base->startup + base->shutdown;
    double around_after = run->startup + run->shutdown;
    if (around_after - around_before > 1) {
        before += around_before;
        after += around_after;
    }
    return after <= before * (1 + percent / 100) ||
           report_error("%s is %.1f %% slower than %s, more than the %g %% allowed", run->name,
                        100 * (after / before - 1), base->name, percent);
}

static int compare(const struct invocation *invocation, struct compared_run *runs, size_t top,
                   double percent)
{
    const struct profile *first = runs[0].profile;
    struct comparison comparison =
        comparison_new(runs, invocation->argument_count, option_text(invocation, "weak"));
    bool passed = print_comparison(invocation, &comparison, top);
    fflush(stdout);
    const struct compared_run *base = runs;
    while (base->profile != first)
        base++;
    for (size_t i = 0; !isnan(percent) && i < comparison.count; i++)
        passed &= &runs[i] == base || is_within(base, &runs[i], percent);
    comparison_free(&comparison);
    return passed ? STATUS_DONE : STATUS_FAILED;
}

/* Each --launch belongs to the path in the same place. */
static struct profile *open_run(const struct invocation *invocation, size_t index)
{
    struct invocation own = *invocation;
    own.option_count = 0;
    for (size_t i = 0, launches = 0; i < invocation->option_count; i++)
        if (strcmp(invocation->options[i].option->name, "launch") == 0 && launches++ == index) {
            own.options = &invocation->options[i];
            own.option_count = 1;
        }
    return command_open_profile(&own, invocation->arguments[index]);
}

/* Launches of one directory are told apart by their ids. The caller frees the name. */
static char *name_of_run(const struct invocation *invocation, size_t index, struct profile *profile)
{
    const char *path = invocation->arguments[index];
    for (size_t i = 0; i < invocation->argument_count; i++)
        if (i != index && strcmp(invocation->arguments[i], path) == 0 && profile_launch(profile))
            return format_text("%s (%s)", path, profile_launch(profile));
    return copy_text(path);
}

static int run(const struct invocation *invocation)
{
    int64_t top = 0;
    double percent = NAN;
    if (!option_integer(invocation, "top", 0, INT32_MAX, &top) ||
        !option_number(invocation, "fail-above", 0, 1e6, &percent))
        return STATUS_USAGE;

    size_t count = invocation->argument_count, launches = 0;
    for (size_t i = 0; i < invocation->option_count; i++)
        launches += strcmp(invocation->options[i].option->name, "launch") == 0;
    if (launches > count)
        return usage_error(invocation, "--launch is given %zu times, but there are only %zu paths",
                           launches, count);

    struct compared_run *runs = allocate(count, sizeof *runs);
    size_t opened = 0;
    for (; opened < count; opened++) {
        runs[opened].profile = open_run(invocation, opened);
        if (!runs[opened].profile)
            break;
        runs[opened].name = name_of_run(invocation, opened, runs[opened].profile);
    }
    int status = opened == count ? compare(invocation, runs, (size_t)top, percent) : STATUS_FAILED;
    for (size_t i = 0; i < opened; i++) {
        profile_close(runs[i].profile);
        free((char *)runs[i].name);
    }
    free(runs);
    return status;
}

static const struct command_option options[] = {
    {.name = "view",
     .value = "TABLE",
     .help = "print one table in full",
     .choices = "runs|functions|paths|scaling-loss|environment|messages"},
    {.name = "fail-above",
     .value = "PERCENT",
     .help = "exit with status 1 if a run is slower than the first by more than this"},
    {.name = "weak", .help = "the problem grows with the ranks, so the ideal time stays the same"},
    {.name = "top", .value = "N", .help = "show only the first N rows; 0 for all"},
    {.name = "launch",
     .value = "ID",
     .help = "which launch in the first PATH; given again, in the next (default: the latest)"},
    OPTION_FORMAT,
    {0},
};

const struct command command_diff = {
    .name = "diff",
    .summary = "compare runs, or see how a program scales",
    .arguments = "PATH PATH...",
    .min_arguments = 2,
    .max_arguments = SIZE_MAX,
    .description =
        "Shows what changed from the first run to the last: the time by function and call path, "
        "the libraries, settings and hosts around the program, and the time per message.\n"
        "Runs with different numbers of ranks make a scaling study, with the speed-up, the "
        "efficiency and the call paths that lose it.",
    .options = options,
    .example = "rankprof diff before after\n"
               "rankprof diff --fail-above 5 baseline nightly\n"
               "rankprof diff --weak ranks-16 ranks-64 ranks-256",
    .run = run,
};
