/* Decides which costs a request covers, looking at each name only once. */
#include "analysis/cost_filter.h"

#include <string.h>

#include "analysis/functions.h"
#include "analysis/text.h"

enum {
    TRAIT_NAMED = 1,
    TRAIT_IN_MPI_GROUP = 2,
};

static const char *const groups[] = {"user",       "openmp",    "mpi", "point-to-point",
                                     "collective", "one-sided", "io",  "management"};

struct cost cost_of_call(const struct rows *calls, size_t number)
{
    const struct calls_row *call = ROW(calls, calls, number);
    return (struct cost){call->frame,  call->function,     call->region,
                         call->thread, call->communicator, calls->jobs[number - 1]};
}

uint64_t cost_function(struct profile *profile, const struct cost *cost)
{
    return cost->leaf ? cost->leaf : profile_node(profile, cost->node)->function;
}

const char *function_name(struct profile *profile, uint64_t function)
{
    if (function == OPENMP_LEAF)
        return "(OpenMP waiting)";
    return function ? profile_text(profile, function) : "(unknown)";
}

const char *module_name(struct profile *profile, uint64_t module)
{
    uint64_t path = module ? ROW(profile_rows(profile, TABLE_modules), modules, module)->path : 0;
    return path ? basename(profile_text(profile, path)) : NULL;
}

static unsigned traits_of(struct cost_filter *filter, uint64_t function)
{
    size_t number = key_map_add(&filter->functions, KEY(function));
    if (number == filter->traits.count) {
        const char *name = function_name(filter->profile, function);
        bool named = filter->function && function_matches(filter->function, name);
        bool grouped = filter->group && (strcmp(filter->group, "mpi") == 0 ||
                                         strcmp(filter->group, mpi_function_group(name)) == 0);
        *ARRAY_APPEND(&filter->traits) = named * TRAIT_NAMED + grouped * TRAIT_IN_MPI_GROUP;
    }
    return filter->traits.items[number];
}

bool cost_filter_names(struct cost_filter *filter, uint64_t function)
{
    return !filter->function || traits_of(filter, function) & TRAIT_NAMED;
}

/* Whether a function that a node calls is that of --function, with the callers that it names. */
static bool ends_the_path(struct cost_filter *filter, uint64_t caller, uint64_t function)
{
    if (!cost_filter_names(filter, function))
        return false;
    for (size_t i = filter->callers.count; i-- > 0;) {
        const struct node *node = profile_node(filter->profile, caller);
        if (!caller || !function_matches(filter->callers.items[i],
                                         function_name(filter->profile, node->function)))
            return false;
        caller = node->parent;
    }
    return true;
}

static bool find_function(struct cost_filter *filter)
{
    const char *path = filter->function;
    for (const char *end; (end = strstr(filter->function, PATH_SEPARATOR));) {
        *ARRAY_APPEND(&filter->callers) =
            format_text("%.*s", (int)(end - filter->function), filter->function);
        filter->function = end + strlen(PATH_SEPARATOR);
    }
    struct profile *profile = filter->profile;
    size_t count = profile_node_count(profile);
    filter->below_function = allocate(count + 1, sizeof(bool));
    bool found = !filter->callers.count && cost_filter_names(filter, OPENMP_LEAF);
    for (size_t n = 1; n <= count; n++) {
        const struct node *node = profile_node(profile, n);
        bool named = ends_the_path(filter, node->parent, node->function);
        filter->below_function[n] = named || filter->below_function[node->parent];
        found |= named || ends_the_path(filter, n, OPENMP_LEAF);
    }
    const struct rows *calls = profile_rows(profile, TABLE_calls);
    for (size_t n = 1; n <= calls->count; n++) {
        const struct calls_row *call = ROW(calls, calls, n);
        found |= ends_the_path(filter, call->frame, call->function);
    }
    if (found)
        return true;
    if (filter->callers.count > 0)
        return report_error("this profile has no call path '%s'; each function must call the next "
                            "directly, as --view tree shows",
                            path);

    struct suggestions suggestions = {.typed = filter->function};
    for (size_t i = 0; i < filter->functions.count; i++)
        suggestions_offer(&suggestions, function_name(profile, filter->functions.keys[i]));
    char *hint = suggestions_text(&suggestions, "; --view tree lists those that were seen");
    report_note("this profile has no function '%s'%s", filter->function, hint);
    free(hint);
    return false;
}

