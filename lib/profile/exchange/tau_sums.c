/* Names a profile's timers and paths as TAU does, and sums their values for one thread. */
#include "profile/exchange/tau_sums.h"

#include <errno.h>
#include <sys/stat.h>

#include "profile/exchange/export.h"
#include "profile/exchange/tau_names.h"

static char *timer_name(struct profile *profile, const struct export_place *place)
{
    const char *function = profile_text(profile, place->function);
    const char *file = profile_text(profile, place->file);
    /* Hatchet fails on the position if a brace comes before it or a blank within it. */
    if (file && (strchr(function, '{') || strchr(file, ' ')))
        file = NULL;
    char *whole =
        file ? format_text("%s [{%s} {0,0}-{0,0}]", function, file)
             : format_text("%s%s", function, place->is_mpi && !strchr(function, ' ') ? "()" : "");
    char *name = export_name(whole, "\"", '\'');
    free(whole);
    for (char *arrow = name; (arrow = strstr(arrow, "=>"));)
        *arrow = '-';
    return name;
}

static void add_paths(struct tau_writer *writer)
{
    const struct export_tree *tree = writer->tree;
    struct key_map path_numbers = {.width = 2};
    key_map_add(&writer->timer_numbers, KEY(profile_find_text(tree->profile, TAU_ROOT_TIMER), 0));
    ARRAY_APPEND(&writer->timers)->name = copy_text(TAU_ROOT_TIMER);
    ARRAY_APPEND(&writer->paths);
    for (size_t i = 1; i < tree->places.count; i++) {
        const struct export_place *place = &tree->places.items[i];
        struct path path = {
            .parent = writer->path_of_place[place->parent],
            .timer = key_map_add(&writer->timer_numbers, KEY(place->function, place->file))};
        if (path.timer == writer->timers.count)
            *ARRAY_APPEND(&writer->timers) =
                (struct timer){.name = timer_name(tree->profile, place), .is_mpi = place->is_mpi};
        if (path.timer == ROOT_TIMER)
            continue;
        writer->path_of_place[i] = 1 + key_map_add(&path_numbers, KEY(path.parent, path.timer));
        if (writer->path_of_place[i] < writer->paths.count)
            continue;
        for (size_t at = path.parent; at && !path.recursive; at = writer->paths.items[at].parent)
            path.recursive = writer->paths.items[at].timer == path.timer;
        path.length = writer->paths.items[path.parent].length + strlen(ARROW) +
                      strlen(writer->timers.items[path.timer].name);
        *ARRAY_APPEND(&writer->paths) = path;
    }
    key_map_free(&path_numbers);
}

static bool add_metrics(struct tau_writer *writer, const char *directory)
{
    const struct export_tree *tree = writer->tree;
    bool with_time = tree->has_time || !tree->events.count;
    if (with_time)
        *ARRAY_APPEND(&writer->metrics) =
            (struct metric){.quantity = QUANTITY_TIME, .name = copy_text("TIME")};
    for (size_t i = 0; i < tree->events.count; i++)
        *ARRAY_APPEND(&writer->metrics) = (struct metric){
            .quantity = QUANTITY_FIRST_COUNTER + i,
            .name = export_name(profile_text(tree->profile, tree->events.keys[i]), " /", '_')};
    if (writer->metrics.count == 1) {
        writer->metrics.items[0].directory = copy_text(directory);
        return true;
    }
    for (size_t i = 0; i < writer->metrics.count; i++) {
        struct metric *metric = &writer->metrics.items[i];
        metric->directory = format_text("%s/" TAU_METRIC_PREFIX "%s", directory, metric->name);
        if (mkdir(metric->directory, 0777) != 0)
            return report_error("cannot create %s: %s", metric->directory, strerror(errno));
    }
    return true;
}

struct tau_writer *tau_writer_new(const struct export_tree *tree, const char *directory)
{
    struct tau_writer *writer = allocate(1, sizeof *writer);
    writer->tree = tree;
    writer->timer_numbers.width = 2;
    writer->path_of_place = allocate(tree->places.count, sizeof(size_t));
    add_paths(writer);
    size_t size = tree->quantity_count * sizeof(struct values);
    writer->path_values = allocate(writer->paths.count, size);
    writer->timer_values = allocate(writer->timers.count, size);
    if (add_metrics(writer, directory))
        return writer;
    tau_writer_free(writer);
    return NULL;
}

