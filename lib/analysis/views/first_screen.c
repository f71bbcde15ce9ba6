/* Prints the summary so that it fits a terminal and reads well in a batch job's output. */
#include <math.h>
#include <string.h>

#include "analysis/layout.h"
#include "analysis/processes.h"
#include "analysis/summary.h"
#include "analysis/text.h"

enum {
    WIDEST_PROSE = 100,
    BAR_WIDTH = 20,
};

#define NO_FINDINGS "Nothing worth changing was found in how the run uses its ranks and cores."

struct screen {
    FILE *out;
    const struct table *table;
    const struct text_style *style;
    size_t width; /* of prose */
};

static double number(const struct screen *screen, const char *column)
{
    return cell_as_number(table_cell(screen->table, 0, column));
}

static const char *text(const struct screen *screen, const char *column)
{
    return cell_as_text(table_cell(screen->table, 0, column));
}

static void use_ink(const struct screen *screen, enum ink which)
{
    fputs(ink(screen->style, which), screen->out);
}

/* Writes a paragraph after a mark that is as wide as its indentation. */
static void put_paragraph(const struct screen *screen, enum ink which, const char *mark,
                          const char *paragraph)
{
    use_ink(screen, which);
    fputs(mark, screen->out);
    text_wrap(screen->out, paragraph, strlen(mark), screen->width);
    use_ink(screen, INK_PLAIN);
}

/* What follows the command in the title, to be freed. */
static char *title_facts(const struct screen *screen)
{
    char *facts;
    FILE *out = open_memstream(&facts, &(size_t){0});
    if (number(screen, "jobs") > 1)
        fprintf(out, "   job %.0f", number(screen, "job"));
    double ranks = number(screen, "ranks");
    double nodes = number(screen, "nodes");
    fprintf(out, "   %s rank%s", text_quantity(ranks, UNIT_COUNT).text, ranks == 1 ? "" : "s");
    if (nodes > 0 && ranks > 1)
        fprintf(out, " on %s node%s", text_quantity(nodes, UNIT_COUNT).text, nodes == 1 ? "" : "s");
    if (!isnan(number(screen, "elapsed")))
        fprintf(out, "   %s", text_quantity(number(screen, "elapsed"), UNIT_SECONDS).text);
    if (text(screen, "region"))
        fprintf(out, " in region %s", text(screen, "region"));
    if (text(screen, "batch_job"))
        fprintf(out, "   %s job %s",
                text(screen, "batch_system") ? text(screen, "batch_system") : "batch",
                text(screen, "batch_job"));
    if (text(screen, "imported_from"))
        fprintf(out, "   imported from %s", text(screen, "imported_from"));
    if (text(screen, "label"))
        fprintf(out, "   \"%s\"", text(screen, "label"));
    fclose(out);
    return facts;
}

static void put_title(const struct screen *screen)
{
    const char *command = text(screen, "command");
    const char *program = text(screen, "program");
    if (!command || (program && strstr(program, ", ")))
        command = program ? program : "(unnamed)";
    char *facts = title_facts(screen);
    size_t room = (size_t)fmax(24, (double)screen->style->width - (double)text_put(NULL, facts));
    /* A long command loses the program's directory before it loses its arguments. */
    const char *slash = memrchr(command, '/', strcspn(command, " '\""));
    if (slash && text_put(NULL, command) > room)
        command = slash + 1;
    use_ink(screen, INK_BOLD);
    text_put_within(screen->out, command, room);
    use_ink(screen, INK_PLAIN);
    text_put(screen->out, facts);
    fputc('\n', screen->out);
    free(facts);
}

static void put_warnings(const struct screen *screen)
{
    struct cell warnings = table_cell(screen->table, 0, "warnings");
    if (warnings.length > 0)
        fputc('\n', screen->out);
    for (size_t i = 0; i < warnings.length; i++)
        put_paragraph(screen, INK_POOR, i ? "            " : "INCOMPLETE: ", warnings.path[i]);
}

