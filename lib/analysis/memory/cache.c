/* The view `cache`: the miss ratio for every cache size, of the program, a function or a loop. */
#include <math.h>
#include <string.h>

#include "analysis/functions.h"
#include "analysis/memory/loops.h"

enum {
    CACHE_BYTES,
    LEVEL,
    MISS_RATIO,
    BAR,
    LEAST_MISS_RATIO,
    FETCHES,
    ACCESSES,
};

static const struct column columns[] = {
    [CACHE_BYTES] = {"cache_bytes", UNIT_BYTES, "cache size"},
    [LEVEL] = {"level", UNIT_TEXT, "level"},
    [MISS_RATIO] = {"miss_ratio", UNIT_FRACTION, "miss ratio"},
    [BAR] = {"miss_share", UNIT_FRACTION, ""},
    [LEAST_MISS_RATIO] = {"least_miss_ratio", UNIT_FRACTION, "at least"},
    [FETCHES] = {"fetches", UNIT_COUNT, "fetches"},
    [ACCESSES] = {"accesses", UNIT_COUNT, NULL},
};

/* Where the bursts say nothing of a size, a smaller cache's miss ratio stands if it is this low. */
static const double negligible_ratio = 0.001;

/* Whether a path is the given one, or ends in it after a slash. */
static bool path_matches(const char *path, const char *given, size_t length)
{
    size_t whole = path ? strlen(path) : 0;
    return path && whole >= length && strncasecmp(path + whole - length, given, length) == 0 &&
           (whole == length || path[whole - length - 1] == '/');
}

/* Keeps the loops that are closed at FILE:LINE, or else those innermost around that line. */
static bool choose_loops(struct loops *chosen, const struct memory_model *model, const char *place)
{
    place += strspn(place, " ");
    const char *colon = strrchr(place, ':');
    char *end = NULL;
    uint64_t line = colon ? strtoull(colon + 1, &end, 10) : 0;
    if (line == 0 || colon == place || end[strspn(end, " ")])
        return report_error("--loop takes FILE:LINE, such as heat.c:61, not '%s'", place);
    struct loops loops = loops_find(model);
    for (size_t i = 0; i < loops.all.count + model->sites.count; i++) {
        bool by_body = i >= loops.all.count;
        if (i == loops.all.count && chosen->all.count > 0)
            break;
        uint64_t frame = by_body ? model->sites.items[i - loops.all.count].row.frame : 0;
        const struct node *node =
            by_body ? profile_node(model->profile, frame) : loops.all.items[i].branch;
        if (node->line != line ||
            !path_matches(profile_text(model->profile, node->file), place, colon - place))
            continue;
        const struct loop *loop = by_body ? loops_innermost(&loops, frame) : &loops.all.items[i];
        if (loop)
            *ARRAY_APPEND(&chosen->all) = *loop;
    }
    free(loops.all.items);
    return chosen->all.count > 0 || report_error("the bursts saw no loop at %s", place);
}

/* Code that was inlined into the function counts. */
static bool is_in_function(struct profile *profile, const struct node *node, const char *pattern)
{
    for (; node->function; node = profile_node(profile, node->parent))
        if (function_matches(pattern, profile_text(profile, node->function)))
            return true;
    return false;
}

static bool is_in_loops(const struct loops *loops, const struct node *node)
{
    for (size_t i = 0; i < loops->all.count; i++)
        if (loop_holds(&loops->all.items[i], node))
            return true;
    return false;
}

/* Adds up the curves of the chosen code, and returns its accesses. */
static double add_curves(struct curve *total, const struct memory_model *model,
                         const struct view_request *request, const struct loops *loops)
{
    double accesses = 0;
    for (size_t i = 0; i < model->sites.count; i++) {
        const struct memory_site *site = &model->sites.items[i];
        const struct node *node = profile_node(model->profile, site->row.frame);
        if ((request->function && !is_in_function(model->profile, node, request->function)) ||
            (request->loop && !is_in_loops(loops, node)))
            continue;
        accesses += site_accesses(site);
        for (size_t point = 0; point < CURVE_POINTS; point++) {
            total->fetches[point] += site->curve.fetches[point];
            total->at_least[point] += site->curve.at_least[point];
        }
    }
    return accesses;
}

static struct cell *row_for(struct table *table, uint64_t bytes)
{
    for (size_t row = 0; row < table->row_count; row++)
        if ((uint64_t)table_row(table, row)[CACHE_BYTES].integer == bytes)
            return table_row(table, row);
    struct cell *cells = table_add_row(table);
    cells[CACHE_BYTES] = cell_integer((int64_t)bytes);
    return cells;
}

static void add_sizes(struct table *table, const struct memory_model *model, uint64_t asked)
{
    for (size_t point = 0; point < CURVE_POINTS; point++)
        row_for(table, curve_point_bytes(point));
    for (size_t i = 0; i < model->cache_count; i++) {
        struct cell name = cell_format(table, "L%d", (int)model->caches[i].level);
        row_for(table, model->caches[i].bytes)[LEVEL] = name;
    }
    if (asked)
        row_for(table, asked)[LEVEL] = cell_text(table, "asked");
    table_sort(table, CACHE_BYTES, false);
}

static void set_ratios(struct table *table, const struct memory_model *model,
                       const struct curve *curve, double accesses)
{
    uint64_t judged = (uint64_t)SMALLEST_CACHE_BYTES << (model->judged_rungs - 1);
    bool any_unknown = false;
    for (size_t row = 0; row < table->row_count; row++) {
        struct cell *cells = table_row(table, row);
        uint64_t bytes = (uint64_t)cells[CACHE_BYTES].integer;
        double fetches = fmin(curve_at(curve->fetches, bytes), accesses);
        cells[ACCESSES] = cell_rounded(accesses);
        if (bytes < curve_point_bytes(0) ||
            (bytes > judged && fetches > negligible_ratio * accesses)) {
            any_unknown = true;
            continue;
        }
        cells[FETCHES] = cell_rounded(fetches);
        cells[MISS_RATIO] = cell_number(fetches / accesses);
        cells[BAR] = cell_number(fetches / fmin(curve->fetches[0], accesses));
        cells[LEAST_MISS_RATIO] =
            cell_number(fmin(curve_at(curve->at_least, bytes), accesses) / accesses);
    }
    if (any_unknown)
        table_note(table, "A size has no figure if no burst was long enough to judge it.");
}

static bool fill(struct table *table, struct profile *profile, const struct view_request *request)
{
    struct memory_model model;
    enum model_outcome outcome = model_load(&model, table, profile, request);
    if (outcome != MODEL_READY)
        return outcome == MODEL_ABSENT;
    struct loops loops = {.profile = profile};
    bool understood = !request->loop || choose_loops(&loops, &model, request->loop);
    struct curve curve = {0};
    double accesses = understood ? add_curves(&curve, &model, request, &loops) : 0;
    if (accesses > 0) {
        add_sizes(table, &model, request->cache_bytes);
        set_ratios(table, &model, &curve, accesses);
    } else {
        table_absent(table, "The bursts saw no access in that code.");
    }
    free(loops.all.items);
    model_free(&model);
    return understood;
}

const struct view view_cache = {
    .name = "cache",
    .description = "the miss ratio for every cache size",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS | HEEDS_FUNCTION | HEEDS_LOOP | HEEDS_CACHE_SIZE,
    .fill = fill,
};
