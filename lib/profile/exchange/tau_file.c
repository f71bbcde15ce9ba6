/* The lines of a TAU text profile: header, metadata, timers and user events. */
#include "profile/exchange/tau_file.h"

#include <expat.h>
#include <string.h>

#define GROUP_START "GROUP=\""

struct metadata {
    struct tau_rank *rank;
    ARRAY(char) text; /* the attribute's name, a zero byte, and its value so far */
    size_t value_start;
    bool in_text;
};

static void start_element(void *context, const char *element, const char **attributes)
{
    (void)attributes;
    struct metadata *metadata = context;
    bool is_name = strcmp(element, "name") == 0;
    metadata->in_text = is_name || strcmp(element, "value") == 0;
    if (is_name)
        metadata->text.count = metadata->value_start = 0;
}

static void add_characters(void *context, const char *characters, int length)
{
    struct metadata *metadata = context;
    if (metadata->in_text)
        memcpy(ARRAY_EXTEND(&metadata->text, (size_t)length), characters, (size_t)length);
}

static void end_element(void *context, const char *element)
{
    struct metadata *metadata = context;
    if (!metadata->in_text)
        return;
    metadata->in_text = false;
    ARRAY_APPEND(&metadata->text);
    if (strcmp(element, "name") == 0) {
        metadata->value_start = metadata->text.count;
    } else if (metadata->value_start) {
        char *name = metadata->text.items;
        tau_rank_attribute(metadata->rank, name, trim(name + metadata->value_start));
        metadata->value_start = 0;
    }
}

/* Old versions of TAU did not escape all values, and the measurements do not depend on them. */
static void read_metadata(struct tau_rank *rank, const char *xml)
{
    struct metadata metadata = {.rank = rank};
    XML_Parser parser = XML_ParserCreate("UTF-8");
    XML_SetUserData(parser, &metadata);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, add_characters);
    if (!parser || XML_Parse(parser, xml, (int)strlen(xml), true) != XML_STATUS_OK)
        encode_attribute(rank->tree.encoder, "note", "metadata",
                         "TAU's metadata is not well-formed XML, so some of it is left out");
    XML_ParserFree(parser);
    free(metadata.text.items);
}

static bool read_header(struct text_input *input, uint64_t *count, const char **metric)
{
    char *line = text_input_line(input);
    char *kind = NULL;
    if (line && take_count(&line, count))
        kind = after_prefix(skip_blanks(line), TAU_FILE_MARK);
    if (!kind)
        return text_input_error(input, "%s; a TAU profile starts with 'N " TAU_FILE_MARK "'",
                                line ? "this is something else" : "the file is empty");
    char *named = after_prefix(kind, "_MULTI_");
    /* The old "_hw_counters" does not say which counter. */
    *metric = named ? named : *kind ? "counter" : "TIME";
    return true;
}

/* Quotes within a name are not escaped, so the name ends at the last one before `end`. */
static char *cut_name(char *line, char *end)
{
    char *quote = *line == '"' ? memrchr(line + 1, '"', (size_t)(end - line - 1)) : NULL;
    if (quote)
        *quote++ = '\0';
    return quote;
}

/* Cuts GROUP="..." from the end of a line, if it is there. */
static const char *cut_groups(char *line, char **end)
{
    size_t start_length = strlen(GROUP_START);
    char *quote = (*end)[-1] == '"' ? memrchr(line, '"', (size_t)(*end - line - 1)) : NULL;
    if (!quote || (size_t)(quote - line) < start_length ||
        memcmp(quote + 1 - start_length, GROUP_START, start_length) != 0)
        return "";
    (*end)[-1] = '\0';
    *end = quote + 1 - start_length;
    return quote + 1;
}