static void put_status(const struct screen *screen, const struct table *status)
{
    if (!status)
        return;
    fputc('\n', screen->out);
    view_find("status")->print(screen->out, status, screen->style);
    if (status->rows_left_out > 0)
        fputs("`rankprof status` shows the other ranks.\n", screen->out);
    for (size_t i = 0; i < status->note_count; i++)
        put_paragraph(screen, INK_POOR, "", status->notes[i]);
}

static void put_efficiency(const struct screen *screen, const char *label, const char *column,
                           const char *remark)
{
    double value = number(screen, column);
    if (isnan(value))
        return;
    const char *rating = efficiency_rating(value);
    enum ink colour = strcmp(rating, "poor") == 0 ? INK_POOR : INK_FAIR;
    if (strcmp(rating, "good") == 0)
        colour = INK_GOOD;
    if (text(screen, "main_loss") && strcmp(text(screen, "main_loss"), column) == 0)
        remark = "<- the main loss";
    fprintf(screen->out, "%-22s %3.0f %%  ", label, value * 100);
    use_ink(screen, colour);
    layout_bar(screen->out, value, BAR_WIDTH, '.');
    use_ink(screen, INK_PLAIN);
    fprintf(screen->out, "%s%s\n", remark ? "   " : "", remark ? remark : "");
}

static void put_efficiencies(const struct screen *screen)
{
    /* One rank has no others to be in balance with. */
    if (isnan(number(screen, "parallel_efficiency")) ||
        number(screen, "ranks") - number(screen, "ranks_missing") < 2)
        return;
    fputc('\n', screen->out);
    put_efficiency(screen, "Parallel efficiency", "parallel_efficiency", text(screen, "verdict"));
    put_efficiency(screen, "  Load balance", "load_balance", NULL);
    put_efficiency(screen, "  Communication", "communication_efficiency", NULL);
}

static void put_finding(const struct screen *screen, const struct table *findings, size_t row)
{
    FILE *out = screen->out;
    const char *kind = cell_as_text(table_cell(findings, row, "kind"));
    double gain = cell_as_number(table_cell(findings, row, "gain"));
    double fraction = cell_as_number(table_cell(findings, row, "gain_fraction"));
    size_t used = (size_t)fprintf(out, "%zu. ", row + 1);
    use_ink(screen, INK_BOLD);
    used += text_put(out, cell_as_text(table_cell(findings, row, "title")));
    use_ink(screen, INK_PLAIN);
    if (gain > 0 && !isnan(fraction))
        used +=
            (size_t)fprintf(out, ": up to %s (%s) to gain", text_quantity(gain, UNIT_SECONDS).text,
                            text_quantity(fraction, UNIT_FRACTION).text);
    char *pointer = format_text("rankprof explain %s", kind);
    if (used + 2 + strlen(pointer) <= screen->width) {
        use_ink(screen, INK_FAINT);
        fprintf(out, "%*s", (int)(screen->width - used), pointer);
        use_ink(screen, INK_PLAIN);
    }
    free(pointer);
    fputc('\n', out);
    static const char *const paragraphs[] = {"message", "advice"};
    for (size_t i = 0; i < COUNT_OF(paragraphs); i++) {
        const char *paragraph = cell_as_text(table_cell(findings, row, paragraphs[i]));
        if (paragraph)
            put_paragraph(screen, INK_PLAIN, "   ", paragraph);
    }
}

static void put_findings(const struct screen *screen, const struct table *findings)
{
    /* A run that broke off has a problem, whether or not a rule sees one. */
    if (findings->absent ||
        (findings->row_count == 0 && strcmp(text(screen, "state"), "finished") != 0))
        return;
    fputc('\n', screen->out);
    if (findings->row_count == 0) {
        put_paragraph(screen, INK_PLAIN, "",
                      findings->note_count > 0 ? findings->notes[0]
                                               : NO_FINDINGS
                          " To gain more, make the code at the top of this list "
                          "faster; `rankprof explain hotspots` says how.");
        return;
    }
    put_paragraph(screen, INK_BOLD, "", "What to change");
    for (size_t row = 0; row < findings->row_count; row++)
        put_finding(screen, findings, row);
    if (findings->rows_left_out > 0)
        fprintf(screen->out, "   --view findings has %zu more.\n", findings->rows_left_out);
    for (size_t i = 0; i < findings->note_count; i++)
        put_paragraph(screen, INK_FAINT, "", findings->notes[i]);
}

