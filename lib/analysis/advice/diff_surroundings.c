/* Compares what lay around the program in two runs: the machine, the software and the settings,
 * and the time of a message. */
#include <math.h>
#include <string.h>

#include "analysis/advice/diff.h"
#include "analysis/advice/study.h"
#include "analysis/functions.h"

/* ---- The environment ---- */

/* A setting has a set of values on each side, because its ranks may differ. */
struct settings {
    struct text_pool texts;
    struct key_map names;  /* kind, name */
    struct key_map values; /* setting, value */
    ARRAY(unsigned) sides; /* by value: bit n if side n has it */
    int side;
    bool imported; /* one run is, so what it lacks may only be unrecorded */
};

static void add_value(struct settings *settings, const char *kind, const char *name,
                      const char *value)
{
    if (!kind || !name || !value)
        return;
    struct text_pool *texts = &settings->texts;
    size_t setting =
        key_map_add(&settings->names, KEY(text_pool_add(texts, kind), text_pool_add(texts, name)));
    size_t index = key_map_add(&settings->values, KEY(setting, text_pool_add(texts, value)));
    if (index >= settings->sides.count)
        ARRAY_APPEND(&settings->sides);
    settings->sides.items[index] |= 1U << settings->side;
}

static bool is_named(const char *text, const char *name)
{
    return text && strcmp(text, name) == 0;
}

static void add_attributes(struct settings *settings, const struct compared_run *run)
{
    const struct rows *rows = selection_rows(run->everyone, TABLE_attributes);
    for (size_t n = 1; n <= rows->count; n++) {
        const struct attributes_row *row = ROW(rows, attributes, n);
        const char *kind = profile_text(run->profile, row->kind);
        const char *name = profile_text(run->profile, row->name);
        const char *value = profile_text(run->profile, row->value);
        settings->imported |= is_named(kind, "import");
        /* These differ between any two runs, or are no setting. */
        if (is_named(kind, "batch") || is_named(kind, "import") ||
            (is_named(kind, "tau") && name && strcasestr(name, "time")) ||
            (is_named(kind, "option") && (is_named(name, "output") || is_named(name, "label"))))
            continue;
        if (!value || !is_named(name, "LOADEDMODULES")) {
            add_value(settings, kind, name, value);
            continue;
        }
        char *list = copy_text(value);
        for (char *rest = list, *module; (module = strsep(&rest, ":"));)
            add_value(settings, kind, "modules", module);
        free(list);
    }
}

/* A library is known by its name without the version, and told apart by its path and build. */
static void add_libraries(struct settings *settings, const struct compared_run *run)
{
    const struct rows *rows = selection_rows(run->everyone, TABLE_modules);
    for (size_t n = 1; n <= rows->count; n++) {
        const char *path = profile_text(run->profile, ROW(rows, modules, n)->path);
        const char *build = profile_text(run->profile, ROW(rows, modules, n)->build_id);
        if (!path || (!build && !strstr(path, ".so")))
            continue;
        const char *file = basename(path);
        const char *suffix = strstr(file, ".so");
        char *name =
            format_text("%.*s", (int)(suffix ? (size_t)(suffix - file) : strlen(file)), file);
        char *value = build ? format_text("%s (build %.8s)", path, build) : copy_text(path);
        add_value(settings, suffix ? "library" : "program", name, value);
        free(value);
        free(name);
    }
}

static void add_placement(struct settings *settings, const struct compared_run *run)
{
    static const struct {
        const char *kind;
        const char *name;
        size_t column;
    } fields[] = {
        {"program", "command", COLUMN_OF(process, command)},
        {"placement", "hosts", COLUMN_OF(process, host)},
        {"placement", "binding", COLUMN_OF(process, cpus)},
    };
    size_t count;
    const struct process *processes = profile_processes(run->profile, &count);
    for (size_t f = 0; f < COUNT_OF(fields); f++) {
        struct key_map seen = {.width = 1};
        for (size_t p = 0; p < count; p++)
            if (processes[p].row)
                key_map_add(&seen, (const uint64_t *)processes[p].row + fields[f].column);
        for (size_t i = 0; i < seen.count; i++)
            add_value(settings, fields[f].kind, fields[f].name,
                      profile_text(run->profile, seen.keys[i]));
        key_map_free(&seen);
    }
}

