/* Keeps the rank file, and copes with the file system's faults. */
#include "record/session/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "format/rank_file.h"
#include "record/clock.h"
#include "record/session/directory.h"
#include "record/session/notes.h"
#include "record/session/words.h"

enum {
    CREATE_ATTEMPTS = 8,
    HEAD_START_MICROSECONDS = 200000,
};

static char path[PATH_MAX];
static struct rank_file file = {.descriptor = -1};
static struct stat created;
static const struct identity *owner;
static bool removed, told_failure;

/* A fault may strike one rank or all of them. Whoever first binds the launch's name in the node's
 * abstract socket namespace tells of it, and the node's first rank has a head start. */
static bool is_first_to_fail(const struct identity *identity)
{
    if (!notes_speak_for_node())
        usleep(HEAD_START_MICROSECONDS);
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "rankprof-%u-%s", getuid(),
             identity->launch);
    int token = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(token, (struct sockaddr *)&name, sizeof name) == 0 || errno != EADDRINUSE)
        return true;
    close(token);
    return false;
}

static void tell_failure(const struct identity *identity, const char *cause)
{
    static bool failed_before;
    if (!failed_before && (told_failure = is_first_to_fail(identity)))
        notes_print("cannot save the profile in %s: %s. The job is not affected%s.",
                    directory_path(), cause,
                    file.sequence && !removed ? "; an earlier snapshot is kept" : "");
    failed_before = true;
}

/* Makes the directories that lead to `name`, trying the deepest first. */
static bool make_parents(char *name)
{
    char *slash = strrchr(name, '/');
    if (!slash || slash == name)
        return false;
    *slash = '\0';
    bool made = mkdir(name, 0777) == 0 ||
                (errno == ENOENT && make_parents(name) && mkdir(name, 0777) == 0) ||
                errno == EEXIST;
    *slash = '/';
    return made;
}

/* If the program has closed a standard stream, its output must not land in the rank file. */
static int open_file(int flags)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | flags, 0666);
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

static const char *file_name(const struct identity *identity, int rank, unsigned unique)
{
    static char name[128];
    *name = '\0';
    if (identity->world.size > RANKS_PER_DIRECTORY)
        words_append(name, sizeof name, "ranks-%d/", rank / RANKS_PER_DIRECTORY);
    words_append(name, sizeof name, "rank-%d.%s.%x" RANK_FILE_SUFFIX, rank, identity->launch,
                 unique);
    return name;
}

static int create(const struct identity *identity)
{
    unsigned unique = (unsigned)identity->world.token;
    for (int attempt = 0; attempt < CREATE_ATTEMPTS; attempt++) {
        if (snprintf(path, sizeof path, "%s/%s", directory_path(),
                     file_name(identity, identity->world.rank, unique)) >= (int)sizeof path)
            return ENAMETOOLONG;
        int descriptor = open_file(O_CREAT | O_EXCL);
        if (descriptor >= 0) {
            file = (struct rank_file){.descriptor = descriptor};
            owner = identity;
            fstat(descriptor, &created);
            return 0;
        }
        if (errno == EEXIST)
            unique = (unsigned)clock_monotonic_nanoseconds();
        else if (errno != ENOENT || !make_parents(path))
            break;
    }
    return errno;
}

static bool is_own_file(const struct stat *status)
{
    return status->st_dev == created.st_dev && status->st_ino == created.st_ino;
}

/* The program may have closed the descriptor, and may have opened a file of its own under it. */
static int check_descriptor(void)
{
    struct stat status;
    int error = fstat(file.descriptor, &status) == 0 ? 0 : errno;
    if (!error && is_own_file(&status))
        return status.st_nlink ? 0 : ENOENT;
    if (error && error != EBADF)
        return error;
    file.descriptor = open_file(0);
    return file.descriptor < 0 ? errno : 0;
}

void output_discard(void)
{
    if (!owner)
        return;
    if (check_descriptor() == 0)
        close(file.descriptor);
    unlink(path);
    file = (struct rank_file){.descriptor = -1};
    owner = NULL;
}

static bool share_file_name(const struct identity *one, const struct identity *other)
{
    return strcmp(one->launch, other->launch) == 0 && one->world.rank == other->world.rank &&
           one->world.size == other->world.size;
}

static void settle_directory(const struct identity *identity)
{
    static const struct identity *settled;
    if (identity->world.rank == 0 || identity->world.token || identity == settled)
        return;
    settled = identity;
    char before[PATH_MAX];
    snprintf(before, sizeof before, "%s", directory_path());
    directory_follow_rank_zero(file_name(identity, 0, 0), identity->world.application > 0);
    if (owner && strcmp(before, directory_path()) != 0) {
        output_discard();
        rmdir(before);
    }
}

static void store(const struct identity *identity, const struct byte_buffer *snapshot, bool last)
{
    settle_directory(identity);
    if (owner && !share_file_name(owner, identity))
        output_discard();
    int error = !snapshot ? ENOMEM : owner ? check_descriptor() : create(identity);
    removed = owner && (error == ENOENT || error == ESTALE);
    if (!error)
        error = rank_file_write(&file, snapshot->bytes, snapshot->length, last);
    /* A network file system sends the data only when told to, and may refuse it only on close. */
    if (!error && last)
        error = close(file.descriptor) == 0 ? 0 : errno;
    else if (!error && file.sequence > 1)
        sync_file_range(file.descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    if (!error)
        return;
    tell_failure(identity, removed ? "it was removed during the run" : strerror(error));
    if (!file.sequence)
        output_discard();
}

void output_store(const struct identity *identity, const struct byte_buffer *snapshot, bool last)
{
    if (!removed)
        store(identity, snapshot, last);
    /* The launch's name stays bound only while this process lives. */
    if (last && told_failure && identity->world.size > 1)
        usleep(2 * HEAD_START_MICROSECONDS);
}

/* Costs one look-up where all ranks are profiled. */
static bool lower_rank_has_file(void)
{
    for (int rank = owner->world.rank - 1; rank >= 0; rank--) {
        char name[2 * PATH_MAX];
        snprintf(name, sizeof name, "%s/%s", directory_path(), file_name(owner, rank, 0));
        if (access(name, F_OK) == 0)
            return true;
        if (rank % RANKS_PER_DIRECTORY == RANKS_PER_DIRECTORY - 1 &&
            access(dirname(name), F_OK) != 0)
            rank -= RANKS_PER_DIRECTORY - 1;
    }
    return false;
}

static bool is_lowest_rank(void)
{
    if (owner->world.token)
        return false;
    if (owner->world.rank == 0)
        return true;
    /* Ranks make their files at the same time only as MPI_Init ends, and then not quite. */
    if (!session.init_ended || lower_rank_has_file())
        return false;
    usleep(HEAD_START_MICROSECONDS);
    return !lower_rank_has_file();
}

void output_announce(void)
{
    static bool announced;
    if (announced || removed || !file.sequence)
        return;
    announced = true;
    if (!is_lowest_rank())
        return;
    char quoted[PATH_MAX] = "";
    words_append_quoted(quoted, sizeof quoted, directory_for_user());
    notes_print("the profile is in %s; read it with: rankprof report %s", quoted, quoted);
}