void tau_writer_free(struct tau_writer *writer)
{
    for (size_t i = 0; i < writer->metrics.count; i++) {
        free(writer->metrics.items[i].name);
        free(writer->metrics.items[i].directory);
    }
    for (size_t i = 0; i < writer->timers.count; i++)
        free(writer->timers.items[i].name);
    key_map_free(&writer->timer_numbers);
    void *arrays[] = {writer->metrics.items,    writer->timers.items,      writer->paths.items,
                      writer->path_of_place,    writer->path_values,       writer->timer_values,
                      writer->used_paths.items, writer->used_timers.items, writer->stack.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    free(writer);
}

size_t tau_writer_timer(const struct tau_writer *writer, uint64_t function, uint64_t file)
{
    return key_map_find(&writer->timer_numbers, KEY(function, file));
}

/* ---- Sums ---- */

/* Callers come first in the list, as Hatchet needs them. */
static void use_path(struct tau_writer *writer, size_t number)
{
    writer->stack.count = 0;
    for (; !writer->paths.items[number].used; number = writer->paths.items[number].parent) {
        writer->paths.items[number].used = true;
        *ARRAY_APPEND(&writer->stack) = number;
    }
    while (writer->stack.count) {
        number = writer->stack.items[--writer->stack.count];
        size_t timer = writer->paths.items[number].timer;
        *ARRAY_APPEND(&writer->used_paths) = number;
        memset(path_values(writer, number), 0,
               writer->tree->quantity_count * sizeof(struct values));
        if (writer->timers.items[timer].used)
            continue;
        writer->timers.items[timer].used = true;
        *ARRAY_APPEND(&writer->used_timers) = timer;
        memset(timer_values(writer, timer), 0,
               writer->tree->quantity_count * sizeof(struct values));
    }
}

static void sum_paths(struct tau_writer *writer)
{
    for (size_t i = writer->used_paths.count; i-- > 0;) {
        size_t number = writer->used_paths.items[i];
        const struct path *path = &writer->paths.items[number];
        struct values *own = path_values(writer, number), *flat = timer_values(writer, path->timer);
        for (size_t quantity = 0; quantity < writer->tree->quantity_count; quantity++) {
            bool is_calls = quantity == QUANTITY_CALLS;
            if (!is_calls)
                own[quantity].inclusive += own[quantity].exclusive;
            if (number)
                path_values(writer, path->parent)[quantity].inclusive +=
                    is_calls ? own[quantity].exclusive : own[quantity].inclusive;
            flat[quantity].exclusive += own[quantity].exclusive;
            if (is_calls || !path->recursive)
                flat[quantity].inclusive += own[quantity].inclusive;
        }
    }
}

static void apply_total(struct tau_writer *writer, const struct tau_amount *given)
{
    const struct export_amount *amount = &given->amount;
    struct values *flat = &timer_values(writer, amount->place)[amount->quantity];
    if (amount->quantity == QUANTITY_CALLS) {
        if (!flat->exclusive)
            flat->exclusive = amount->value;
    } else if (amount->value > flat->inclusive) {
        if (amount->place == ROOT_TIMER)
            flat->exclusive += amount->value - flat->inclusive;
        flat->inclusive = amount->value;
    }
}

void tau_sum_thread(struct tau_writer *writer, const struct tau_thread_data *data)
{
    while (writer->used_paths.count)
        writer->paths.items[writer->used_paths.items[--writer->used_paths.count]].used = false;
    while (writer->used_timers.count)
        writer->timers.items[writer->used_timers.items[--writer->used_timers.count]].used = false;
    if (!data->row)
        return;
    use_path(writer, 0);
    path_values(writer, 0)[QUANTITY_CALLS].exclusive = 1;
    for (size_t i = 0; i < data->amount_count; i++) {
        const struct export_amount *amount = &data->amounts[i].amount;
        if (data->amounts[i].subject != SUBJECT_PLACE)
            continue;
        size_t path = writer->path_of_place[amount->place];
        use_path(writer, path);
        path_values(writer, path)[amount->quantity].exclusive += amount->value;
    }
    sum_paths(writer);
    for (size_t i = 0; i < data->amount_count; i++)
        if (data->amounts[i].subject != SUBJECT_PLACE)
            apply_total(writer, &data->amounts[i]);
}
