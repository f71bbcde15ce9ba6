/* Computes every view of a run for a page, with the values by rank behind those that get charts. */
#include <stdatomic.h>
#include <string.h>

#include "analysis/values.h"
#include "profile/threads.h"
#include "rankprof/html/by_rank.h"
#include "rankprof/html/parts.h"
#include "rankprof/html/tables.h"

enum {
    USUAL_ROWS = 1000,
    TREE_ROWS = 4000,
    MOST_THREADS = 4,  /* each holds a whole view at a time */
    LONGEST_PATH = 12, /* in functions, of which the innermost stay */
};

/* What a page takes of a view. Any view that is not listed gives its first USUAL_ROWS rows. */
struct plan {
    const char *view;
    size_t rows; /* 0 leaves the view out: the page shows the same in another way */

    bool is_drawn; /* it is not listed as a table, so it needs no min, mean, max or path */
    struct rank_detail detail;
};

static const struct plan plans[] = {
    {"mpi", USUAL_ROWS, .detail = {"time", 10, .as_metrics = true}},
    {"hotspots", USUAL_ROWS, .detail = {"self_time", 25, .as_metrics = true}},
    {"tree", TREE_ROWS, .is_drawn = true, .detail = {"total_time", .percent = 20}},
    {"bottom-up", TREE_ROWS, .is_drawn = true, .detail = {"total_time", .percent = 15}},
    {"callers", TREE_ROWS, .is_drawn = true, .detail = {"total_time", .percent = 10}},
    {"source", SIZE_MAX, .detail = {"total_time", .percent = 10}},
    {"sites", USUAL_ROWS, .detail = {"time", .percent = 6}},
    {"regions", USUAL_ROWS, .detail = {"time", .percent = 2}},
    {"locks", USUAL_ROWS, .detail = {"wait_time", .percent = 2}},
    {"ranks", .rows = SIZE_MAX},
    {"clusters", .rows = SIZE_MAX},
    {"lines", .rows = 0},
    {"values", .rows = 0},
    {"thread-values", .rows = 0},
    {"histogram", .rows = 0},
};

struct writer {
    struct page *page;
    struct profile *profile;
    const struct run_options *options;
    size_t view_count;
    atomic_size_t views_begun;
    struct table **tables; /* by view; NULL for one that is left out */
    atomic_bool failed;
    struct table *ranks;
    struct table *clusters;
    struct bins bins;
};

static struct plan plan_of(const struct view *view)
{
    for (size_t i = 0; i < COUNT_OF(plans); i++)
        if (strcmp(plans[i].view, view->name) == 0)
            return plans[i];
    return (struct plan){view->name, .rows = USUAL_ROWS};
}

/* Paths of C++ names can be far larger than all else in a page. */
static void shorten_paths(struct table *table, uint32_t longest)
{
    for (size_t i = 0; i < table->row_count * table->column_count; i++) {
        struct cell *cell = &table->cells[i];
        if (cell->kind != CELL_PATH || cell->length <= longest)
            continue;
        cell->path += cell->length - longest;
        cell->length = longest;
        cell->kind = longest ? CELL_PATH : CELL_ABSENT;
    }
}

static struct table *compute(const struct writer *writer, const struct view *view,
                             const struct plan *plan)
{
    if (strcmp(view->name, "source") == 0)
        return source_for_page(writer->page, writer->profile, writer->options->without_source);
    struct view asked = *view;
    if (plan->is_drawn)
        asked.spread = NULL;
    struct view_request request = {.top = plan->rows};
    if (strcmp(view->name, "ranks") == 0) {
        request.metrics = writer->options->metrics;
        request.metric_count = writer->options->metric_count;
    }
    struct table *table = view_compute(&asked, writer->profile, &request);
    if (table && table_find_column(table, "path") >= 0)
        shorten_paths(table, plan->is_drawn ? 0 : LONGEST_PATH);
    return table;
}

