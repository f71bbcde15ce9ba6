/* Puts env(1) before each spawned command, and names the worlds on both sides. */
#include "wrappers/spawn.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/session/session.h"
#include "wrappers/lifecycle.h"
#include "wrappers/members.h"
#include "wrappers/scopes.h"

#define CONSTRUCTOR "MPI_Comm_spawn"

enum {
    MAX_RUNS = 1024,
    RUN_LENGTH = 48,
};

static uint32_t next_token(const struct communicator *parents, int root)
{
    struct member leader = member_at(&parents->local, root);
    uint64_t hash = hash_combine(parents->identity, parents->spawns);
    hash = hash_combine(hash_combine(hash, leader.world), (uint64_t)leader.rank);
    return (uint32_t)(hash >> 32) | 1;
}

/* The token, and then runs of parents as ",WORLD:FIRST:STRIDE:COUNT". */
static char *describe_spawn(struct call *call, const struct communicator *parents, int root)
{
    char *text = spawn_allocate(call, (MAX_RUNS + 1) * RUN_LENGTH);
    if (!text)
        return NULL;
    char *end = text + sprintf(text, SPAWN_VARIABLE "=%u", next_token(parents, root));
    const struct member_list *list = &parents->local;
    for (int start = 0, runs = 0, count; start < list->count && runs < MAX_RUNS; start += count) {
        struct member first = member_at(list, start);
        int stride = member_at(list, start + 1).rank - first.rank;
        for (count = 1; start + count < list->count; count++) {
            struct member next = member_at(list, start + count);
            if (next.world != first.world || next.rank != first.rank + count * stride)
                break;
        }
        end += sprintf(end, ",%u:%d:%d:%d", first.world, first.rank, stride, count);
        runs++;
    }
    return text;
}

static void read_info(const struct call *call, const void *infos, int index, const char *key,
                      char value[PATH_MAX])
{
    MPI_Info info = call->fortran ? PMPI_Info_f2c(((const MPI_Fint *)infos)[index])
                                  : ((const MPI_Info *)infos)[index];
    int found = 0;
    value[0] = '\0';
    if (info != MPI_INFO_NULL)
        PMPI_Info_get(info, key, PATH_MAX - 1, value, &found);
}

/* Looks in a list of directories, which are relative to `base`. An empty one is `base` itself. */
static bool search(const char *base, const char *directories, const char *command,
                   char found[PATH_MAX])
{
    for (const char *entry = directories;; entry++) {
        int length = (int)strcspn(entry, ":");
        bool is_absolute = (length ? entry : command)[0] == '/';
        struct stat file;
        if (snprintf(found, PATH_MAX, "%s%s%.*s%s%s", is_absolute ? "" : base,
                     is_absolute ? "" : "/", length, entry, length ? "/" : "",
                     command) < PATH_MAX &&
            stat(found, &file) == 0 && S_ISREG(file.st_mode) && access(found, X_OK) == 0)
            return true;
        entry += length;
        if (!*entry)
            return false;
    }
}

/* Finds a command where launchers look for it. */
static bool locate(const struct call *call, const void *infos, int index, const char *command,
                   char found[PATH_MAX])
{
    char here[PATH_MAX], wanted[PATH_MAX], base[2 * PATH_MAX], path[PATH_MAX];
    if (!getcwd(here, sizeof here))
        return false;
    read_info(call, infos, index, "wdir", wanted);
    read_info(call, infos, index, "path", path);
    if (wanted[0] && wanted[0] != '/')
        snprintf(base, sizeof base, "%s/%s", here, wanted);
    else
        snprintf(base, sizeof base, "%s", wanted[0] ? wanted : here);
    const char *search_path = getenv("PATH");
    bool is_bare = !strchr(command, '/');
    return (is_bare && path[0] && search(base, path, command, found)) ||
           (is_bare && search_path && search(base, search_path, command, found)) ||
           search(base, "", command, found);
}

/* A command that cannot be found stays as it is, so that it fails as it would without the
 * profiler. */
