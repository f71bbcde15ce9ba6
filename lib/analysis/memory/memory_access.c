/* The view `memory-access`: the wasteful access patterns, by their share of the fetches. */

#include "analysis/layout.h"
#include "analysis/memory/patterns.h"
#include "analysis/text.h"

enum {
    KIND,
    FUNCTION,
    FILE_NAME,
    LINE,
    LOOP_FILE,
    LOOP_LINE,
    OTHER_FILE,
    OTHER_LINE,
    DATA,
    CACHE_BYTES,
    FETCH_SHARE,
    UTILIZATION,
    WRITE_UTILIZATION,
    FETCHES,
    PREDICTED_FETCHES,
    GAIN,
    MESSAGE,
    ADVICE,
};

static const struct column columns[] = {
    [KIND] = {"kind", UNIT_TEXT, "pattern"},
    [FUNCTION] = {"function", UNIT_TEXT, "function"},
    [FILE_NAME] = {"file", UNIT_TEXT, "where"},
    [LINE] = {"line", UNIT_INDEX, NULL},
    [LOOP_FILE] = {"loop_file", UNIT_TEXT, NULL},
    [LOOP_LINE] = {"loop_line", UNIT_INDEX, NULL},
    [OTHER_FILE] = {"other_file", UNIT_TEXT, NULL},
    [OTHER_LINE] = {"other_line", UNIT_INDEX, NULL},
    [DATA] = {"data", UNIT_TEXT, NULL},
    [CACHE_BYTES] = {"cache_bytes", UNIT_BYTES, "cache"},
    [FETCH_SHARE] = {"fetch_share", UNIT_FRACTION, "fetches"},
    [UTILIZATION] = {"utilization", UNIT_FRACTION, "used"},
    [WRITE_UTILIZATION] = {"write_utilization", UNIT_FRACTION, NULL},
    [FETCHES] = {"fetches", UNIT_COUNT, NULL},
    [PREDICTED_FETCHES] = {"predicted_fetches", UNIT_COUNT, NULL},
    [GAIN] = {"gain", UNIT_SECONDS, "gain"},
    [MESSAGE] = {"message", UNIT_TEXT, NULL},
    [ADVICE] = {"advice", UNIT_TEXT, NULL},
};

/* Sets a file's cell and the line's after it. */
static void set_place(struct table *table, struct cell *cells, struct profile *profile,
                      const struct node *node)
{
    cells[0] = cell_text(table, profile_text(profile, node->file));
    if (node->line)
        cells[1] = cell_known(node->line);
}

static void add_pattern(struct table *table, const struct pattern_search *search,
                        const struct pattern *pattern)
{
    struct profile *profile = search->model->profile;
    const struct evidence *evidence = &pattern->evidence;
    const struct node *node = profile_node(profile, evidence->frame);
    struct pattern_words words = pattern_words(table, search, pattern);
    struct cell *cells = table_add_row(table);
    cells[KIND] = cell_text(table, pattern_kind_name(pattern->kind));
    cells[FUNCTION] = cell_text(table, profile_text(profile, node->function));
    set_place(table, &cells[FILE_NAME], profile, node);
    if (pattern->loop)
        set_place(table, &cells[LOOP_FILE], profile, pattern->loop->branch);
    set_place(table, &cells[OTHER_FILE], profile, profile_node(profile, evidence->other_frame));
    cells[DATA] = cell_text(table, words.data);
    if (pattern->cache_bytes)
        cells[CACHE_BYTES] = cell_known(pattern->cache_bytes);
    cells[FETCH_SHARE] = cell_number(pattern->fetch_share);
    cells[UTILIZATION] = cell_number(evidence->utilization);
    cells[WRITE_UTILIZATION] = cell_number(evidence->written);
    cells[FETCHES] = cell_rounded(evidence->fetches);
    cells[PREDICTED_FETCHES] = cell_rounded(evidence->fetches - evidence->saved);
    cells[GAIN] = cell_number(pattern->gain);
    cells[MESSAGE] = cell_text(table, words.message);
    cells[ADVICE] = cell_text(table, words.advice);
}

static bool fill(struct table *table, struct profile *profile, const struct view_request *request)
{
    struct memory_model model;
    enum model_outcome outcome = model_load(&model, table, profile, request);
    if (outcome != MODEL_READY)
        return outcome == MODEL_ABSENT;
    struct pattern_search search = patterns_find(&model, request->cache_bytes);
    for (size_t i = 0; i < search.patterns.count; i++)
        add_pattern(table, &search, &search.patterns.items[i]);
    patterns_free(&search);
    if (request->cache_bytes && rung_of(request->cache_bytes) >= model.judged_rungs)
        table_note(table, "The bursts saw too few misses to judge a cache of that size.");
    model_free(&model);
    return true;
}

static void print(FILE *out, const struct table *table, const struct text_style *style)
{
    enum {
        INDENT = 4
    };
    if (table->row_count == 0) {
        fputs("No wasteful access pattern was found.\n", out);
        return;
    }
    layout_table(out, table, style);
    for (size_t row = 0; row < table->row_count; row++) {
        const struct cell *cells = table_row(table, row);
        fprintf(out, "\n%2zu. %s%s%s\n", row + 1, ink(style, INK_BOLD), cells[KIND].text,
                ink(style, INK_PLAIN));
        for (size_t column = MESSAGE; column <= ADVICE; column++) {
            fprintf(out, "%*s", INDENT, "");
            text_wrap(out, cells[column].text, INDENT, style->width);
        }
    }
}

const struct view view_memory_access = {
    .name = "memory-access",
    .description = "loops that waste the cache, and what to change",
    VIEW_COLUMNS(columns),
    .heeds = HEEDS_RANKS | HEEDS_CACHE_SIZE,
    .sort = "fetch_share",
    .text_rows = 10,
    .fill = fill,
    .print = print,
};
