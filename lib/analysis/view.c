/* The list of views, and what is done to every view's table: filters, metrics, order and length. */
#include "analysis/view.h"

#include <string.h>

#include "analysis/breakdown.h"
#include "analysis/functions.h"
#include "analysis/metric.h"
#include "analysis/processes.h"
#include "analysis/text.h"

/* clang-format off */
#define VIEWS(V)     \
    V(summary)       \
    V(findings)      \
    V(efficiency)    \
    V(waits)         \
    V(mpi)           \
    V(sites)         \
    V(sizes)         \
    V(matrix)        \
    V(communicators) \
    V(files)         \
    V(hotspots)      \
    V(lines)         \
    V(tree)          \
    V(bottom_up)     \
    V(callers)       \
    V(source)        \
    V(regions)       \
    V(counters)      \
    V(rates)         \
    V(threads)       \
    V(concurrency)   \
    V(serial)        \
    V(openmp)        \
    V(binding)       \
    V(locks)         \
    V(cache)         \
    V(memory_access) \
    V(ranks)         \
    V(values)        \
    V(thread_values) \
    V(histogram)     \
    V(clusters)      \
    V(timeline)      \
    V(status)        \
    V(jobs)          \
    V(metadata)      \
    V(timers)        \
    V(events)
/* clang-format on */

#define DECLARE(name) extern const struct view view_##name;
#define ADDRESS(name) &view_##name,
VIEWS(DECLARE)
static const struct view *const views[] = {VIEWS(ADDRESS)};

const struct view *view_at(size_t index)
{
    return index < COUNT_OF(views) ? views[index] : NULL;
}

const struct view *view_find(const char *name)
{
    const struct view *view;
    for (size_t i = 0; (view = view_at(i)); i++)
        if (name_distance(name, view->name) == 0)
            return view;
    return NULL;
}

struct view_request view_request_filters(const struct view_request *request)
{
    return (struct view_request){.ranks = request->ranks,
                                 .one_job = request->one_job,
                                 .job = request->job,
                                 .region = request->region,
                                 .function = request->function,
                                 .group = request->group};
}

static bool has_column(const struct view *view, const char *name)
{
    for (size_t i = 0; i < view->column_count; i++)
        if (strcmp(view->columns[i].name, name) == 0)
            return true;
    return false;
}

const char *view_refused_option(const struct view *view, const struct view_request *request)
{
    const struct {
        const char *option;
        bool given;
        unsigned needs;
    } filters[] = {
        {"ranks", request->ranks, HEEDS_RANKS},
        {"job", request->one_job, HEEDS_RANKS},
        {"function", request->function && !has_column(view, "function"), HEEDS_FUNCTION},
        {"function with a call path",
         request->function && strstr(request->function, PATH_SEPARATOR), HEEDS_FUNCTION},
        {"group", request->group, HEEDS_GROUP},
        {"of", request->quantity && !view->spread, HEEDS_QUANTITY},
        {"loop", request->loop, HEEDS_LOOP},
        {"cache-size", request->cache_bytes, HEEDS_CACHE_SIZE},
    };
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if (filters[i].given && !(view->heeds & filters[i].needs))
            return filters[i].option;
    return NULL;
}

static bool region_exists(struct profile *profile, const char *name)
{
    const struct rows *regions = profile_rows(profile, TABLE_regions);
    bool *within = regions_within(profile, name);
    bool exists = memchr(within, true, regions->count + 1);
    free(within);
    if (exists)
        return true;
    struct suggestions suggestions = {.typed = name};
    for (size_t n = 1; n <= regions->count; n++)
        if (ROW(regions, regions, n)->name)
            suggestions_offer(&suggestions, profile_text(profile, ROW(regions, regions, n)->name));
    char *hint = suggestions_text(&suggestions, regions->count ? "; --view regions lists them"
                                                               : ", nor any other");
    report_note("this profile has no region '%s'%s", name, hint);
    free(hint);
    return false;
}

