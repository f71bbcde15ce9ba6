/* The callgrind format of KCachegrind and callgrind_annotate: costs by line and by call. */
#include <inttypes.h>

#include "profile/exchange/export.h"
#include "profile/exchange/export_tree.h"

#define NO_FILE "???"
#define NOT_IN_EVENT_NAMES " !\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~"

struct writer {
    FILE *out;
    const struct export_tree *tree;
    size_t first_quantity;
    struct key_map files; /* those whose names were written */
    struct key_map functions;
};

/* A name is written once with a number, and then by its number alone. */
static void write_name(struct writer *writer, const char *key, struct key_map *known, uint64_t cell,
                       const char *otherwise)
{
    size_t count = known->count, number = key_map_add(known, &cell);
    fprintf(writer->out, "%s=(%zu)", key, number + 1);
    if (number == count) {
        const char *text = profile_text(writer->tree->profile, cell);
        char *name = export_name(text && *text ? text : otherwise, "", 0);
        fprintf(writer->out, " %s", name);
        free(name);
    }
    fputc('\n', writer->out);
}

static void write_function(struct writer *writer, const struct export_place *place, bool called)
{
    write_name(writer, called ? "cfi" : "fl", &writer->files, place->file, NO_FILE);
    write_name(writer, called ? "cfn" : "fn", &writer->functions, place->function,
               EXPORT_ROOT_NAME);
}

static bool has_costs(const struct writer *writer, const uint64_t *values)
{
    for (size_t i = 0; i < writer->tree->quantity_count; i++)
        if (values[i])
            return true;
    return false;
}

static void write_costs(const struct writer *writer, const uint64_t *values)
{
    for (size_t i = writer->first_quantity; i < writer->tree->quantity_count; i++)
        fprintf(writer->out, " %" PRIu64, values[i]);
    fprintf(writer->out, " %" PRIu64 "\n", values[QUANTITY_CALLS]);
}

static void write_header(const struct writer *writer, const uint64_t *totals)
{
    const struct export_tree *tree = writer->tree;
    fputs("# callgrind format\nversion: 1\ncreator: rankprof\n", writer->out);
    const struct process_row *first = profile_processes(tree->profile, &(size_t){0})->row;
    if (first && first->command) {
        char *command = export_name(profile_text(tree->profile, first->command), "", 0);
        fprintf(writer->out, "cmd: %s\n", command);
        free(command);
    }
    fputs("positions: line\n", writer->out);
    fputs(tree->has_time ? "event: ns : Time in nanoseconds\nevents: ns" : "events:", writer->out);
    for (size_t i = 0; i < tree->events.count; i++) {
        char *name =
            export_name(profile_text(tree->profile, tree->events.keys[i]), NOT_IN_EVENT_NAMES, '_');
        fprintf(writer->out, " %s", name);
        free(name);
    }
    fputs(" MPI_calls\nsummary:", writer->out);
    write_costs(writer, totals);
}

static void write_place(struct writer *writer, size_t number, const uint64_t *self,
                        const uint64_t *inclusive)
{
    const struct export_place *place = &writer->tree->places.items[number];
    const struct export_place *caller = &writer->tree->places.items[place->parent];
    if (has_costs(writer, self)) {
        fputc('\n', writer->out);
        write_function(writer, place, false);
        fprintf(writer->out, "%" PRIu64, place->line);
        write_costs(writer, self);
    }
    if (place->parent && has_costs(writer, inclusive)) {
        fputc('\n', writer->out);
        write_function(writer, caller, false);
        write_function(writer, place, true);
        /* Only MPI calls are counted, and a count of 0 would make this the caller's own cost. */
        fprintf(writer->out, "calls=%" PRIu64 " %" PRIu64 "\n%" PRIu64,
                self[QUANTITY_CALLS] ? self[QUANTITY_CALLS] : 1, place->line, caller->line);
        write_costs(writer, inclusive);
    }
}

bool export_callgrind(struct selection *selection, const char *output)
{
    struct export_tree tree = export_tree_new(selection->profile, true);
    size_t width = tree.quantity_count;
    uint64_t *self = export_totals(&tree, selection);
    uint64_t *inclusive = export_totals(&tree, selection);
    for (size_t place = tree.places.count; --place > 0;)
        for (size_t i = 0; i < width; i++)
            inclusive[tree.places.items[place].parent * width + i] += inclusive[place * width + i];

    struct writer writer = {.out = export_open(output),
                            .tree = &tree,
                            .first_quantity =
                                tree.has_time ? QUANTITY_TIME : QUANTITY_FIRST_COUNTER,
                            .files.width = 1,
                            .functions.width = 1};
    if (writer.out) {
        write_header(&writer, inclusive);
        for (size_t place = 0; place < tree.places.count; place++)
            write_place(&writer, place, self + place * width, inclusive + place * width);
    }
    key_map_free(&writer.files);
    key_map_free(&writer.functions);
    free(self);
    free(inclusive);
    export_tree_free(&tree);
    return writer.out && export_close(writer.out, output);
}
