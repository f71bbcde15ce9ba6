/* Compares two runs by function and by call path. Paths are matched by their functions' names, so
 * a rebuild that moves lines and addresses changes nothing. */
#include <assert.h>
#include <math.h>
#include <string.h>

#include "analysis/advice/diff.h"
#include "analysis/advice/study.h"
#include "analysis/compute/common.h"

/* A path of names. Its number is its place in the tree's list plus one; 0 is the empty path. */
struct branch {
    size_t parent;
    size_t name;
    double time[2];  /* per rank, on each side */
    double calls[2]; /* of an MPI function, summed */
    double samples[2];
    bool is_mpi;
    const char *file;
    uint64_t line;
    double time_at_line;
};

struct name_tree {
    bool flat; /* a path is only its last name */
    double samples[2];
    struct text_pool names;
    struct key_map keys;
    ARRAY(struct branch) branches;
};

struct side {
    struct name_tree *tree;
    const struct compared_run *run;
    int number;
    size_t *branches; /* by node */
};

/* The compiler's copies of a function, and addresses in stripped code, differ from build to build.
 */
static size_t stable_length(const char *name)
{
    static const char *const endings[] = {".constprop", ".isra", ".part",   ".cold",
                                          ".lto_priv",  ".llvm", " [clone", "+0x"};
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *ending = strstr(name, endings[i]);
        if (ending && ending > name && (size_t)(ending - name) < length)
            length = (size_t)(ending - name);
    }
    return length;
}

static struct branch *branch_at(const struct name_tree *tree, size_t number)
{
    assert(number >= 1 && number <= tree->branches.count && tree->branches.items);
    return &tree->branches.items[number - 1];
}

static size_t branch_for(struct name_tree *tree, size_t parent, size_t name)
{
    parent = tree->flat ? 0 : parent;
    size_t index = key_map_add(&tree->keys, KEY(parent, name));
    if (index >= tree->branches.count)
        *ARRAY_APPEND(&tree->branches) = (struct branch){.parent = parent, .name = name};
    return index + 1;
}

static void map_nodes(struct side *side)
{
    struct profile *profile = side->run->profile;
    size_t count = profile_node_count(profile);
    side->branches = allocate(count + 1, sizeof *side->branches);
    struct key_map functions = {.width = 1};
    ARRAY(size_t) names = {0};
    for (size_t n = 1; n <= count; n++) {
        const struct node *node = profile_node(profile, n);
        size_t index = key_map_add(&functions, KEY(node->function));
        if (index >= names.count) {
            const char *function = profile_text(profile, node->function);
            char *name = format_text("%.*s", (int)stable_length(function), function);
            *ARRAY_APPEND(&names) = text_pool_add(&side->tree->names, name);
            free(name);
        }
        /* A function that the compiler split seems to call itself. */
        size_t parent = side->branches[node->parent];
        bool repeats = parent && branch_at(side->tree, parent)->name == names.items[index];
        side->branches[n] = repeats ? parent : branch_for(side->tree, parent, names.items[index]);
    }
    free(names.items);
    key_map_free(&functions);
}

/* Adds seconds, summed over the ranks, to a frame or to something that it calls. */
static struct branch *add_time(struct side *side, uint64_t frame, const char *callee,
                               double seconds)
{
    struct name_tree *tree = side->tree;
    size_t number = side->branches[frame];
    if (callee || !number)
        number =
            branch_for(tree, number, text_pool_add(&tree->names, callee ? callee : "(unknown)"));
    struct branch *branch = branch_at(tree, number);
    branch->time[side->number] += seconds / side->run->ranks;

    /* The line is the last run's hottest, unless only the first has this path. */
    const struct node *node = profile_node(side->run->profile, frame);
    if (node->file && seconds >= branch->time_at_line) {
        branch->file = profile_text(side->run->profile, node->file);
        branch->line = node->line;
        branch->time_at_line = seconds;
    }
    return branch;
}

static void add_calls(struct side *side)
{
    const struct rows *calls = selection_rows(side->run->everyone, TABLE_calls);
    for (size_t n = 1; n <= calls->count; n++) {
        const struct calls_row *call = ROW(calls, calls, n);
        struct branch *branch =
            add_time(side, call->frame, profile_text(side->run->profile, call->function),
                     known_seconds(call->time));
        branch->calls[side->number] += known(call->calls);
        branch->is_mpi = true;
    }
}