/* The first few values of a setting that one side has, and how many there are. */
struct listing {
    const char *values[4];
    size_t count;
};

static void list_value(struct listing *listing, const char *value)
{
    if (listing->count < COUNT_OF(listing->values))
        listing->values[listing->count] = value;
    listing->count++;
}

static struct cell cell_of_listing(struct table *table, const struct listing *listing)
{
    struct cell cell = cell_text(table, listing->values[0]);
    for (size_t i = 1; i < listing->count && i < COUNT_OF(listing->values); i++)
        cell = cell_format(table, "%s; %s", cell.text, listing->values[i]);
    if (listing->count > COUNT_OF(listing->values))
        cell = cell_format(table, "%s; and %zu more", cell.text,
                           listing->count - COUNT_OF(listing->values));
    return cell;
}

static void fill_environment(struct table *table, const struct comparison *comparison)
{
    struct settings settings = {.names.width = 2, .values.width = 2};
    for (settings.side = 0; settings.side < 2; settings.side++) {
        add_placement(&settings, compared_side(comparison, settings.side));
        add_attributes(&settings, compared_side(comparison, settings.side));
        add_libraries(&settings, compared_side(comparison, settings.side));
    }
    struct {
        struct listing own[2];
        struct listing common;
    } *listings = allocate(settings.names.count, sizeof *listings);
    for (size_t i = 0; i < settings.sides.count; i++) {
        const uint64_t *key = &settings.values.keys[2 * i];
        unsigned sides = settings.sides.items[i];
        list_value(sides == 3 ? &listings[key[0]].common : &listings[key[0]].own[sides - 1],
                   text_pool_get(&settings.texts, key[1]));
    }
    for (size_t i = 0; i < settings.names.count; i++) {
        size_t before = listings[i].own[0].count;
        size_t after = listings[i].own[1].count;
        if (before + after == 0 ||
            (settings.imported && !listings[i].common.count && !(before && after)))
            continue;
        struct cell *row = table_add_row(table);
        row[0] = cell_text(table, text_pool_get(&settings.texts, settings.names.keys[2 * i]));
        row[1] = cell_text(table, text_pool_get(&settings.texts, settings.names.keys[2 * i + 1]));
        row[2] = cell_of_listing(table, &listings[i].own[0]);
        row[3] = cell_of_listing(table, &listings[i].own[1]);
        row[4] = cell_of_listing(table, &listings[i].common);
    }
    free(listings);
    free(settings.sides.items);
    key_map_free(&settings.values);
    key_map_free(&settings.names);
    text_pool_free(&settings.texts);
}

static const struct column environment_columns[] = {
    {"kind", UNIT_TEXT, "kind"},   {"name", UNIT_TEXT, "name"},    {"before", UNIT_TEXT, "before"},
    {"after", UNIT_TEXT, "after"}, {"unchanged", UNIT_TEXT, NULL},
};

const struct diff_view diff_environment = {
    .name = "environment",
    .description = "what differs around the program",
    VIEW_COLUMNS(environment_columns),
    .fill = fill_environment,
};

/* ---- Messages ---- */

struct message_class {
    double calls[2];
    double time[2];
    double shortest[2];
};

struct message_classes {
    struct text_pool functions;
    struct key_map keys; /* function, bin */
    ARRAY(struct message_class) list;
};

static void add_sizes(struct message_classes *classes, const struct comparison *comparison,
                      int side)
{
    const struct compared_run *run = compared_side(comparison, side);
    const struct rows *sizes = selection_rows(run->everyone, TABLE_sizes);
    const struct rows *calls = selection_rows(run->everyone, TABLE_calls);
    for (size_t n = 1; n <= sizes->count; n++) {
        const struct sizes_row *size = ROW(sizes, sizes, n);
        const char *function =
            size->call ? profile_text(run->profile, ROW(calls, calls, size->call)->function) : NULL;
        /* A collective among more ranks is not the same message. */
        if (!function || size->bin > 63 || size->time == FORMAT_UNKNOWN ||
            (comparison->scaling && strcmp(mpi_function_group(function), "collective") == 0))
            continue;
        size_t index = key_map_add(&classes->keys,
                                   KEY(text_pool_add(&classes->functions, function), size->bin));
        if (index >= classes->list.count)
            *ARRAY_APPEND(&classes->list) = (struct message_class){.shortest = {NAN, NAN}};
        struct message_class *class = &classes->list.items[index];
        class->calls[side] += known(size->calls);
        class->time[side] += known_seconds(size->time);
        if (size->min_time != FORMAT_UNKNOWN)
            class->shortest[side] = fmin(class->shortest[side], known_seconds(size->min_time));
    }
}

