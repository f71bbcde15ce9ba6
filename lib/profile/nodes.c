/* Reads the call tree of a merged file, and the source around its nodes. */
#include "profile/reader.h"

static uint64_t or_none(uint64_t cell)
{
    return cell == FORMAT_UNKNOWN ? 0 : cell;
}

static bool is_sound(struct profile *profile, const struct node *node, size_t module_count)
{
    return node->parent <= profile->node_count && profile_text(profile, node->function) &&
           node->file <= profile->texts.texts.count && node->module <= module_count;
}

static void load_nodes(struct profile *profile)
{
    size_t module_count = profile_rows(profile, TABLE_modules)->count;
    size_t count;
    uint64_t *cells = reader_table(profile, TABLE_frames, "nodes", NODE_CELLS, &count);
    profile->nodes = allocate(count + 1, sizeof *profile->nodes);
    for (const uint64_t *row = cells; profile->node_count < count; row += NODE_CELLS) {
        struct node node = {
            .parent = or_none(row[0]),
            .kind = (enum frame_kind)row[1],
            .inlined = row[2] == 1,
            .function = row[3],
            .file = or_none(row[4]),
            .line = or_none(row[5]),
            .module = or_none(row[6]),
            .offset = or_none(row[7]),
        };
        if (row[1] > FRAME_NAMED || !is_sound(profile, &node, module_count) ||
            profile->nodes[node.parent].depth >= NESTING_LIMIT || (node.inlined && !node.parent)) {
            reader_damaged(profile);
            break;
        }
        node.depth = profile->nodes[node.parent].depth + 1;
        profile->nodes[++profile->node_count] = node;
    }
    free(cells);
}

size_t profile_node_count(struct profile *profile)
{
    if (reader_begin_load(profile, &profile->has_nodes)) {
        load_nodes(profile);
        reader_end_load(profile, &profile->has_nodes);
    }
    return profile->node_count;
}

const struct node *profile_node(struct profile *profile, uint64_t cell)
{
    size_t count = profile->has_nodes ? profile->node_count : profile_node_count(profile);
    return &profile->nodes[cell <= count ? cell : 0];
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
    if (reader_begin_load(profile, &profile->has_source_lines)) {
        load_source(profile);
        reader_end_load(profile, &profile->has_source_lines);
    }
    size_t first = first_line_from(profile, file);
    *count = first_line_from(profile, file ? file + 1 : UINT64_MAX) - first;
    return profile->source_lines.items + first;
}