static void *compute_views(void *context)
{
    struct writer *writer = context;
    for (size_t i; !writer->failed && (i = writer->views_begun++) < writer->view_count;) {
        const struct view *view = view_at(i);
        struct plan plan = plan_of(view);
        if (plan.rows > 0 && !(writer->tables[i] = compute(writer, view, &plan)))
            writer->failed = true;
        if (strcmp(view->name, "ranks") == 0)
            writer->ranks = writer->tables[i];
        if (strcmp(view->name, "clusters") == 0)
            writer->clusters = writer->tables[i];
    }
    return NULL;
}

static void put_rank_metrics(const struct writer *writer)
{
    const struct table *ranks = writer->ranks;
    struct span *spans = allocate(ranks->column_count, sizeof *spans);
    for (size_t column = 0; column < ranks->column_count; column++) {
        if (!unit_is_amount(ranks->columns[column].unit))
            continue;
        double *values = column_values(ranks, column);
        if (histogram_of(values, ranks->row_count, 1).count > 0)
            spans[column] = bins_fold(&writer->bins, writer->page, values);
        free(values);
    }
    page_put_key(writer->page, "by_rank", false);
    put_spans(writer->page, ranks, spans);
    free(spans);
}

static void keep_odd_ranks(struct table *ranks, const struct bins *bins)
{
    size_t *rows = allocate(ranks->row_count, sizeof *rows);
    size_t count = 0;
    for (size_t process = 0; process < ranks->row_count; process++)
        if (bins->odd[process])
            rows[count++] = process;
    ranks->rows_left_out = ranks->row_count - count;
    table_pick_rows(ranks, rows, count);
    free(rows);
}

static void put_ranks(struct writer *writer)
{
    struct page *page = writer->page;
    size_t job_count;
    const struct job *jobs = profile_jobs(writer->profile, &job_count);
    fputs(",\"jobs\":[", page->json);
    for (size_t job = 0; job < job_count; job++)
        fprintf(page->json, "%s%zu", job ? "," : "", jobs[job].size);
    fputs("],\"bins\":", page->json);
    put_rows(page, writer->bins.table, NULL);
    put_rank_metrics(writer);
    if (bins_are_shared(&writer->bins))
        keep_odd_ranks(writer->ranks, &writer->bins);
}

static void put_views(struct writer *writer)
{
    fputs(",\"views\":{", writer->page->json);
    for (size_t i = 0; i < writer->view_count; i++) {
        const struct view *view = view_at(i);
        const struct table *table = writer->tables[i];
        if (!table)
            continue;
        struct plan plan = plan_of(view);
        struct span *by_rank = add_by_rank(writer->page, &writer->bins, table, &plan.detail);
        page_put_key(writer->page, view->name, i == 0);
        put_table(writer->page, view->name, view->description, table, by_rank);
        free(by_rank);
    }
    fputc('}', writer->page->json);
}

bool put_run(struct page *page, const struct compared_run *run, const struct run_options *options)
{
    struct writer writer = {.page = page, .profile = run->profile, .options = options};
    while (view_at(writer.view_count))
        writer.view_count++;
    writer.tables = (struct table **)allocate(writer.view_count, sizeof *writer.tables);
    run_threads(thread_count(0, MOST_THREADS), compute_views, &writer);
    bool written = !writer.failed;
    if (written) {
        writer.bins = bins_new(run->profile, writer.ranks, writer.clusters);
        fputs("{\"name\":", page->json);
        page_put_text(page, run->name);
        put_ranks(&writer);
        put_views(&writer);
        written = put_traffic(page, run->profile) &&
                  put_timeline(page, run->profile, &writer.bins) && !profile_failed(run->profile);
        fputc('}', page->json);
        bins_free(&writer.bins);
    }
    for (size_t i = 0; i < writer.view_count; i++)
        table_free(writer.tables[i]);
    free((void *)writer.tables);
    return written;
}
