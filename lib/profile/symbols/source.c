/* Copies the source around sampled lines and call sites into the profile. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "profile/symbols/tree.h"

enum {
    CONTEXT_LINES = 12,
    LINE_BYTE_LIMIT = 1000,
    SOURCE_BYTE_LIMIT = 64 << 20,
    /* Clocks of file servers differ, and a generated source is written just before its binary. */
    CLOCK_SLACK_SECONDS = 1,
};

struct mention {
    uint64_t file;
    uint64_t line;
    time_t built;
};

struct wanted_source {
    const char *path;
    time_t built;
    FILE *stream;
    bool changed;
};

static int compare_mentions(const void *first, const void *second)
{
    const struct mention *left = first;
    const struct mention *right = second;
    if (left->file != right->file)
        return left->file < right->file ? -1 : 1;
    return (left->line > right->line) - (left->line < right->line);
}

static bool try_source(const char *candidate, void *context)
{
    struct wanted_source *wanted = context;
    struct stat status;
    if (stat(candidate, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size ||
        status.st_size > SOURCE_BYTE_LIMIT)
        return false;
    /* Lines of an edited file are not the ones that ran. A copy that the user points to is taken on
     * trust, since copying renews the date. */
    if (strcmp(candidate, wanted->path) == 0 &&
        status.st_mtime > wanted->built + CLOCK_SLACK_SECONDS) {
        wanted->changed = wanted->built != 0;
        return false;
    }
    wanted->stream = fopen(candidate, "re");
    return wanted->stream != NULL;
}

static char *copy_line(const char *text, uint64_t number)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (number == 1 && strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    size_t length = strcspn(text, "\r\n");
    if (length > LINE_BYTE_LIMIT)
        for (length = LINE_BYTE_LIMIT; length && (text[length] & 0xc0) == 0x80;)
            length--;
    return must_have(strndup(text, length));
}

static void read_lines(struct source *source, FILE *stream, const struct mention *mention,
                       const struct mention *end)
{
    char *text = NULL;
    size_t capacity = 0;
    for (uint64_t number = 1; getline(&text, &capacity, stream) >= 0; number++) {
        while (mention < end && mention->line + CONTEXT_LINES < number)
            mention++;
        if (mention == end)
            break;
        if (mention->line <= number + CONTEXT_LINES)
            *ARRAY_APPEND(&source->lines) =
                (struct source_line){mention->file, number, copy_line(text, number)};
    }
    free(text);
}

static bool recall_lines(struct source *source, struct profile *earlier, const char *path,
                         uint64_t file)
{
    uint64_t earlier_file = earlier ? profile_find_text(earlier, path) : 0;
    size_t count = 0;
    const struct source_line *lines =
        earlier_file ? profile_source(earlier, earlier_file, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        *ARRAY_APPEND(&source->lines) =
            (struct source_line){file, lines[i].line, copy_text(lines[i].text)};
    return count > 0;
}

struct source source_collect(const struct tree *tree, const struct text_pool *texts,
                             struct profile *earlier, const char *search_path)
{
    struct mention *mentions = allocate(tree->nodes.count, sizeof *mentions);
    struct mention *last = mentions;
    struct key_map seen = {.width = 3};
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.items[i];
        if (node->kind == FRAME_ADDRESS && node->file && node->line &&
            key_map_add(&seen, KEY(node->file, node->line, node->module)) ==
                (size_t)(last - mentions))
            *last++ = (struct mention){node->file, node->line, tree->modules[node->module].built};
    }
    key_map_free(&seen);
    qsort(mentions, (size_t)(last - mentions), sizeof *mentions, compare_mentions);

    struct source source = {0};
    const char *first_changed = NULL;
    size_t changed = 0;
    for (struct mention *first = mentions, *end = first; first < last; first = end) {
        struct wanted_source wanted = {.path = text_pool_get(texts, first->file)};
        for (; end < last && end->file == first->file; end++)
            wanted.built = end->built > wanted.built ? end->built : wanted.built;
        if (search_for_file(wanted.path, search_path, try_source, &wanted)) {
            read_lines(&source, wanted.stream, first, end);
            fclose(wanted.stream);
        } else if (!recall_lines(&source, earlier, wanted.path, first->file) && wanted.changed &&
                   strncmp(wanted.path, "/usr/", strlen("/usr/")) != 0 && !changed++) {
            first_changed = wanted.path;
        }
    }
    if (changed)
        report_note("%s%s changed after the program was built, so %s text is left out",
                    first_changed, changed > 1 ? " and other files" : "",
                    changed > 1 ? "their" : "its");
    free(mentions);
    return source;
}

void source_free(struct source *source)
{
    for (size_t i = 0; i < source->lines.count; i++)
        free((void *)source->lines.items[i].text);
    free(source->lines.items);
}