/* The row for what was not sampled makes the main thread's rows add up to its elapsed time. */
static void add_own_code(struct side *side)
{
    double unseen = side->run->useful;
    const struct rows *samples = selection_rows(side->run->everyone, TABLE_samples);
    for (size_t n = 1; n <= samples->count; n++) {
        const struct samples_row *sample = ROW(samples, samples, n);
        if (sample->activity == ACTIVITY_MPI)
            continue;
        struct branch *branch =
            add_time(side, sample->frame, NULL, known_seconds(sample->cpu_time));
        branch->samples[side->number] += known(sample->samples);
        side->tree->samples[side->number] += known(sample->samples);
        unseen -= sample->thread == 0 ? known_seconds(sample->cpu_time) : 0;
    }
    const struct rows *waits = selection_rows(side->run->everyone, TABLE_lock_waits);
    uint64_t sleep = profile_find_text(side->run->profile, "sleep");
    for (size_t n = 1; n <= waits->count; n++) {
        const struct lock_waits_row *wait = ROW(waits, lock_waits, n);
        if (wait->kind != sleep || wait->thread != 0)
            continue;
        add_time(side, wait->frame, NULL, known_seconds(wait->wait_time));
        unseen -= known_seconds(wait->wait_time);
    }
    if (unseen > 0)
        add_time(side, 0, "(asleep, blocked or not sampled)", unseen);
}

static bool sampled_alike(const struct comparison *comparison)
{
    return selection_has_rows(compared_side(comparison, 0)->everyone, TABLE_samples) ==
           selection_has_rows(compared_side(comparison, 1)->everyone, TABLE_samples);
}

static struct name_tree tree_of(const struct comparison *comparison, bool flat)
{
    struct name_tree tree = {.flat = flat, .keys.width = 2};
    for (int number = 0; number < 2; number++) {
        for (size_t i = 0; i < tree.branches.count; i++)
            tree.branches.items[i].time_at_line = 0;
        struct side side = {&tree, compared_side(comparison, number), number, NULL};
        map_nodes(&side);
        add_calls(&side);
        if (sampled_alike(comparison))
            add_own_code(&side);
        else
            add_time(&side, 0, "(outside MPI)", side.run->useful);
        free(side.branches);
    }
    return tree;
}

static struct cell cell_of_path(struct table *table, const struct name_tree *tree, size_t number)
{
    size_t depth = 0;
    for (size_t at = number; at; at = branch_at(tree, at)->parent)
        depth++;
    const char **names = allocate(depth, sizeof *names);
    size_t i = depth;
    for (size_t at = number; at; at = branch_at(tree, at)->parent)
        names[--i] = text_pool_get(&tree->names, branch_at(tree, at)->name);
    struct cell cell = cell_path(table, names, depth);
    free(names);
    return cell;
}

/* The share of the last run's time that a path takes above what perfect scaling would leave it.
 * Over all paths, these add up to the loss of scaling efficiency. */
static double scaling_loss(const struct comparison *comparison, const struct branch *branch)
{
    const struct compared_run *last = compared_side(comparison, 1);
    double shrinks = comparison->weak ? 1
                                      : (double)comparison->runs[0].everyone->count /
                                            (double)last->everyone->count;
    return (branch->time[1] - branch->time[0] * shrinks) / last->efficiency.elapsed;
}

/* Whether a change matters to the run, and is more than the chance of sampling explains. */
static bool is_notable(const struct comparison *comparison, const struct name_tree *tree,
                       const struct branch *branch)
{
    double variance = 0;
    for (int side = 0; side < 2; side++)
        if (branch->samples[side] > 0)
            variance += pow(branch->time[side], 2) / branch->samples[side] *
                        (1 - branch->samples[side] / tree->samples[side]);
    /* The start and end of MPI vary from one launch to the next. */
    if (call_starts_or_ends_mpi(text_pool_get(&tree->names, branch->name)))
        variance = pow(branch->time[0] / 8, 2);
    double change = fabs(branch->time[1] - branch->time[0]);
    return change >= 0.005 * comparison->runs[0].efficiency.elapsed && change > 2 * sqrt(variance);
}

enum {
    FUNCTION,
    TIME_BEFORE,
    TIME_AFTER,
    CHANGE,
    CALLS_BEFORE,
    CALLS_AFTER,
    FILE_NAME,
    LINE,
    NOTABLE,
    PATH,
    SCALING_LOSS,
};