static bool read_timer(struct tau_rank *rank, char *line)
{
    char *end = line + rank->input.line_length;
    const char *groups = cut_groups(line, &end);
    char *numbers = cut_name(line, end);
    struct tau_row row;
    double child_calls;
    if (!numbers || !take_amount(&numbers, &row.values.calls) ||
        !take_amount(&numbers, &child_calls) || !take_amount(&numbers, &row.values.exclusive) ||
        !take_amount(&numbers, &row.values.inclusive) || !*numbers)
        return text_input_error(&rank->input, "expected a timer: \"name\" calls child-calls "
                                              "exclusive inclusive 0 GROUP=\"groups\"");
    if (!tau_values_fit(&row.values))
        return text_input_error(&rank->input, "a value is too large to be a measurement");
    row.name = tau_names_add(&rank->tree.names, line + 1, groups);
    if (!row.name)
        return text_input_error(&rank->input,
                                "the name is empty, or a path of more than %d functions",
                                IMPORT_DEPTH_LIMIT);
    *ARRAY_APPEND(&rank->tree.rows) = row;
    return true;
}

static bool read_event(struct tau_rank *rank, uint64_t thread, char *line)
{
    char *numbers = cut_name(line, line + rank->input.line_length);
    struct tau_event event;
    double sum_of_squares;
    if (!numbers || !take_amount(&numbers, &event.count) || !take_number(&numbers, &event.max) ||
        !take_number(&numbers, &event.min) || !take_number(&numbers, &event.mean) ||
        !take_number(&numbers, &sum_of_squares))
        return text_input_error(
            &rank->input, "expected a user event: \"name\" count max min mean sum-of-squares");
    tau_rank_event(rank, thread, line + 1, &event);
    return true;
}

static char *next_row(struct text_input *input)
{
    char *line;
    while ((line = text_input_line(input)) && *line == '#')
        continue;
    return line;
}

static bool is_section(char *line, const char *name, uint64_t *count)
{
    return line && take_count(&line, count) && strcmp(skip_blanks(line), name) == 0;
}

static bool ends_early(const struct text_input *input, uint64_t found, uint64_t count,
                       const char *rows)
{
    return text_input_error(input, "the %s end after %ju of the %ju that the file announces", rows,
                            (uintmax_t)found, (uintmax_t)count);
}

static bool read_events(struct tau_rank *rank, uint64_t thread)
{
    struct text_input *input = &rank->input;
    uint64_t count = 0;
    char *line = next_row(input);
    if (line && !is_section(line, "userevents", &count))
        return text_input_error(input, "expected 'N userevents' or the end of the file");
    for (uint64_t i = 0; i < count; i++) {
        if (!(line = next_row(input)))
            return ends_early(input, i, count, "user events");
        if (!read_event(rank, thread, line))
            return false;
    }
    return !next_row(input) || text_input_error(input, "expected the end of the file");
}

bool tau_file_read(struct tau_rank *rank, const struct tau_file *file)
{
    struct text_input *input = &rank->input;
    uint64_t count = 0, aggregates;
    const char *metric = NULL;
    if (!text_input_open(input, file->path) || !read_header(input, &count, &metric))
        return false;
    char *line = text_input_line(input);
    if (!line || *line != '#')
        return text_input_error(input, "expected the heading '# Name Calls Subrs Excl Incl'");
    const char *xml = file->with_metadata ? strstr(line, "<metadata>") : NULL;
    if (xml)
        read_metadata(rank, xml);

    for (uint64_t i = 0; i < count; i++) {
        line = next_row(input);
        if (!line || is_section(line, "aggregates", &aggregates))
            return ends_early(input, i, count, "timers");
        if (!read_timer(rank, line))
            return false;
    }
    if (!is_section(next_row(input), "aggregates", &aggregates) || aggregates)
        return text_input_error(input, "expected '0 aggregates' after the %ju timers",
                                (uintmax_t)count);
    tau_rank_end_metric(rank, file->thread, metric, file->first_metric);
    return !file->first_metric || read_events(rank, file->thread);
}
