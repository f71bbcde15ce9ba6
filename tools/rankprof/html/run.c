/* Computes every view of a run for a page, with the values by rank behind those that get charts. */
#include <string.h>

#include "analysis/values.h"
#include "rankprof/html/by_rank.h"
#include "rankprof/html/parts.h"
#include "rankprof/html/tables.h"

enum {
    USUAL_ROWS = 1000,
    TREE_ROWS = 4000,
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
    {"lines", .rows = 0},
    {"values", .rows = 0},
    {"thread-values", .rows = 0},
    {"histogram", .rows = 0},
};

struct writer {
    struct page *page;
    struct profile *profile;
    const struct run_options *options;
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
    struct view asked = *view;
    if (plan->is_drawn)
        asked.spread = NULL;
    struct table *table =
        view_compute(&asked, writer->profile, &(struct view_request){.top = plan->rows});
    if (table && table_find_column(table, "path") >= 0)
        shorten_paths(table, plan->is_drawn ? 0 : LONGEST_PATH);
    return table;
}

static bool put_view(struct writer *writer, const struct view *view)
{
    struct plan plan = plan_of(view);
    if (plan.rows == 0)
        return true;
    struct table *table =
        strcmp(view->name, "source") == 0
            ? source_for_page(writer->page, writer->profile, writer->options->without_source)
            : compute(writer, view, &plan);
    if (!table)
        return false;
    struct span *by_rank = add_by_rank(writer->page, &writer->bins, table, &plan.detail);
    page_put_key(writer->page, view->name, false);
    put_table(writer->page, view->name, view->description, table, by_rank);
    free(by_rank);
    table_free(table);
    return true;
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

static bool put_views(struct writer *writer)
{
    const struct view *ranks = view_find("ranks");
    const struct view *clusters = view_find("clusters");
    fputs(",\"views\":{\"ranks\":", writer->page->json);
    put_table(writer->page, ranks->name, ranks->description, writer->ranks, NULL);
    page_put_key(writer->page, clusters->name, false);
    put_table(writer->page, clusters->name, clusters->description, writer->clusters, NULL);
    const struct view *view;
    for (size_t i = 0; (view = view_at(i)); i++)
        if (view != ranks && view != clusters && !put_view(writer, view))
            return false;
    fputc('}', writer->page->json);
    return true;
}

bool put_run(struct page *page, const struct compared_run *run, const struct run_options *options)
{
    struct writer writer = {.page = page, .profile = run->profile, .options = options};
    struct view_request request = {.metrics = options->metrics,
                                   .metric_count = options->metric_count};
    writer.ranks = view_compute(view_find("ranks"), run->profile, &request);
    if (!writer.ranks)
        return false;
    writer.clusters = view_compute(view_find("clusters"), run->profile, &(struct view_request){0});
    bool written = writer.clusters;
    if (written) {
        writer.bins = bins_new(run->profile, writer.ranks, writer.clusters);
        fputs("{\"name\":", page->json);
        page_put_text(page, run->name);
        put_ranks(&writer);
        written = put_views(&writer) && put_traffic(page, run->profile) &&
                  put_timeline(page, run->profile, &writer.bins) && !profile_failed(run->profile);
        fputc('}', page->json);
        bins_free(&writer.bins);
        table_free(writer.clusters);
    }
    table_free(writer.ranks);
    return written;
}