/* clang-format off */
#define COLUMNS(function_heading, change_heading)                     \
    [FUNCTION] = {"function", UNIT_TEXT, function_heading},           \
    [TIME_BEFORE] = {"time_before", UNIT_SECONDS, "before (mean)"},   \
    [TIME_AFTER] = {"time_after", UNIT_SECONDS, "after (mean)"},      \
    [CHANGE] = {"change", UNIT_SECONDS, change_heading},              \
    [CALLS_BEFORE] = {"calls_before", UNIT_COUNT, NULL},              \
    [CALLS_AFTER] = {"calls_after", UNIT_COUNT, NULL},                \
    [FILE_NAME] = {"file", UNIT_TEXT, "where"},                       \
    [LINE] = {"line", UNIT_INDEX, NULL},                              \
    [NOTABLE] = {"notable", UNIT_FLAG, NULL}
/* clang-format on */

static const struct column function_columns[] = {COLUMNS("function", "change")};
static const struct column path_columns[] = {
    COLUMNS(NULL, "change"),
    [PATH] = {"path", UNIT_PATH, "call path"},
};
static const struct column loss_columns[] = {
    COLUMNS(NULL, NULL),
    [PATH] = {"path", UNIT_PATH, "call path"},
    [SCALING_LOSS] = {"scaling_loss", UNIT_FRACTION, "loss"},
};

static int larger_change_first(const void *a, const void *b, void *branches)
{
    const struct branch *first = (const struct branch *)branches + *(const size_t *)a;
    const struct branch *second = (const struct branch *)branches + *(const size_t *)b;
    double difference =
        fabs(second->time[1] - second->time[0]) - fabs(first->time[1] - first->time[0]);
    return (difference > 0) - (difference < 0);
}

/* Fills as many of the columns as the table has. */
static void fill(struct table *table, const struct comparison *comparison)
{
    if (isnan(compared_side(comparison, 0)->useful + compared_side(comparison, 1)->useful)) {
        table_absent(table, "One of the runs has no times to compare.");
        return;
    }
    bool by_loss = table->column_count > SCALING_LOSS;
    struct name_tree tree = tree_of(comparison, table->column_count <= PATH);
    size_t *order = allocate(tree.branches.count, sizeof *order);
    for (size_t i = 0; i < tree.branches.count; i++)
        order[i] = i;
    qsort_r(order, tree.branches.count, sizeof *order, larger_change_first, tree.branches.items);

    for (size_t i = 0; i < tree.branches.count; i++) {
        const struct branch *branch = &tree.branches.items[order[i]];
        const char *name = text_pool_get(&tree.names, branch->name);
        if ((branch->time[0] == 0 && branch->time[1] == 0 && !branch->is_mpi) ||
            (by_loss && call_starts_or_ends_mpi(name)))
            continue;
        /* Some profilers do not time the start and end of MPI. */
        bool comparable =
            !call_starts_or_ends_mpi(name) ||
            !isnan(compared_side(comparison, 0)->startup + compared_side(comparison, 1)->startup);
        if (!comparable)
            continue;
        struct cell *row = table_add_row(table);
        row[FUNCTION] = cell_text(table, name);
        row[TIME_BEFORE] = cell_number(branch->time[0]);
        row[TIME_AFTER] = cell_number(branch->time[1]);
        row[CHANGE] = cell_number(branch->time[1] - branch->time[0]);
        row[CALLS_BEFORE] = cell_rounded(branch->is_mpi ? branch->calls[0] : NAN);
        row[CALLS_AFTER] = cell_rounded(branch->is_mpi ? branch->calls[1] : NAN);
        row[FILE_NAME] = cell_text(table, branch->file);
        row[LINE] = cell_rounded(branch->line ? (double)branch->line : NAN);
        row[NOTABLE] = cell_integer(is_notable(comparison, &tree, branch));
        if (!tree.flat)
            row[PATH] = cell_of_path(table, &tree, order[i] + 1);
        if (by_loss)
            row[SCALING_LOSS] = cell_number(scaling_loss(comparison, branch));
    }
    if (by_loss)
        table_sort(table, SCALING_LOSS, true);
    free(order);
    free(tree.branches.items);
    key_map_free(&tree.keys);
    text_pool_free(&tree.names);
}

const struct diff_view diff_functions = {
    .name = "functions",
    .description = "time per rank by function",
    VIEW_COLUMNS(function_columns),
    .fill = fill,
};

const struct diff_view diff_paths = {
    .name = "paths",
    .description = "time per rank by call path",
    VIEW_COLUMNS(path_columns),
    .fill = fill,
};

const struct diff_view diff_scaling_loss = {
    .name = "scaling-loss",
    .description = "the call paths that lose the scaling",
    VIEW_COLUMNS(loss_columns),
    .fill = fill,
};
