/* Divides the values of TAU's flat rows among call paths and samples. */
#include "profile/exchange/tau_tree.h"

#include <math.h>

#include "profile/exchange/import.h"

/* Both states hold cells of one snapshot and sums of one pass. Their numbers tell which, so that
 * nothing has to be cleared for the many names that a rank does not have. */
struct path_state {
    uint64_t snapshot_number;
    uint64_t frames[2]; /* as a whole path, and as the end of a longer one */
    struct path_sums {
        uint64_t pass_number;
        struct tau_values values;
        double sampled;
        bool encoded;
    } sums;
};

struct symbol_state {
    uint64_t snapshot_number;
    uint64_t function;
    uint64_t file;
    struct symbol_sums {
        uint64_t pass_number;
        struct tau_values in_paths;
        bool called;       /* ends a path row */
        bool calls_others; /* the end of a path row names it as the caller */
    } sums;
};

struct pass {
    struct tau_tree *tree;
    uint64_t thread;
    uint64_t event;
    bool with_calls;
    double scale;
    double exclusive_sum;
    size_t outermost_count;
    const char *groups; /* of the latest timer, which the next one is likely to share */
    uint64_t groups_cell;
    struct tau_totals totals;
};

static struct path_sums *path_sums(struct tau_tree *tree, size_t path)
{
    struct path_sums *sums = &tree->paths.items[path].sums;
    if (sums->pass_number != tree->pass_number)
        *sums = (struct path_sums){.pass_number = tree->pass_number};
    return sums;
}

static struct symbol_sums *symbol_sums(struct tau_tree *tree, size_t symbol)
{
    struct symbol_sums *sums = &tree->symbols.items[symbol].sums;
    if (sums->pass_number != tree->pass_number)
        *sums = (struct symbol_sums){.pass_number = tree->pass_number};
    return sums;
}

static const struct symbol_state *symbol_cells(struct tau_tree *tree, size_t symbol)
{
    struct symbol_state *state = &tree->symbols.items[symbol];
    if (state->snapshot_number != tree->snapshot_number) {
        state->snapshot_number = tree->snapshot_number;
        state->function = encoder_text(tree->encoder, tree->names.symbols.items[symbol].function);
        state->file = encoder_text(tree->encoder, tree->names.symbols.items[symbol].file);
    }
    return state;
}

static uint64_t frame_of(struct tau_tree *tree, size_t number, bool cut)
{
    if (!number) {
        if (cut && !tree->cut_frame)
            tree->cut_frame = ENCODE_ROW(tree->encoder, frames, .kind = FRAME_CUT);
        return cut ? tree->cut_frame : 0;
    }
    struct path_state *state = &tree->paths.items[number];
    if (state->snapshot_number != tree->snapshot_number) {
        state->snapshot_number = tree->snapshot_number;
        state->frames[false] = state->frames[true] = 0;
    }
    if (!state->frames[cut]) {
        const struct tau_path *path = &tree->names.paths.items[number];
        const struct symbol_state *cells = symbol_cells(tree, path->symbol);
        state->frames[cut] =
            encode_named_frame(tree->encoder, frame_of(tree, path->parent, cut), cells->function,
                               cells->file, tree->names.symbols.items[path->symbol].line);
    }
    return state->frames[cut];
}

/* TAU keeps only the last few elements of a path. It is whole if nothing calls its first. */
static bool is_cut(struct tau_tree *tree, const struct tau_path *path)
{
    return path->parent && symbol_sums(tree, path->outermost)->called;
}

static void add_values(struct tau_values *sum, const struct tau_values *values, double sign)
{
    sum->calls += sign * values->calls;
    sum->exclusive += sign * values->exclusive;
    sum->inclusive += sign * values->inclusive;
}

static void sum_row(struct tau_tree *tree, struct tau_row *row)
{
    const struct tau_name *name = &tree->names.names.items[row->name];
    const struct tau_path *path = &tree->names.paths.items[name->path];
    if (name->uncounted)
        row->values.calls = 0;
    if (name->kind == ROW_SAMPLE)
        path_sums(tree, name->timer)->sampled += row->values.exclusive;
    if (name->kind != ROW_TIMER)
        return;
    add_values(&path_sums(tree, name->path)->values, &row->values, 1);
    if (path->parent) {
        struct symbol_sums *callee = symbol_sums(tree, path->symbol);
        add_values(&callee->in_paths, &row->values, 1);
        callee->called = true;
        symbol_sums(tree, tree->names.paths.items[path->parent].symbol)->calls_others = true;
    }
}

/* A row with a value but no calls was not counted. */
static uint64_t calls_cell(double calls)
{
    return calls > 0 ? imported_cell(calls) : FORMAT_UNKNOWN;
}

/* The function is that of an MPI call, or 0. */
static void encode_amount(const struct pass *pass, uint64_t frame, uint64_t function,
                          uint64_t samples, double amount)
{
    struct encoder *encoder = pass->tree->encoder;
    uint64_t cell = imported_cell(amount * pass->scale);
    enum activity activity = function ? ACTIVITY_MPI : ACTIVITY_WORK;
    if (pass->event)
        ENCODE_ROW(encoder, sample_counts, .thread = pass->thread, .frame = frame,
                   .function = function, .activity = activity, .event = pass->event, .count = cell);
    else if (!function)
        ENCODE_ROW(encoder, samples, .thread = pass->thread, .frame = frame, .activity = activity,
                   .samples = samples, .cpu_time = cell);
}

