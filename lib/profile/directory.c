/* Decides which launch of a directory is meant, whether it must be merged, and into which file. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profile/fingerprint.h"
#include "profile/launches.h"
#include "profile/merger.h"
#include "profile/reader.h"

#define BLANKS " \t\r\n"

static const struct profile_options default_options;

/* Takes over the current fingerprint. */
static bool matches(const char *stored, char *current)
{
    bool equal = stored && strcmp(stored, current) == 0;
    free(current);
    return equal;
}

static bool is_current(const struct profile *merged, const struct launch *launch)
{
    if (merged->slot_count > launch->paths.count) /* rank files were removed since */
        return true;
    return matches(merged->file_names,
                   fingerprint_names(launch->paths.items, launch->paths.count)) &&
           (!merged->file_contents ||
            matches(merged->file_contents,
                    fingerprint_contents(launch->paths.items, launch->paths.count, NULL)));
}

static struct profile *load_earlier(const char *path, const struct launch *launch)
{
    struct profile *earlier = path ? profile_load(path, true) : NULL;
    if (earlier && strcmp(earlier->launch, launch->id) == 0)
        return earlier;
    profile_close(earlier);
    return NULL;
}

static bool may_replace(const char *path)
{
    struct stat status;
    return stat(path, &status) != 0 ||
           (S_ISREG(status.st_mode) && (!status.st_size || is_merged_file(path)));
}

static bool check_output(const char *path)
{
    return may_replace(path) ||
           report_error("%s exists and is not a merged profile, so it is left alone", path);
}

static char *merged_path(const struct launches *launches, const char *id)
{
    size_t length = strlen(launches->directory);
    const char *slash = launches->directory[length - 1] == '/' ? "" : "/";
    return id ? format_text("%s%s" MERGED_PREFIX "%s" MERGED_SUFFIX, launches->directory, slash, id)
              : format_text("%s%s" MERGED_NAME, launches->directory, slash);
}

/* Moves the file of an older launch out of the way of the latest. */
static char *prepare_default_output(const struct launches *launches, const struct launch *launch)
{
    if (launch->merged)
        return copy_text(launch->merged);
    char *shared = merged_path(launches, NULL);
    bool is_free = launch == &launches->all.items[launches->all.count - 1] && may_replace(shared);
    for (size_t i = 0; is_free && i < launches->all.count; i++) {
        const struct launch *other = &launches->all.items[i];
        if (!other->merged || strcmp(other->merged, shared) != 0)
            continue;
        char *own = merged_path(launches, other->id);
        is_free = !strchr(other->id, '/') && may_replace(own) && rename(shared, own) == 0;
        free(own);
    }
    if (is_free)
        return shared;
    free(shared);
    return merged_path(launches, launch->id);
}

/* Fills in the request's input. */
static sqlite3 *merge_launch(const struct launch *launch, struct merge_request request)
{
    if (launch->collision) {
        report_note("%s is not the only file of its rank: launches that started at the same time "
                    "cannot be told apart; give each its own directory or RANKPROF_RUN_ID",
                    launch->collision);
        return NULL;
    }
    request.input.count = launch->paths.count;
    request.input.paths = launch->paths.items;
    request.ranks = launch->ranks.items;
    request.launch = launch->id;
    request.input.part_size = part_size_for(launch->paths.items, launch->paths.count);
    return merge_run(&request);
}

struct profile *launch_open(const struct launches *launches, const struct launch *launch,
                            const struct profile_options *given)
{
    if (!launch->paths.count)
        return profile_load(launch->merged, false);
    struct profile *earlier = load_earlier(launch->merged, launch);
    if (earlier && is_current(earlier, launch)) {
        earlier->quiet = false;
        return earlier;
    }
    struct profile_options options = *given;
    options.without_source |= options.without_symbols || (earlier && !earlier->has_source);
    bool transient = options.transient || options.without_symbols;
    bool writable = !transient && access(launches->directory, W_OK) == 0;
    char *output = writable ? prepare_default_output(launches, launch) : NULL;
    bool write_failed = false;
    struct merge_request request = {
        .input.tables =
            transient && options.tables ? with_referred_tables(options.tables) : EVERY_TABLE,
        .run_parts = run_parts_on_threads,
        .output = output && may_replace(output) ? output : NULL,
        .options = &options,
        .earlier = earlier,
        .replaces_earlier = output && earlier,
        .write_failed = &write_failed,
    };
    sqlite3 *database = merge_launch(launch, request);
    if (write_failed &&
        request.output) { /* a full quota should not keep the report from its user */
        request.output = NULL;
        request.replaces_earlier = false;
        database = merge_launch(launch, request);
    }
    struct profile *profile =
        database ? profile_adopt(database, output ? output : launches->directory, false) : NULL;
    profile_close(earlier);
    free(output);
    return profile;
}

