/* Opens the runs, gathers the parts of the page, and writes the file. */
#include "rankprof/html/report.h"

#include <string.h>
#include <sys/stat.h>

#include "analysis/glossary.h"
#include "config.h"
#include "format/counter_sets.h"
#include "profile/exchange/export.h"
#include "rankprof/html/parts.h"

static void put_entry(struct page *page, const struct glossary_entry *entry, bool first)
{
    page_put_key(page, entry->term, first);
    fputs("{\"meaning\":", page->json);
    page_put_text(page, entry->meaning);
    page_put_key(page, "good", false);
    page_put_text(page, entry->good);
    page_put_key(page, "action", false);
    page_put_text(page, entry->action);
    fputc('}', page->json);
}

static void put_counter(struct page *page, const char *event, const char *counted, bool inclusive)
{
    char *term = format_text("%s%s", inclusive ? "total_" : "", event);
    char *meaning = glossary_of_counter(counted, inclusive);
    put_entry(page, &(struct glossary_entry){.term = term, .meaning = meaning}, false);
    free(meaning);
    free(term);
}

static void put_glossary(struct page *page)
{
    const struct glossary_entry *entry;
    fputs(",\"glossary\":{", page->json);
    for (size_t i = 0; (entry = glossary_at(i)); i++)
        put_entry(page, entry, i == 0);
    for (size_t i = 0; i < QUANTITY_COUNT; i++)
        for (const char *const *event = quantities[i].events; *event; event++) {
            put_counter(page, *event, quantities[i].meaning, false);
            put_counter(page, *event, quantities[i].meaning, true);
        }
    fputc('}', page->json);
}

static bool fill_page(struct page *page, const struct invocation *invocation,
                      struct compared_run *runs)
{
    ARRAY(const char *) metrics = {0};
    for (size_t i = 0; i < invocation->option_count; i++)
        if (strcmp(invocation->options[i].option->name, "metric") == 0)
            *ARRAY_APPEND(&metrics) = invocation->options[i].value;
    struct run_options options = {metrics.items, metrics.count,
                                  option_text(invocation, "no-source")};

    fputs("{\"version\":\"" PACKAGE_VERSION "\"", page->json);
    put_glossary(page);
    bool filled = put_comparison(page, runs, page->run_count, option_text(invocation, "weak"));
    fputs(",\"runs\":[", page->json);
    for (size_t i = 0; filled && i < page->run_count; i++) {
        fputs(i ? "," : "", page->json);
        filled = put_run(page, &runs[i], &options);
    }
    fprintf(page->json, "],\"holds_source\":%s}", page->holds_source ? "true" : "false");
    free(metrics.items);
    return filled;
}

/* The file is opened last, so that a failure before that spares an earlier report. */
static bool write_report(const struct invocation *invocation, struct compared_run *runs,
                         const char *output)
{
    struct page *page = page_new(invocation->argument_count);
    FILE *out = fill_page(page, invocation, runs) ? export_open(output) : NULL;
    bool written = out && page_write(page, out);
    written = out && export_close(out, output) && written;
    if (written)
        report_note("wrote %s%s", out == stdout ? "the page" : output,
                    page->holds_source ? "; it holds source text, which --no-source leaves out"
                                       : "");
    page_free(page);
    return written;
}

/* "result.html" for result/ or result.db. To be freed. */
static char *default_output(const struct invocation *invocation)
{
    char *path = invocation->argument_count == 1 ? realpath(invocation->arguments[0], NULL) : NULL;
    if (!path)
        return copy_text("comparison.html");
    const char *name = basename(path);
    size_t length = strlen(name);
    if (length > 3 && strcmp(name + length - 3, ".db") == 0)
        length -= 3;
    char *output = format_text("%.*s.html", (int)length, name);
    free(path);
    return output;
}

/* A slip in -o must not cost the user a profile or a program. */
static bool may_replace(const char *output)
{
    struct stat status;
    if (strcmp(output, "-") == 0 || stat(output, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size == 0)
        return true;
    char start[sizeof PAGE_START] = "";
    FILE *file = fopen(output, "re");
    bool is_page = file && fgets(start, sizeof start, file) && strcasecmp(start, PAGE_START) == 0;
    if (file)
        fclose(file);
    return is_page ||
           report_error(
               "%s exists and is not an HTML page; remove it, or choose another name with -o",
               output);
}

int html_report(const struct invocation *invocation)
{
    const char *given = option_text(invocation, "output");
    char *output = given ? copy_text(given) : default_output(invocation);
    struct compared_run *runs = allocate(invocation->argument_count, sizeof *runs);
    size_t opened = 0;
    bool ready = may_replace(output);
    while (ready && opened < invocation->argument_count) {
        runs[opened].name = invocation->arguments[opened];
        runs[opened].profile = command_open_profile(invocation, runs[opened].name);
        ready = runs[opened].profile;
        opened += ready;
    }
    bool written = ready && write_report(invocation, runs, output);
    for (size_t i = 0; i < opened; i++)
        profile_close(runs[i].profile);
    free(runs);
    free(output);
    return written ? STATUS_DONE : STATUS_FAILED;
}