static void put_section(const struct screen *screen, const struct table *section)
{
    if (!section || section->row_count == 0)
        return;
    fputc('\n', screen->out);
    if (section->absent)
        put_paragraph(screen, INK_PLAIN, "", section->absent);
    else
        layout_table(screen->out, section, screen->style);
}

static void put_footer(const struct screen *screen)
{
    char *line;
    FILE *out = open_memstream(&line, &(size_t){0});
    static const struct {
        const char *column;
        enum unit unit;
        const char *before;
        const char *after;
    } facts[] = {
        {"mpi_fraction", UNIT_FRACTION, "In MPI: ", "."},
        {"init_time", UNIT_SECONDS, "MPI_Init, not counted: ", "."},
        {"peak_memory", UNIT_BYTES, "Memory: up to ", " a rank."},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (number(screen, facts[i].column) > 0)
            fprintf(out, "%s%s%s ", facts[i].before,
                    text_quantity(number(screen, facts[i].column), facts[i].unit).text,
                    facts[i].after);
    fclose(out);
    fputc('\n', screen->out);
    if (*line)
        put_paragraph(screen, INK_PLAIN, "", line);
    free(line);

    const struct table *times = screen->table->sections[SECTION_TIMES];
    for (size_t i = 0; times && i < times->note_count; i++)
        put_paragraph(screen, INK_FAINT, "Note: ", times->notes[i]);
    struct cell limits = table_cell(screen->table, 0, "limits");
    for (size_t i = 0; i < limits.length; i++)
        put_paragraph(screen, INK_FAINT, "Note: ", limits.path[i]);
    put_paragraph(screen, INK_FAINT, "More: ",
                  "--view hotspots, sites, waits or ranks; `rankprof html` for a browser.");
}

static struct screen screen_for(FILE *out, const struct table *table,
                                const struct text_style *style)
{
    return (struct screen){out, table, style,
                           style->width < WIDEST_PROSE ? style->width : WIDEST_PROSE};
}

void findings_print(FILE *out, const struct table *table, const struct text_style *style)
{
    struct screen screen = screen_for(out, table, style);
    if (table->row_count == 0)
        put_paragraph(&screen, INK_PLAIN, "", table->note_count > 0 ? "No findings." : NO_FINDINGS);
    for (size_t row = 0; row < table->row_count; row++) {
        fputs(row ? "\n" : "", out);
        put_finding(&screen, table, row);
        fprintf(out, "   Evidence: --view %s\n", cell_as_text(table_cell(table, row, "evidence")));
    }
    /* A metric that the user asked for needs the table. */
    if (table->column_count > view_find("findings")->column_count)
        put_section(&screen, table);
}

void summary_print(FILE *out, const struct table *table, const struct text_style *style)
{
    struct screen screen = screen_for(out, table, style);
    put_title(&screen);
    put_warnings(&screen);
    put_status(&screen, table->sections[SECTION_STATUS]);
    put_efficiencies(&screen);
    put_findings(&screen, table->sections[SECTION_FINDINGS]);
    put_section(&screen, table->sections[SECTION_TIMES]);
    const struct table *jobs = table->sections[SECTION_JOBS];
    put_section(&screen, jobs);
    if (jobs)
        fprintf(out, "The figures above are of job %.0f of %.0f; --job N shows another.\n",
                number(&screen, "job"), number(&screen, "jobs"));
    /* Only columns that the user asked for, such as a metric, have a heading. */
    for (size_t column = 0; column < table->column_count; column++)
        if (table->columns[column].heading) {
            put_section(&screen, table);
            break;
        }
    put_footer(&screen);
}
