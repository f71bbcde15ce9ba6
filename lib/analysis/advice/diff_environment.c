/* Compares what lay around the program in two runs: the machine, the software and the settings. */
#include <string.h>

#include "analysis/advice/diff.h"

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
