/* rankprof report: prints one view of a profile. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "analysis/metric.h"
#include "analysis/text.h"
#include "analysis/warnings.h"
#include "format/rank_list.h"
#include "profile/profile.h"
#include "rankprof/command.h"

static const struct view *chosen_view(const struct invocation *invocation)
{
    const char *name = option_text(invocation, "view");
    const struct view *view = view_find(name ? name : "summary");
    if (view)
        return view;
    struct suggestions suggestions = {.typed = name};
    for (size_t i = 0; view_at(i); i++)
        suggestions_offer(&suggestions, view_at(i)->name);
    char *hint = suggestions_text(&suggestions, "");
    usage_error(invocation, "there is no view '%s'%s", name, hint);
    free(hint);
    return NULL;
}

/* Reads "32768", "32K", "1.25 MiB" or "8mb". Caches are sized in powers of two, however spelt. */
static bool parse_size(const char *text, uint64_t *bytes)
{
    static const char prefixes[] = "kmg";
    char *end;
    double value = strtod(text, &end);
    end += strspn(end, " ");
    const char *prefix = *end ? strchr(prefixes, tolower((unsigned char)*end)) : NULL;
    if (prefix) {
        value = ldexp(value, 10 * (int)(prefix - prefixes + 1));
        end++;
    }
    bool unit_fits = name_distance(end, "") == 0 || name_distance(end, "b") == 0 ||
                     (prefix && name_distance(end, "ib") == 0);
    if (!unit_fits || !(value >= 64 && value <= 0x1p40))
        return false;
    *bytes = (uint64_t)value;
    return true;
}

/* Fills in all but the metrics. */
static int read_request(const struct invocation *invocation, const struct view *view,
                        struct view_request *request)
{
    for (size_t i = 0; i < invocation->option_count; i++)
        if (!*invocation->options[i].value)
            return usage_error(invocation, "--%s is empty", invocation->options[i].option->name);
    int64_t job = -1;
    int64_t top = command_prints_text(invocation) ? (int64_t)view->text_rows : 0;
    if (!option_integer(invocation, "job", 0, INT32_MAX, &job) ||
        !option_integer(invocation, "top", 0, INT32_MAX, &top))
        return STATUS_USAGE;
    *request = (struct view_request){
        .ranks = option_text(invocation, "ranks"),
        .one_job = job >= 0,
        .job = job >= 0 ? (uint32_t)job : 0,
        .region = option_text(invocation, "region"),
        .function = option_text(invocation, "function"),
        .group = option_text(invocation, "group"),
        .quantity = option_text(invocation, "of"),
        .loop = option_text(invocation, "loop"),
        .for_text = command_prints_text(invocation),
        .sort = option_text(invocation, "sort"),
        .top = (size_t)top,
    };
    if (request->ranks && name_distance(request->ranks, "all") == 0)
        request->ranks = NULL;
    if (request->ranks && !rank_list_is_valid(request->ranks))
        return usage_error(invocation, "--ranks takes a list such as 0-7,12,16-64:4, not '%s'",
                           request->ranks);
    const char *size = option_text(invocation, "cache-size");
    if (size && !parse_size(size, &request->cache_bytes))
        return usage_error(invocation, "--cache-size takes a size such as 32K or 8M, not '%s'",
                           size);
    const char *refused = view_refused_option(view, request);
    if (refused)
        return usage_error(invocation,
                           "--%s does not apply to the %s view; choose another with --view",
                           refused, view->name);
    return STATUS_DONE;
}

/* Returns a table of the listed columns alone, whose cells point into `table`; NULL on error. */
static struct table *narrowed(const struct table *table, const char *list)
{
    struct table *result = table_new(NULL, 0);
    for (size_t row = 0; row < table->row_count; row++)
        table_add_row(result);
    result->rows_left_out = table->rows_left_out;
    for (size_t i = 0; i < table->note_count; i++)
        table_note(result, "%s", table->notes[i]);
    char *names = copy_text(list);
    for (char *rest = names; rest;) {
        int source = table_require_column(table, strsep(&rest, ","));
        if (source < 0) {
            table_free(result);
            result = NULL;
            break;
        }
        struct column description = {table->columns[source].name, table->columns[source].unit,
                                     NULL};
        size_t column = table_add_column(result, description);
        table_show_column(result, column);
        for (size_t row = 0; row < table->row_count; row++)
            table_row(result, row)[column] = table_row(table, row)[source];
    }
    free(names);
    return result;
}

