/* Reads the call tree of a merged file, and the source around its nodes. */
#include "profile/reader.h"

static uint64_t column_reference(sqlite3_stmt *query, int column)
{
    return (uint64_t)sqlite3_column_int64(query, column);
}

static bool is_sound(struct profile *profile, const struct node *node, size_t module_count)
{
    return node->parent < profile->nodes.count && profile_text(profile, node->function) &&
           node->file <= profile->texts.texts.count && node->module <= module_count;
}

static void load_nodes(struct profile *profile)
{
    ARRAY(uint16_t) depths = {0};
    ARRAY_APPEND(&depths);
    ARRAY_APPEND(&profile->nodes);
    size_t module_count = profile_rows(profile, TABLE_modules)->count;
    sqlite3_stmt *query = reader_query(
        profile,
        "SELECT parent, kind, inlined, function, file, line, module, offset FROM stored_nodes");
    while (reader_step(profile, query)) {
        uint64_t kind = column_reference(query, 1);
        struct node node = {
            .parent = column_reference(query, 0),
            .kind = (enum frame_kind)kind,
            .inlined = column_reference(query, 2),
            .function = column_reference(query, 3),
            .file = column_reference(query, 4),
            .line = column_reference(query, 5),
            .module = column_reference(query, 6),
            .offset = column_reference(query, 7),
        };
        if (kind > FRAME_NAMED || !is_sound(profile, &node, module_count) ||
            depths.items[node.parent] >= NESTING_LIMIT || (node.inlined && !node.parent)) {
            reader_damaged(profile);
            break;
        }
        uint16_t depth = depths.items[node.parent] + 1;
        *ARRAY_APPEND(&depths) = depth;
        *ARRAY_APPEND(&profile->nodes) = node;
    }
    sqlite3_finalize(query);
    free(depths.items);
}

size_t profile_node_count(struct profile *profile)
{
    if (!profile->nodes.count)
        load_nodes(profile);
    return profile->nodes.count - 1;
}

const struct node *profile_node(struct profile *profile, uint64_t cell)
{
    size_t count = profile_node_count(profile);
    return &profile->nodes.items[cell <= count ? cell : 0];
}

static void load_source(struct profile *profile)
{
    sqlite3_stmt *query = reader_query(profile, "SELECT file, line, text FROM stored_source");
    struct source_line previous = {0};
    ARRAY_EXTEND(&profile->source_lines, 0);
    while (reader_step(profile, query)) {
        struct source_line line = {column_cell(query, 0), column_cell(query, 1),
                                   column_text(query, 2)};
        if (!line.text || !profile_text(profile, line.file) || line.file < previous.file ||
            (line.file == previous.file && line.line <= previous.line)) {
            reader_damaged(profile);
        } else {
            line.text = copy_text(line.text);
            *ARRAY_APPEND(&profile->source_lines) = previous = line;
        }
    }
    sqlite3_finalize(query);
    profile->has_source_lines = true;
}

static size_t first_line_from(const struct profile *profile, uint64_t file)
{
    size_t low = 0;
    for (size_t high = profile->source_lines.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (profile->source_lines.items[middle].file < file)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct source_line *profile_source(struct profile *profile, uint64_t file, size_t *count)
{
    if (!profile->has_source_lines)
        load_source(profile);
    size_t first = first_line_from(profile, file);
    *count = first_line_from(profile, file ? file + 1 : UINT64_MAX) - first;
    return profile->source_lines.items + first;
}