static const char **with_profiler(struct call *call, const char **words, const void *infos,
                                  int index, const char *description)
{
    const char *const *settings = session_child_environment();
    size_t setting_count = word_count(settings), count = word_count(words);
    char *program = spawn_allocate(call, PATH_MAX);
    const char **all = spawn_allocate(call, (setting_count + count + 6) * sizeof *all);
    if (!program || !all || !locate(call, infos, index, words[0], program)) {
        session_note("spawn",
                     "\"%.100s\" was not found from the spawning rank, so it was started "
                     "without the profiler",
                     words[0]);
        return words;
    }
    const char **end = all;
    *end++ = "/usr/bin/env";
    end = mempcpy(end, settings, setting_count * sizeof *end);
    *end++ = description;
    if (strchr(program, '=')) { /* env would take it for a variable */
        *end++ = "/bin/sh";
        *end++ = "-c";
        *end++ = "exec \"$0\" \"$@\"";
    }
    *end++ = program;
    memcpy(end, words + 1, count * sizeof *end);
    return all;
}

static void redirect(const struct spawn_arguments *spawn, const void *infos, int root,
                     handle_key communicator)
{
    const struct handle *handle = handle_find(communicator);
    const struct communicator *parents = handle ? handle->facts.communicator : NULL;
    if (!parents || parents->rank != root || spawn->count <= 0 || !infos)
        return;
    const char *description = describe_spawn(spawn->call, parents, root);
    const char ***lists = spawn_allocate(spawn->call, spawn->count * sizeof *lists);
    if (!description || !lists)
        return;
    for (int i = 0; i < spawn->count; i++) {
        const char **words = spawn_read(spawn, i);
        if (!words)
            return;
        lists[i] = with_profiler(spawn->call, words, infos, i, description);
    }
    spawn_replace(spawn, lists);
}

void spawn_one(struct call *call, struct replaceable command, struct replaceable arguments,
               const void *info, int root, handle_key communicator)
{
    redirect(&(struct spawn_arguments){call, false, 1, command, arguments}, info, root,
             communicator);
}

void spawn_several(struct call *call, int count, struct replaceable commands,
                   struct replaceable arguments, const void *infos, int root,
                   handle_key communicator)
{
    redirect(&(struct spawn_arguments){call, true, count, commands, arguments}, infos, root,
             communicator);
}

void spawn_succeeded(struct call *call, int root, const void *made)
{
    MPI_Comm children = communicator_of(handle_at(HANDLE_COMMUNICATOR, made, call->fortran));
    if (!call->communicator || children == MPI_COMM_NULL)
        return;
    members_introduce(
        children,
        (struct member_list){.count = INT_MAX, .world = next_token(call->communicator, root)});
    call->communicator->spawns++;
    communicator_add(children, CONSTRUCTOR, call->site->frame);
}

uint32_t spawn_own_token(void)
{
    const char *description = getenv(SPAWN_VARIABLE);
    if (description)
        return (uint32_t)strtoul(description, NULL, 10);
    /* The parents were not profiled. The launcher's name for this world keeps it apart. */
    const char *name = getenv("PMIX_NAMESPACE");
    return (uint32_t)text_hash(name ? name : "", SIZE_MAX) | 1;
}

void spawn_meet_parents(MPI_Comm parents)
{
    int size = 0;
    PMPI_Comm_remote_size(parents, &size);
    static struct member *members; /* lives for ever */
    members = calloc((size_t)size, sizeof *members);
    struct member_list list = {.members = members};
    const char *description = getenv(SPAWN_VARIABLE);
    char *next = description && members ? strchr(description, ',') : NULL;
    while (next && *next == ',') {
        long run[4] = {0};
        for (int i = 0; i < 4 && *next; i++)
            run[i] = strtol(next + 1, &next, 10);
        for (long i = 0; i < run[3] && list.count < size; i++)
            members[list.count++] =
                (struct member){(uint32_t)run[0], (int32_t)(run[1] + i * run[2])};
    }
    members_introduce(parents, list);
    communicator_add(parents, CONSTRUCTOR, 0);
}
