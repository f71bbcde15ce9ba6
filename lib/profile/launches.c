/* Lists a result directory. The names alone nearly always tell its launches apart. */
#include "profile/launches.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <string.h>

#include "format/rank_file.h"
#include "profile/reader.h"

struct rank_name {
    char *path;
    uint32_t id; /* in listing.ids */
    uint32_t rank;
};

struct listing {
    ARRAY(struct rank_name) files;
    struct text_pool ids;
    ARRAY(char *) merged;
};

/* Returns what lies between the prefix and the suffix, to be freed; NULL if either is missing. */
static char *between(const char *name, const char *prefix, const char *suffix)
{
    size_t length = strlen(name);
    size_t around = strlen(prefix) + strlen(suffix);
    if (length <= around || strncmp(name, prefix, strlen(prefix)) != 0 ||
        strcmp(name + length - strlen(suffix), suffix) != 0)
        return NULL;
    return must_have(strndup(name + strlen(prefix), length - around));
}

static char *join(const char *directory, const char *name)
{
    size_t length = strlen(directory);
    char *path = allocate(length + strlen(name) + 2, 1);
    char *end = mempcpy(path, directory, length);
    if (length && end[-1] != '/')
        *end++ = '/';
    memcpy(end, name, strlen(name) + 1);
    return path;
}

static bool add_rank_file(struct listing *listing, const char *directory, const char *name)
{
    char *middle = between(name, "rank-", RANK_FILE_SUFFIX);
    char *id = middle;
    unsigned long rank = middle && isdigit((unsigned char)*middle) ? strtoul(middle, &id, 10) : 0;
    bool fits = id != middle && *id++ == '.' && strcspn(id, ".") > 0 && rank < WORLD_SIZE_LIMIT;
    if (fits) {
        id[strcspn(id, ".")] = '\0';
        *ARRAY_APPEND(&listing->files) = (struct rank_name){
            join(directory, name), (uint32_t)text_pool_add(&listing->ids, id), (uint32_t)rank};
    }
    free(middle);
    return fits;
}

static bool list_directory(struct listing *listing, const char *directory, bool is_top)
{
    DIR *stream = opendir(directory);
    if (!stream)
        return (!is_top && errno == ENOTDIR) ||
               report_error("cannot read %s: %s", directory, strerror(errno));
    bool listed = true;
    const struct dirent *entry;
    while (listed && (errno = 0, entry = readdir(stream))) {
        const char *name = entry->d_name;
        if (add_rank_file(listing, directory, name) || !is_top)
            continue;
        char *number = between(name, "ranks-", "");
        char *id = between(name, MERGED_PREFIX, MERGED_SUFFIX);
        char *path = join(directory, name);
        if (number && !number[strspn(number, "0123456789")])
            listed = list_directory(listing, path, false);
        else if (id || strcmp(name, MERGED_NAME) == 0)
            *ARRAY_APPEND(&listing->merged) = copy_text(path);
        free(path);
        free(id);
        free(number);
    }
    if (listed && errno)
        listed = report_error("cannot read %s: %s", directory, strerror(errno));
    closedir(stream);
    return listed;
}

static int compare_names(const void *first, const void *second)
{
    const struct rank_name *left = first;
    const struct rank_name *right = second;
    if (left->id != right->id)
        return left->id < right->id ? -1 : 1;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    return strcmp(left->path, right->path);
}

static void group_files(struct launches *launches, struct listing *listing)
{
    struct rank_name *file = listing->files.items;
    if (!file)
        return;
    qsort(file, listing->files.count, sizeof *file, compare_names);
    for (const struct rank_name *end = file + listing->files.count; file < end;) {
        struct launch files = {.id = copy_text(text_pool_get(&listing->ids, file->id))};
        for (uint32_t id = file->id; file < end && file->id == id; file++) {
            *ARRAY_APPEND(&files.paths) = file->path;
            *ARRAY_APPEND(&files.ranks) = file->rank;
        }
        add_launches(launches, &files);
    }
}

static struct launch *find_launch(const struct launches *launches, const char *id)
{
    for (size_t i = 0; id && i < launches->all.count; i++)
        if (strcmp(launches->all.items[i].id, id) == 0)
            return &launches->all.items[i];
    return NULL;
}

/* A merged file is a launch of its own once its rank files are gone. Takes over the path. */
static void add_merged_file(struct launches *launches, char *path)
{
    char *id = between(basename(path), MERGED_PREFIX, MERGED_SUFFIX);
    struct launch *launch = find_launch(launches, id);
    bool named_after_launch = launch != NULL;
    uint64_t started_at = 0;
    if (!launch) {
        free(id);
        id = merged_file_launch(path, &started_at);
        launch = find_launch(launches, id);
    }
    if (!launch && id) {
        launch = ARRAY_APPEND(&launches->all);
        *launch = (struct launch){.id = copy_text(id), .started_at = started_at};
    }
    if (launch && (!launch->merged || strcmp(basename(path), MERGED_NAME) == 0 ||
                   (named_after_launch && strcmp(basename(launch->merged), MERGED_NAME) != 0))) {
        free(launch->merged);
        launch->merged = path;
    } else {
        free(path);
    }
    free(id);
}

static int compare_launches(const void *first, const void *second)
{
    const struct launch *left = first;
    const struct launch *right = second;
    if (left->started_at != right->started_at)
        return left->started_at < right->started_at ? -1 : 1;
    return strcmp(left->id, right->id);
}

bool launches_find(struct launches *launches, const char *directory)
{
    *launches = (struct launches){.directory = directory};
    struct listing listing = {0};
    bool found = list_directory(&listing, directory, true);
    for (size_t i = 0; i < listing.files.count; i++)
        *ARRAY_APPEND(&launches->paths) = listing.files.items[i].path;
    group_files(launches, &listing);
    char *some_merged = listing.merged.count ? copy_text(listing.merged.items[0]) : NULL;
    for (size_t i = 0; i < listing.merged.count; i++)
        add_merged_file(launches, listing.merged.items[i]);
    free(listing.merged.items);
    free(listing.files.items);
    text_pool_free(&listing.ids);

    if (found && !launches->all.count) {
        if (some_merged) /* says what is wrong with it */
            profile_close(profile_load(some_merged, false));
        found = report_error("there is no profile in %s: it holds no rank-*" RANK_FILE_SUFFIX
                             " file" IMPORT_HINT,
                             directory);
    }
    free(some_merged);
    if (found && launches->all.count > 1) {
        for (size_t i = 0; i < launches->all.count; i++)
            if (!launches->all.items[i].started_at)
                launches->all.items[i].started_at = launch_start(&launches->all.items[i]);
        qsort(launches->all.items, launches->all.count, sizeof(struct launch), compare_launches);
    }
    return found;
}

void launches_free(struct launches *launches)
{
    for (size_t i = 0; i < launches->all.count; i++) {
        struct launch *launch = &launches->all.items[i];
        free(launch->id);
        free((void *)launch->paths.items);
        free(launch->ranks.items);
        free(launch->merged);
    }
    for (size_t i = 0; i < launches->paths.count; i++)
        free(launches->paths.items[i]);
    free((void *)launches->paths.items);
    free(launches->all.items);
}
