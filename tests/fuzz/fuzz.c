/* Takes a profile that a fuzzer made through everything that reads profiles. */
#include "fuzz.h"

#include <glob.h>
#include <sqlite3.h>
#include <stdio.h>
#include <zlib.h>

#include "profile/exchange/export.h"
#include "rankprof/render.h"

enum {
    /* A few bytes can claim millions of missing ranks, which is legal and only slows the search. */
    PROCESS_LIMIT = 4096,
    EXPORTED_PROCESS_LIMIT = 8,
};

void fuzz_save(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
}

static void show_views(struct profile *profile, const struct view_request *request)
{
    const struct text_style style = {.width = 100};
    const struct view *view;
    for (size_t i = 0; (view = view_at(i)); i++) {
        struct table *table =
            view_refused_option(view, request) ? NULL : view_compute(view, profile, request);
        if (!table)
            continue;
        if (request->for_text) {
            render_text(stdout, view, table, &style);
        } else {
            render_json(stdout, view->name, table);
            render_csv(stdout, table);
        }
        table_free(table);
    }
}

static void remove_matches(const char *pattern)
{
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        remove(found.gl_pathv[i]);
    globfree(&found);
}

static void export_all(struct profile *profile)
{
    struct selection *selection = selection_new(profile, EVERY_JOB, NULL);
    if (!selection)
        return;
    export_profile(selection, "folded", "-");
    export_profile(selection, "callgrind", "-");
    if (selection->count <= EXPORTED_PROCESS_LIMIT) {
        export_profile(selection, "tau", "exported");
        remove_matches("exported/*/*");
        remove_matches("exported/*");
    }
    selection_free(selection);
    sqlite3_exec(profile_database(profile),
                 "SELECT * FROM calls_by_rank; SELECT * FROM peers_by_rank", NULL, NULL, NULL);
}

void fuzz_profile(const char *path, const struct profile_options *options, const uint8_t *input,
                  size_t size)
{
    static const struct view_request requests[] = {{0},
                                                   {.for_text = true, .top = 3},
                                                   {.for_text = true, .ranks = "0"},
                                                   {.for_text = true, .function = "*"}};
    struct profile *profile = profile_open(path, options);
    if (!profile)
        return;
    size_t count, choice = crc32_z(0, input, size) % (COUNT_OF(requests) + 1);
    profile_processes(profile, &count);
    if (count <= PROCESS_LIMIT && choice < COUNT_OF(requests))
        show_views(profile, &requests[choice]);
    else if (count <= PROCESS_LIMIT)
        export_all(profile);
    profile_close(profile);
}
