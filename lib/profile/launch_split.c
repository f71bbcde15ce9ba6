/* Tells apart launches that share an id, or have none, by their size and their time of MPI_Init.
 *
 * The ranks of one launch are all inside MPI_Init at some moment, as far as their clocks agree. */
#include <string.h>

#include "profile/launches.h"
#include "profile/part.h"

#define NO_ID "none"
#define CLOCK_SKEW_LIMIT UINT64_C(60000000000)

struct file_facts {
    size_t index; /* among the id's files */
    uint32_t rank;
    bool launched; /* readable, and not spawned */
    bool is_copy;  /* of another file, which is at least as new */
    uint64_t saved;
    uint64_t size;
    size_t batch_job;
    uint64_t began; /* 0 if unreadable */
    uint64_t ended;
    size_t group;
};

struct group {
    uint64_t began;
    uint64_t ended;
    const struct file_facts *collision; /* a second file of one rank */
    size_t number;                      /* before the groups are sorted by time */
};

struct splitter {
    struct file_facts *files;
    size_t count;
    ARRAY(struct group) groups;
    struct key_map members; /* a group and a rank */
};

struct peeker {
    struct snapshot snapshot;
    struct rank_file_reader reader;
};

static const struct process_row *peek(struct peeker *peeker, const char *path)
{
    return snapshot_read(&peeker->snapshot, &peeker->reader, path, 0)
               ? NULL
               : SNAPSHOT_ROWS(&peeker->snapshot, process);
}

static void peeker_free(struct peeker *peeker)
{
    snapshot_free(&peeker->snapshot);
    rank_file_reader_free(&peeker->reader);
}

static uint64_t moment(const struct process_row *process, uint64_t ticks)
{
    uint64_t start = process->started_at == FORMAT_UNKNOWN ? 1 : process->started_at;
    if (ticks == FORMAT_UNKNOWN)
        return start;
    return start + (uint64_t)((unsigned __int128)ticks * 1000000000 / process->ticks_per_second);
}

uint64_t launch_start(const struct launch *launch)
{
    struct peeker peeker = {0};
    const struct process_row *process = NULL;
    for (size_t i = 0; !process && i < launch->paths.count; i++)
        process = peek(&peeker, launch->paths.items[i]);
    uint64_t start = process ? moment(process, 0) : 0;
    peeker_free(&peeker);
    return start;
}

/* Of two files of the same process, one is a copy that a user left in the directory. */
static void keep_newer(struct file_facts **newest, struct file_facts *file)
{
    struct file_facts *older = file;
    if (!*newest || file->saved > (*newest)->saved) {
        older = *newest;
        *newest = file;
    }
    if (older) {
        older->is_copy = true;
        older->launched = false;
    }
}

static struct file_facts *read_facts(const struct launch *files)
{
    struct file_facts *facts = allocate(files->paths.count, sizeof *facts);
    struct peeker peeker = {0};
    struct text_pool batch_jobs = {0};
    struct key_map processes = {.width = 4};
    struct file_facts **newest = (struct file_facts **)allocate(files->paths.count, sizeof *newest);
    for (size_t i = 0; i < files->paths.count; i++) {
        facts[i] = (struct file_facts){.index = i, .rank = files->ranks.items[i]};
        const struct process_row *process = peek(&peeker, files->paths.items[i]);
        if (!process)
            continue;
        facts[i].launched = process->world == 0;
        facts[i].size = process->size;
        /* An id holds for all its ranks, also where only some of them see the batch system. */
        if (strcmp(files->id, NO_ID) == 0)
            facts[i].batch_job =
                text_pool_add(&batch_jobs, peeker.snapshot.texts[process->batch_job]);
        facts[i].began = moment(process, process->init_began);
        facts[i].ended =
            unite_values(ROLE_MAX, facts[i].began, moment(process, process->init_ended));
        facts[i].saved = process->saved;
        keep_newer(&newest[key_map_add(&processes, KEY(process->world, process->rank, process->pid,
                                                       process->started_at))],
                   &facts[i]);
    }
    free((void *)newest);
    key_map_free(&processes);
    text_pool_free(&batch_jobs);
    peeker_free(&peeker);
    return facts;
}

static int compare_kinds(const struct file_facts *left, const struct file_facts *right)
{
    if (left->launched != right->launched)
        return left->launched ? -1 : 1;
    if (left->size != right->size)
        return left->size < right->size ? -1 : 1;
    return (left->batch_job > right->batch_job) - (left->batch_job < right->batch_job);
}

static int compare_facts(const void *first, const void *second)
{
    const struct file_facts *left = first;
    const struct file_facts *right = second;
    int order = compare_kinds(left, right);
    return order ? order : (left->began > right->began) - (left->began < right->began);
}

