/* Compares the time of a message of equal function and size in two runs. */
#include <math.h>
#include <string.h>

#include "analysis/advice/diff.h"
#include "analysis/advice/study.h"
#include "analysis/functions.h"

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