enum {
    FUNCTION,
    MIN_BYTES,
    MAX_BYTES,
    CALLS,
    SHORTEST = CALLS + 2,
    MEAN = SHORTEST + 2,
    SLOWDOWN = MEAN + 2,
    NOTABLE,
};

static const struct column message_columns[] = {
    [FUNCTION] = {"function", UNIT_TEXT, "function"},
    [MIN_BYTES] = {"min_bytes", UNIT_BYTES, "from"},
    [MAX_BYTES] = {"max_bytes", UNIT_BYTES, "to"},
    [CALLS] = {"calls_before", UNIT_COUNT, NULL},
    {"calls_after", UNIT_COUNT, NULL},
    [SHORTEST] = {"shortest_before", UNIT_SECONDS, "shortest before"},
    {"shortest_after", UNIT_SECONDS, "after"},
    [MEAN] = {"mean_before", UNIT_SECONDS, "mean before"},
    {"mean_after", UNIT_SECONDS, "after"},
    [SLOWDOWN] = {"slowdown", UNIT_NUMBER, "slowdown"},
    [NOTABLE] = {"notable", UNIT_FLAG, NULL},
};

/* The shortest of many calls shows the transport, unless it is so long that all of them waited. */
static bool is_notable(const struct message_class *class, double bytes)
{
    double faster = fmin(class->shortest[0], class->shortest[1]);
    double slower = fmax(class->shortest[0], class->shortest[1]);
    return fmin(class->calls[0], class->calls[1]) >= 50 && slower >= 3 * faster + 0.5e-6 &&
           slower <= slowest_transfer(bytes);
}

static void fill_messages(struct table *table, const struct comparison *comparison)
{
    struct message_classes classes = {.keys.width = 2};
    add_sizes(&classes, comparison, 0);
    add_sizes(&classes, comparison, 1);
    bool slower = false;
    for (size_t i = 0; i < classes.list.count; i++) {
        const struct message_class *class = &classes.list.items[i];
        if (class->calls[0] == 0 || class->calls[1] == 0)
            continue;
        uint64_t limit = UINT64_C(1) << classes.keys.keys[2 * i + 1];
        struct cell *row = table_add_row(table);
        row[FUNCTION] =
            cell_text(table, text_pool_get(&classes.functions, classes.keys.keys[2 * i]));
        row[MIN_BYTES] = cell_integer((int64_t)(limit / 2));
        row[MAX_BYTES] = cell_integer((int64_t)(limit - 1));
        for (int side = 0; side < 2; side++) {
            row[CALLS + side] = cell_rounded(class->calls[side]);
            row[SHORTEST + side] = cell_number(class->shortest[side]);
            row[MEAN + side] = cell_number(class->time[side] / class->calls[side]);
        }
        row[SLOWDOWN] = cell_number(class->shortest[1] / class->shortest[0]);
        row[NOTABLE] = cell_integer(is_notable(class, (double)limit));
        slower |= row[NOTABLE].integer && class->shortest[1] > class->shortest[0];
    }
    table_sort(table, SLOWDOWN, true);
    if (table->row_count == 0)
        table_absent(table, "The runs have no timed messages of the same function and size.");
    if (slower)
        table_note(table,
                   "Messages of equal size have become much slower. MPI may have fallen back "
                   "to a slow transport, such as TCP.");
    free(classes.list.items);
    key_map_free(&classes.keys);
    text_pool_free(&classes.functions);
}

const struct diff_view diff_messages = {
    .name = "messages",
    .description = "time per message of equal size",
    VIEW_COLUMNS(message_columns),
    .fill = fill_messages,
};