/* "libm", "m", "libm.so.6" and "libm*" all name libm.so.6. */
static bool names_module(const char *pattern, const char *name)
{
    char *stem = format_text("%.*s", (int)strcspn(name, ".-"), name);
    bool matches = function_matches(pattern, name) || function_matches(pattern, stem) ||
                   (strncmp(stem, "lib", 3) == 0 && function_matches(pattern, stem + 3));
    free(stem);
    return matches;
}

static bool find_group(struct cost_filter *filter)
{
    const struct rows *modules = profile_rows(filter->profile, TABLE_modules);
    filter->group_modules = allocate(modules->count + 1, sizeof(bool));
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (name_distance(filter->group, groups[i]) == 0) {
            filter->group = groups[i];
            memset(filter->group_modules, strcmp(groups[i], "user") == 0, modules->count + 1);
            return true;
        }
    for (size_t n = 1; n <= modules->count; n++) {
        const char *name = module_name(filter->profile, n);
        filter->group_modules[n] = name && names_module(filter->group, name);
    }
    return memchr(filter->group_modules, true, modules->count + 1) ||
           report_error("'%s' is neither a library in this profile nor one of the groups user, "
                        "openmp, mpi, point-to-point, collective, one-sided, io and management",
                        filter->group);
}

bool cost_filter_start(struct cost_filter *filter, struct profile *profile,
                       const struct view_request *request)
{
    *filter = (struct cost_filter){.profile = profile,
                                   .function = request->function,
                                   .group = request->group,
                                   .regions = regions_within(profile, request->region),
                                   .functions.width = 1};
    return (!filter->group || find_group(filter)) && (!filter->function || find_function(filter));
}

void cost_filter_free(struct cost_filter *filter)
{
    for (size_t i = 0; i < filter->callers.count; i++)
        free(filter->callers.items[i]);
    free(filter->callers.items);
    free(filter->regions);
    free(filter->below_function);
    free(filter->group_modules);
    free(filter->traits.items);
    key_map_free(&filter->functions);
}

static bool is_in_group(struct cost_filter *filter, const struct cost *cost)
{
    if (cost->leaf == OPENMP_LEAF)
        return strcmp(filter->group, "openmp") == 0;
    if (cost->leaf)
        return traits_of(filter, cost->leaf) & TRAIT_IN_MPI_GROUP;
    return filter->group_modules[profile_node(filter->profile, cost->node)->module];
}

bool cost_filter_keeps(struct cost_filter *filter, const struct cost *cost)
{
    if (!filter->regions[cost->region] || (filter->group && !is_in_group(filter, cost)))
        return false;
    return !filter->function || filter->below_function[cost->node] ||
           (cost->leaf && ends_the_path(filter, cost->node, cost->leaf));
}

bool *calls_requested(struct profile *profile, const struct view_request *request)
{
    struct cost_filter filter;
    bool *wanted = NULL;
    if (cost_filter_start(&filter, profile, request)) {
        const struct rows *calls = profile_rows(profile, TABLE_calls);
        wanted = allocate(calls->count + 1, sizeof *wanted);
        wanted[0] = !request->region && !request->function && !request->group;
        for (size_t n = 1; n <= calls->count; n++) {
            struct cost cost = cost_of_call(calls, n);
            wanted[n] = cost_filter_keeps(&filter, &cost);
        }
    }
    cost_filter_free(&filter);
    return wanted;
}
