/* Folded stacks for flame graphs: "main;solve;MPI_Send 1234", in microseconds. */
#include <inttypes.h>

#include "profile/exchange/export.h"
#include "profile/exchange/export_tree.h"

static void write_stack(FILE *out, const struct export_tree *tree, char *const *names,
                        size_t *stack, size_t place)
{
    size_t depth = 0;
    do
        stack[depth++] = place;
    while ((place = tree->places.items[place].parent));
    while (depth--) {
        fputs(names[stack[depth]], out);
        fputc(depth ? ';' : ' ', out);
    }
}

static bool write_stacks(const struct export_tree *tree, const uint64_t *values, const char *output)
{
    FILE *out = export_open(output);
    if (!out)
        return false;
    size_t count = tree->places.count;
    char **names = allocate(count, sizeof *names);
    size_t *stack = allocate(count, sizeof *stack);
    for (size_t place = 0; place < count; place++) {
        const char *function = profile_text(tree->profile, tree->places.items[place].function);
        names[place] = export_name(function ? function : EXPORT_ROOT_NAME, ";", ':');
        uint64_t time = values[place * tree->quantity_count + QUANTITY_TIME];
        uint64_t microseconds = time / 1000 + (time % 1000 >= 500);
        if (microseconds) {
            write_stack(out, tree, names, stack, place);
            fprintf(out, "%" PRIu64 "\n", microseconds);
        }
    }
    for (size_t place = 0; place < count; place++)
        free(names[place]);
    free(names);
    free(stack);
    return export_close(out, output);
}

bool export_folded(struct selection *selection, const char *output)
{
    struct export_tree tree = export_tree_new(selection->profile, false);
    uint64_t *values = export_totals(&tree, selection);
    bool done = tree.has_time ? write_stacks(&tree, values, output)
                              : report_error("this profile has no times to make folded stacks of");
    free(values);
    export_tree_free(&tree);
    return done;
}
