/* The views of what only TAU's profiles have: flat timers and user events. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "analysis/breakdown.h"
#include "analysis/processes.h"

enum {
    FUNCTION,
    CALLS,
    SELF_TIME,
    TOTAL_TIME,
    GROUPS,
    FILE_NAME,
    LINE
};

static const struct column timer_columns[] = {
    [FUNCTION] = {"function", UNIT_TEXT, "timer"},
    [CALLS] = {"calls", UNIT_COUNT, "calls"},
    [SELF_TIME] = {"self_time", UNIT_SECONDS, "self (sum)"},
    [TOTAL_TIME] = {"total_time", UNIT_SECONDS, "total (sum)"},
    [GROUPS] = {"groups", UNIT_TEXT, NULL},
    [FILE_NAME] = {"file", UNIT_TEXT, "where"},
    [LINE] = {"line", UNIT_INDEX, NULL},
    SPREAD_COLUMNS,
};

static bool in_group(const char *groups, const char *group)
{
    for (size_t length; groups && *groups; groups += length + (groups[length] == '|')) {
        length = strcspn(groups, "|");
        if (length == strlen(group) && strncasecmp(groups, group, length) == 0)
            return true;
    }
    return false;
}

static size_t timer_row(struct table *table, struct profile *profile, struct key_map *timers,
                        const struct timers_row *timer)
{
    size_t number = key_map_add(timers, KEY(timer->function, timer->file, timer->line));
    if (number == table->row_count) {
        struct cell *row = table_add_row(table);
        row[FUNCTION] = cell_text(table, profile_text(profile, timer->function));
        row[GROUPS] = cell_text(table, profile_text(profile, timer->groups));
        row[FILE_NAME] = cell_text(table, profile_text(profile, timer->file));
        row[LINE] = cell_rounded(timer->line ? (double)timer->line : NAN);
    }
    return number;
}

static void sum_metric(struct table *table, const char *event, const struct parts *parts)
{
    size_t exclusive = SELF_TIME, inclusive = TOTAL_TIME;
    if (event) {
        char *total = format_text("total_%s", event);
        exclusive = table_add_column(table, (struct column){event, UNIT_COUNT, event});
        inclusive = table_add_column(table, (struct column){total, UNIT_COUNT, NULL});
        free(total);
    }
    breakdown_sum(table, exclusive, parts, COLUMN_OF(timers, exclusive));
    breakdown_sum(table, inclusive, parts, COLUMN_OF(timers, inclusive));
}

static bool fill_timers(struct table *table, struct profile *profile,
                        const struct view_request *request)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection)
        return false;
    breakdown_begin(table, selection);
    const struct rows *rows = selection_rows(selection, TABLE_timers);
    struct key_map timers = {.width = 3}, events = {.width = 1};
    struct parts **parts = allocate(rows->count, sizeof *parts);
    for (size_t n = 1; n <= rows->count; n++) {
        const struct timers_row *timer = ROW(rows, timers, n);
        if (!rows->holders[n - 1] ||
            (request->group && !in_group(profile_text(profile, timer->groups), request->group)))
            continue;
        size_t event = key_map_add(&events, &timer->event);
        if (!parts[event])
            parts[event] = breakdown_parts(table, TABLE_timers);
        parts_add(parts[event], n, timer_row(table, profile, &timers, timer));
    }
    /* Every metric repeats the calls. */
    if (events.count)
        breakdown_sum(table, CALLS, parts[0], COLUMN_OF(timers, calls));
    for (size_t i = 0; i < events.count; i++)
        sum_metric(table, profile_text(profile, events.keys[i]), parts[i]);
    if (!rows->count)
        table_absent(table, "Only profiles imported from TAU have timers; see --view hotspots.");
    free(parts);
    key_map_free(&timers);
    key_map_free(&events);
    return true;
}

const struct view view_timers = {
    .name = "timers",
    .description = "the flat profile of an import from TAU, as ParaProf shows it",
    VIEW_COLUMNS(timer_columns),
    .heeds = HEEDS_RANKS | HEEDS_GROUP,
    .sort = "self_time",
    .spread = "self_time",
    .text_rows = 20,
    .fill = fill_timers,
};

enum {
    NAME,
    OCCURRENCES,
    TOTAL,
    MIN,
    MEAN,
    MAX
};

static const struct column event_columns[] = {
    [NAME] = {"name", UNIT_TEXT, "user event"},
    [OCCURRENCES] = {"occurrences", UNIT_COUNT, "occurrences"},
    [TOTAL] = {"total", UNIT_NUMBER, "total"},
    [MIN] = {"min", UNIT_NUMBER, "min"},
    [MEAN] = {"mean", UNIT_NUMBER, "mean"},
    [MAX] = {"max", UNIT_NUMBER, "max"},
};

static double event_value(uint64_t cell)
{
    return cell == FORMAT_UNKNOWN ? NAN : (double)cell / USER_EVENT_SCALE;
}

static double sum_of_known(double first, double second)
{
    return isnan(first) ? second : isnan(second) ? first : first + second;
}

static void add_event(struct cell *row, const struct user_events_row *event)
{
    double count = sum_of_known(cell_as_number(row[OCCURRENCES]), (double)event->count);
    double total = sum_of_known(event_value(event->total), -event_value(event->negative_total));
    total = sum_of_known(cell_as_number(row[TOTAL]), total);
    double min = fmin(event_value(event->smallest), -event_value(event->negative_smallest));
    double max = fmax(event_value(event->largest), -event_value(event->negative_largest));
    row[OCCURRENCES] = cell_rounded(count);
    row[TOTAL] = cell_number(total);
    row[MIN] = cell_number(fmin(cell_as_number(row[MIN]), min));
    row[MEAN] = cell_number(total / count);
    row[MAX] = cell_number(fmax(cell_as_number(row[MAX]), max));
}

static bool fill_events(struct table *table, struct profile *profile,
                        const struct view_request *request)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection)
        return false;
    const struct rows *rows = selection_rows(selection, TABLE_user_events);
    struct key_map names = {.width = 1};
    for (size_t n = 1; n <= rows->count; n++) {
        const struct user_events_row *event = ROW(rows, user_events, n);
        if (!rows->holders[n - 1])
            continue;
        size_t number = key_map_add(&names, &event->name);
        if (number == table->row_count)
            table_add_row(table)[NAME] = cell_text(table, profile_text(profile, event->name));
        add_event(table_row(table, number), event);
    }
    if (!rows->count)
        table_absent(table, "This profile has no user events, which only TAU records.");
    key_map_free(&names);
    selection_free(selection);
    return true;
}

const struct view view_events = {
    .name = "events",
    .description = "the user events of an import from TAU",
    VIEW_COLUMNS(event_columns),
    .heeds = HEEDS_RANKS,
    .sort = "name",
    .text_rows = 40,
    .fill = fill_events,
};