static bool is_typed_as(const char *id, const char *typed)
{
    typed += strspn(typed, BLANKS);
    return strncasecmp(id, typed, strlen(id)) == 0 &&
           !typed[strlen(id) + strspn(typed + strlen(id), BLANKS)];
}

static const struct launch *choose_launch(const struct launches *launches, const char *id)
{
    size_t count = launches->all.count;
    const struct launch *latest = &launches->all.items[count - 1];
    if (!id && count > 1)
        report_note(
            "%s holds %zu launches, and this is the latest (%s); 'rankprof list' shows them "
            "and --launch picks one",
            launches->directory, count, latest->id);
    if (!id)
        return latest;
    for (size_t i = 0; i < count; i++)
        if (strcmp(launches->all.items[i].id, id) == 0)
            return &launches->all.items[i];
    for (size_t i = 0; i < count; i++)
        if (is_typed_as(launches->all.items[i].id, id))
            return &launches->all.items[i];
    report_note("there is no launch %s in %s; 'rankprof list' shows the launches", id,
                launches->directory);
    return NULL;
}

struct profile *profile_open(const char *path, const struct profile_options *options)
{
    options = options ? options : &default_options;
    struct stat status;
    struct profile *profile = NULL;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        struct launches launches;
        const struct launch *launch =
            launches_find(&launches, path) ? choose_launch(&launches, options->launch) : NULL;
        profile = launch ? launch_open(&launches, launch, options) : NULL;
        launches_free(&launches);
        return profile;
    }
    profile = profile_load(path, false);
    if (!profile || !options->launch || is_typed_as(profile->launch, options->launch))
        return profile;
    report_note("there is no launch %s in %s, which holds launch %s", options->launch, path,
                profile->launch);
    profile_close(profile);
    return NULL;
}

static bool merge_into(const struct launch *launch, const char *output,
                       const struct profile_options *options, part_runner *run_parts)
{
    struct profile *replaced = load_earlier(output, launch);
    struct profile *earlier = replaced ? replaced : load_earlier(launch->merged, launch);
    sqlite3 *database = merge_launch(launch, (struct merge_request){
                                                 .input.tables = EVERY_TABLE,
                                                 .run_parts = run_parts,
                                                 .output = output,
                                                 .options = options,
                                                 .earlier = earlier,
                                                 .replaces_earlier = replaced != NULL,
                                             });
    profile_close(earlier);
    sqlite3_close(database);
    return database != NULL;
}

char *merge_directory(const char *directory, const char *output,
                      const struct profile_options *options, part_runner *run_parts)
{
    if (is_merged_file(directory)) {
        report_note("%s is merged already; to merge again, give the result directory", directory);
        return NULL;
    }
    options = options ? options : &default_options;
    struct launches launches;
    const struct launch *launch =
        launches_find(&launches, directory) ? choose_launch(&launches, options->launch) : NULL;
    char *path = NULL;
    if (launch && !launch->paths.count)
        report_note("there is nothing to merge: the rank files of %s are gone", launch->merged);
    else if (launch)
        path = output ? copy_text(output) : prepare_default_output(&launches, launch);
    if (path && !(check_output(path) && merge_into(launch, path, options, run_parts))) {
        free(path);
        path = NULL;
    }
    launches_free(&launches);
    return path;
}

bool merge_snapshots(snapshot_producer *produce, void *context, size_t count, const char *output,
                     const struct profile_options *options)
{
    struct merge_request request = {
        .input = {.count = count,
                  .part_size = BLOCK_PROCESSES,
                  .produce = produce,
                  .context = context,
                  .tables = EVERY_TABLE},
        .run_parts = run_parts_on_threads,
        .output = output,
        .options = options ? options : &default_options,
    };
    sqlite3 *database = check_output(output) ? merge_run(&request) : NULL;
    sqlite3_close(database);
    return database != NULL;
}