static int compare_indexes(const void *first, const void *second)
{
    size_t left = ((const struct file_facts *)first)->index;
    size_t right = ((const struct file_facts *)second)->index;
    return (left > right) - (left < right);
}

static int compare_groups(const void *first, const void *second)
{
    const struct group *left = first;
    const struct group *right = second;
    if (left->began != right->began)
        return left->began < right->began ? -1 : 1;
    return left->number < right->number ? -1 : 1;
}

static bool has_rank(const struct splitter *splitter, size_t group, uint32_t rank)
{
    return key_map_find(&splitter->members, KEY(group, rank)) != NOT_FOUND;
}

/* Places the files that were inside MPI_Init together with the first, and returns the next file. */
static struct file_facts *place_overlapping(struct splitter *splitter, struct file_facts *first,
                                            bool has_id)
{
    struct file_facts *end = first + 1;
    uint64_t ended = first->ended;
    for (; first->size > 1 && end < splitter->files + splitter->count &&
           compare_kinds(first, end) == 0 && end->began <= ended;
         end++)
        ended = end->ended > ended ? end->ended : ended;

    /* They continue the launch before them if only their clocks set them apart. */
    size_t number = splitter->groups.count - 1;
    bool continues =
        first > splitter->files && compare_kinds(first - 1, first) == 0 &&
        (has_id || first->began - splitter->groups.items[number].ended < CLOCK_SKEW_LIMIT);
    for (const struct file_facts *file = first; continues && file < end; file++)
        continues = !has_rank(splitter, number, file->rank);
    if (!continues)
        *ARRAY_APPEND(&splitter->groups) =
            (struct group){.began = first->began, .number = ++number};
    struct group *group = &splitter->groups.items[number];
    group->ended = ended;
    for (struct file_facts *file = first; file < end; file++) {
        if (has_rank(splitter, number, file->rank))
            group->collision = file;
        key_map_add(&splitter->members, KEY(number, file->rank));
        file->group = number;
    }
    return end;
}

/* A spawned rank belongs to the last launch before it, and an unreadable file to the last launch
 * that lacks its rank. */
static size_t place_other(const struct splitter *splitter, const struct file_facts *file)
{
    const struct group *groups = splitter->groups.items;
    for (size_t i = splitter->groups.count; i--;)
        if (file->began ? groups[i].began <= file->began
                        : !has_rank(splitter, groups[i].number, file->rank))
            return groups[i].number;
    return groups[0].number;
}

static void split(struct launches *launches, const struct launch *files)
{
    struct splitter splitter = {read_facts(files), files->paths.count, .members.width = 2};
    struct file_facts *file = splitter.files;
    const struct file_facts *end = file + splitter.count;
    qsort(file, splitter.count, sizeof *file, compare_facts);
    while (file < end && file->launched)
        file = place_overlapping(&splitter, file, strcmp(files->id, NO_ID) != 0);
    if (!splitter.groups.count)
        ARRAY_APPEND(&splitter.groups);
    qsort(splitter.groups.items, splitter.groups.count, sizeof(struct group), compare_groups);
    for (; file < end; file++)
        file->group = place_other(&splitter, file);

    struct launch *added = ARRAY_EXTEND(&launches->all, splitter.groups.count);
    for (size_t i = 0; i < splitter.groups.count; i++) {
        const struct group *group = &splitter.groups.items[i];
        added[group->number].id =
            i ? format_text("%s.%zu", files->id, i + 1) : copy_text(files->id);
        added[group->number].collision =
            group->collision ? files->paths.items[group->collision->index] : NULL;
    }
    qsort(splitter.files, splitter.count, sizeof *file, compare_indexes);
    for (file = splitter.files; file < end; file++) {
        if (file->is_copy)
            continue;
        *ARRAY_APPEND(&added[file->group].paths) = files->paths.items[file->index];
        *ARRAY_APPEND(&added[file->group].ranks) = file->rank;
    }
    key_map_free(&splitter.members);
    free(splitter.groups.items);
    free(splitter.files);
}

void add_launches(struct launches *launches, struct launch *files)
{
    size_t count = files->ranks.count;
    bool distinct = true;
    for (size_t i = 1; i < count; i++)
        distinct &= files->ranks.items[i] != files->ranks.items[i - 1];
    bool gapless = files->ranks.items[count - 1] == count - 1;
    /* Reading each file once more is only worth sparing in a large launch. */
    if (distinct && count > BLOCK_PROCESSES && (gapless || strcmp(files->id, NO_ID) != 0)) {
        *ARRAY_APPEND(&launches->all) = *files;
        return;
    }
    split(launches, files);
    free(files->id);
    free((void *)files->paths.items);
    free(files->ranks.items);
}