static void keep_function(struct table *table, const char *pattern)
{
    size_t column = (size_t)table_find_column(table, "function");
    size_t *rows = allocate(table->row_count, sizeof *rows);
    size_t count = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        const char *function = cell_as_text(table_row(table, row)[column]);
        if (function && function_matches(pattern, function))
            rows[count++] = row;
    }
    if (count == 0 && table->row_count > 0)
        table_note(table, "No row has the function '%s'; * and ? are wildcards.", pattern);
    table_pick_rows(table, rows, count);
    free(rows);
}

/* Amounts go from large to small, names and ranks upwards, unless the order says otherwise. */
static bool sort_by(struct table *table, const char *order, bool show)
{
    const char *colon = strrchr(order, ':');
    bool ascending = colon && name_distance(colon + 1, "asc") == 0;
    bool descending = colon && name_distance(colon + 1, "desc") == 0;
    size_t length = ascending || descending ? (size_t)(colon - order) : strlen(order);
    char *name = format_text("%.*s", (int)length, order);
    int column = table_require_column(table, name);
    free(name);
    if (column < 0)
        return false;
    bool is_amount = unit_is_amount(table->columns[column].unit);
    table_sort(table, (size_t)column, descending || (is_amount && !ascending));
    if (show)
        table_show_column(table, (size_t)column);
    return true;
}

static bool add_spread(struct table *table, const struct view *view,
                       const struct view_request *request)
{
    if (!view->spread)
        return true;
    int column = table_require_column(table, request->quantity ? request->quantity : view->spread);
    if (column < 0)
        return false;
    if (breakdown_covers(table, (size_t)column))
        breakdown_spread(table, (size_t)column);
    else if (request->quantity)
        return report_error("'%s' is not a sum over ranks, so it has no spread; --view histogram "
                            "shows any column by rank",
                            table->columns[column].name);
    if (request->quantity) {
        table_show_column(table, (size_t)column);
        table_show_column(table, (size_t)table_find_column(table, "mean"));
        table_note(table, "The mean and maximum over ranks are those of %s.",
                   table->columns[column].name);
    }
    return true;
}

/* Whether the order or a metric may read SPREAD_COLUMNS. */
static bool needs_spread(const struct view_request *request)
{
    static const char *const words[] = {"min", "mean", "max", "deviation"};
    for (size_t i = 0; i <= request->metric_count; i++) {
        const char *text = i < request->metric_count ? request->metrics[i] : request->sort;
        for (size_t word = 0; text && word < COUNT_OF(words); word++)
            if (strcasestr(text, words[word]))
                return true;
    }
    return false;
}

static bool finish_table(struct table *table, const struct view *view,
                         const struct view_request *request)
{
    if (request->function && !(view->heeds & HEEDS_FUNCTION))
        keep_function(table, request->function);
    /* A spread reads every rank's values, so where possible it waits until rows have been cut. */
    bool spread_first = needs_spread(request);
    if (spread_first && !add_spread(table, view, request))
        return false;
    for (size_t i = 0; !(view->heeds & HEEDS_METRICS) && i < request->metric_count; i++)
        if (metric_add(table, request->metrics[i]) < 0)
            return false;
    if (view->sort && !sort_by(table, view->sort, false))
        return false;
    if (request->sort && !sort_by(table, request->sort, true))
        return false;
    if (request->top)
        table_keep_first(table, request->top);
    return spread_first || add_spread(table, view, request);
}

struct table *view_compute(const struct view *view, struct profile *profile,
                           const struct view_request *request)
{
    if (request->region && !region_exists(profile, request->region))
        return NULL;
    struct table *table = table_new(view->columns, view->column_count);
    if (view->fill(table, profile, request) &&
        (table->absent || finish_table(table, view, request)) && !profile_failed(profile)) {
        if (table->absent && profile_importer(profile))
            table_absent(table, "This profile was imported from %s, which did not record this.",
                         profile_importer(profile));
        return table;
    }
    table_free(table);
    return NULL;
}