/* As in a recorded profile, the outermost MPI call takes the time of all that runs within it. */
static void encode_call(struct pass *pass, const struct tau_path *path, struct tau_values values)
{
    struct tau_tree *tree = pass->tree;
    bool outermost = symbol_sums(tree, path->symbol)->calls_others;
    double amount = outermost ? values.inclusive : values.exclusive;
    if (tree->names.symbols.items[path->symbol].kind == SYMBOL_MPI)
        pass->totals.mpi += amount;
    else
        pass->totals.mpi -= values.inclusive - amount;

    struct calls_row call = imported_calls(frame_of(tree, path->parent, is_cut(tree, path)),
                                           symbol_cells(tree, path->symbol)->function);
    call.thread = pass->thread;
    call.calls = imported_cell(values.calls);
    if (!pass->event)
        call.time = imported_cell(amount * pass->scale);
    if (pass->with_calls)
        encoder_row(tree->encoder, TABLE_calls, &call);
    encode_amount(pass, call.frame, call.function, FORMAT_UNKNOWN, amount);
}

static void encode_flat_timer(struct pass *pass, const struct tau_name *name, size_t number,
                              const struct tau_values *values)
{
    struct tau_tree *tree = pass->tree;
    const struct tau_symbol *symbol = &tree->names.symbols.items[number];
    const struct symbol_state *cells = symbol_cells(tree, number);
    if (name->groups != pass->groups) {
        pass->groups = name->groups;
        pass->groups_cell = encoder_text(tree->encoder, name->groups);
    }
    ENCODE_ROW(tree->encoder, timers, .thread = pass->thread, .function = cells->function,
               .file = cells->file, .line = symbol->line, .groups = pass->groups_cell,
               .event = pass->event, .calls = calls_cell(values->calls),
               .exclusive = imported_cell(values->exclusive * pass->scale),
               .inclusive = imported_cell(values->inclusive * pass->scale));

    pass->exclusive_sum += values->exclusive;
    if (values->inclusive > pass->totals.whole)
        pass->totals.whole = values->inclusive;
    pass->totals.throttled |= name->throttled;
    if (symbol->kind == SYMBOL_MPI_INIT)
        pass->totals.init = fmax(pass->totals.init, values->inclusive);
    if (symbol->kind == SYMBOL_MPI_FINALIZE)
        pass->totals.finalize = fmax(pass->totals.finalize, values->inclusive);
}

static void encode_timer(struct pass *pass, const struct tau_name *name)
{
    struct tau_tree *tree = pass->tree;
    const struct tau_path *path = &tree->names.paths.items[name->path];
    struct path_sums *sums = path_sums(tree, name->path);
    if (sums->encoded)
        return;
    sums->encoded = true;
    struct tau_values values = sums->values;
    if (!path->parent) {
        encode_flat_timer(pass, name, path->symbol, &values);
        const struct symbol_sums *symbol = symbol_sums(tree, path->symbol);
        add_values(&values, &symbol->in_paths, -1);
        if (symbol->called && values.calls <= 0)
            return;
        pass->totals.paths_partial |= pass->outermost_count++ > 0;
    }
    pass->totals.paths_partial |= is_cut(tree, path);
    if (path->within_mpi)
        return;
    if (tree->names.symbols.items[path->symbol].kind != SYMBOL_CODE)
        encode_call(pass, path, values);
    else if (values.exclusive > sums->sampled)
        encode_amount(pass, frame_of(tree, name->path, is_cut(tree, path)), 0, FORMAT_UNKNOWN,
                      values.exclusive - sums->sampled);
}

static void encode_row(struct pass *pass, const struct tau_row *row)
{
    struct tau_tree *tree = pass->tree;
    const struct tau_name *name = &tree->names.names.items[row->name];
    const struct tau_path *path = &tree->names.paths.items[name->path];
    if (name->kind == ROW_TIMER)
        encode_timer(pass, name);
    else if (name->kind == ROW_SAMPLE && !path->within_mpi)
        encode_amount(pass, frame_of(tree, name->path, is_cut(tree, path)), 0,
                      calls_cell(row->values.calls), row->values.exclusive);
}

void tau_tree_begin(struct tau_tree *tree, struct encoder *encoder)
{
    tree->encoder = encoder;
    tree->snapshot_number++;
    tree->cut_frame = 0;
    tree->rows.count = 0;
}

struct tau_totals tau_tree_encode(struct tau_tree *tree, uint64_t thread, uint64_t event,
                                  bool with_calls)
{
    struct pass pass = {.tree = tree,
                        .thread = thread,
                        .event = event,
                        .with_calls = with_calls,
                        .scale = event ? 1 : TICKS_PER_MICROSECOND};
    tree->pass_number++;
    ARRAY_EXTEND(&tree->paths, tree->names.paths.count - tree->paths.count);
    ARRAY_EXTEND(&tree->symbols, tree->names.symbols.count - tree->symbols.count);
    for (size_t i = 0; i < tree->rows.count; i++)
        sum_row(tree, &tree->rows.items[i]);
    for (size_t i = 0; i < tree->rows.count; i++)
        encode_row(&pass, &tree->rows.items[i]);
    tree->rows.count = 0;
    /* The sum is the larger one where no timer spans the whole thread. */
    pass.totals.whole = fmax(pass.totals.whole, pass.exclusive_sum);
    return pass.totals;
}

void tau_tree_free(struct tau_tree *tree)
{
    tau_names_free(&tree->names);
    free(tree->rows.items);
    free(tree->paths.items);
    free(tree->symbols.items);
}