static bool print_table(const struct invocation *invocation, const struct view *view,
                        const struct table *table)
{
    const char *columns = option_text(invocation, "columns");
    if (!columns || table->absent) {
        command_print_view(invocation, view, table);
        return true;
    }
    struct table *chosen = narrowed(table, columns);
    if (!chosen)
        return false;
    command_print_table(invocation, view->name, chosen);
    table_free(chosen);
    return true;
}

static int run_report(const struct invocation *invocation)
{
    const struct view *view = chosen_view(invocation);
    struct view_request request;
    if (!view || read_request(invocation, view, &request) != STATUS_DONE)
        return STATUS_USAGE;
    struct profile *profile = command_open_profile(invocation, invocation->arguments[0]);
    if (!profile)
        return STATUS_FAILED;

    ARRAY(const char *) metrics = {0};
    for (size_t i = 0; i < invocation->option_count; i++)
        if (strcmp(invocation->options[i].option->name, "metric") == 0)
            *ARRAY_APPEND(&metrics) = invocation->options[i].value;
    request.metrics = metrics.items;
    request.metric_count = metrics.count;

    struct table *table = view_compute(view, profile, &request);
    if (table && !table->absent && table_find_column(table, "warnings") < 0)
        note_incomplete_run(table, profile);
    bool printed = table && print_table(invocation, view, table);
    table_free(table);
    free(metrics.items);
    /* With a sound profile, only a request for what it does not have can fail. */
    int failure = profile_failed(profile) ? STATUS_FAILED : STATUS_USAGE;
    profile_close(profile);
    return printed ? STATUS_DONE : failure;
}

static const struct command_option options[] = {
    {"view", 'v', .value = "VIEW", .help = "what to show (default: summary)"},
    {"ranks", .value = "LIST", .help = "only these ranks, such as 0-7,12 or 0-1023:64"},
    {"job", .value = "N", .help = "only this job: 0 was launched, later ones were spawned"},
    {"region", .value = "NAME", .help = "only what happened in this region of the program"},
    {"function", .value = "NAME",
     .help = "only this function, or a call path such as 'solve => MPI_Wait'; * and ? are "
             "wildcards"},
    {"group", .value = "GROUP",
     .help = "only functions of this group: user, openmp, mpi, point-to-point, collective, "
             "one-sided, io, management, or the name of a library"},
    {"metric", .value = "EXPR",
     .help = "add a column, such as 'per_call = time / calls'; may be repeated"},
    {"of", .value = "COLUMN",
     .help = "the column whose spread or histogram over ranks is shown (default: the time)"},
    {"sort", .value = "COLUMN", .help = "order the rows; add :asc or :desc to set the direction"},
    {"top", .value = "N",
     .help =
         "only the first N rows, or all for 0 (default: a screenful of text; all as JSON or CSV)"},
    {"columns", .value = "LIST", .help = "only these columns, in this order"},
    {"cache-size", .value = "SIZE",
     .help = "judge memory accesses for a cache of this size, such as 1M"},
    {"loop", .value = "FILE:LINE", .help = "only the memory accesses of this loop"},
    OPTION_FORMAT,
    OPTION_LAUNCH,
    {0},
};

const struct command command_report = {
    .name = "report",
    .summary = "show where the time went, and what to change",
    .arguments = "PATH",
    .min_arguments = 1,
    .max_arguments = 1,
    .description =
        "PATH is a result directory, which is merged when needed, or a merged file. Without "
        "--view, "
        "a summary fills one screen.\n"
        "In JSON and CSV, times are seconds summed over the chosen ranks unless named otherwise, "
        "and fractions run from 0 to 1. What was not measured is null in JSON, empty in CSV and "
        "a dash in text. `rankprof explain TERM` describes any view or column.",
    .options = options,
    .example = "rankprof report result\n"
               "rankprof report result --view sites --ranks 0-7 --top 10\n"
               "rankprof report result --view source --function solve\n"
               "rankprof report result --view mpi --metric 'each = time / calls' --sort each\n"
               "rankprof report result --view matrix --format csv > matrix.csv",
    .run = run_report,
};
