/* Finds the regions that a name stands for, and the rows and processes that belong to them. */
#include <string.h>

#include "analysis/processes.h"
#include "analysis/text.h"

char *region_path(struct profile *profile, uint64_t region)
{
    const struct rows *regions = profile_rows(profile, TABLE_regions);
    char *path = NULL;
    for (; region; region = ROW(regions, regions, region)->parent) {
        const char *name = profile_text(profile, ROW(regions, regions, region)->name);
        char *longer = format_text("/%s%s", name ? name : "", path ? path : "");
        free(path);
        path = longer;
    }
    return path;
}

static bool region_has_name(struct profile *profile, uint64_t region, const char *wanted,
                            int (*compare)(const char *, const char *))
{
    const struct rows *regions = profile_rows(profile, TABLE_regions);
    const char *name = profile_text(profile, ROW(regions, regions, region)->name);
    if (name && compare(name, wanted) == 0)
        return true;
    if (!strchr(wanted, '/'))
        return false;
    char *path = region_path(profile, region);
    bool equal = compare(path, wanted) == 0 || compare(path + 1, wanted) == 0;
    free(path);
    return equal;
}

static int compare_loosely(const char *first, const char *second)
{
    return name_distance(first, second) != 0;
}

bool *regions_within(struct profile *profile, const char *name)
{
    const struct rows *regions = profile_rows(profile, TABLE_regions);
    bool *within = allocate(regions->count + 1, sizeof *within);
    within[0] = !name;
    /* Letter case and blanks only tell regions apart where one is spelt exactly as asked. */
    bool exact = false;
    for (size_t n = 1; name && !exact && n <= regions->count; n++)
        exact = region_has_name(profile, n, name, strcmp);
    for (size_t n = 1; n <= regions->count; n++)
        within[n] = !name || within[ROW(regions, regions, n)->parent] ||
                    region_has_name(profile, n, name, exact ? strcmp : compare_loosely);
    return within;
}

bool *regions_outermost(struct profile *profile, const char *name)
{
    const struct rows *regions = profile_rows(profile, TABLE_regions);
    bool *chosen = regions_within(profile, name);
    for (size_t n = regions->count; n > 0; n--)
        chosen[n] &= !chosen[ROW(regions, regions, n)->parent];
    return chosen;
}

bool *rows_in_regions(struct profile *profile, enum table_id table, bool *regions)
{
    size_t column = 0;
    while (format_tables[table].columns[column].type != TYPE_REGION)
        column++;
    const struct rows *rows = profile_rows(profile, table);
    bool *wanted = allocate(rows->count, sizeof *wanted);
    for (size_t i = 0; i < rows->count; i++)
        wanted[i] = regions[rows->cells[i * rows->width + column]];
    free(regions);
    return wanted;
}

struct selection *request_selection_in_region(struct profile *profile,
                                              const struct view_request *request, size_t column)
{
    struct selection *selection = request_selection(profile, request);
    if (!selection || !request->region)
        return selection;
    bool *within = regions_within(profile, request->region);
    const struct rows *visits = profile_rows(profile, TABLE_region_times);
    struct member *members = allocate(visits->count, sizeof *members);
    struct grouping grouping = {TABLE_region_times, column, members, .group_count = 1};
    for (size_t n = 1; n <= visits->count; n++)
        if (within[ROW(visits, region_times, n)->region])
            members[grouping.member_count++].row = (uint32_t)n;
    uint64_t *values = selection_values(selection, &grouping);
    size_t count;
    profile_processes(profile, &count);
    bool *chosen = allocate(count, sizeof *chosen);
    for (size_t process = 0; process < count; process++)
        chosen[process] = values[process] != FORMAT_UNKNOWN && values[process] > 0;
    selection_free(selection);
    selection = selection_of(profile, chosen);
    free(chosen);
    free(values);
    free(members);
    free(within);
    return selection;
}
