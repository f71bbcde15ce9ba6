/* Names the result directory, alike on all ranks. */
#include "record/session/directory.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "record/session/launcher.h"
#include "record/session/words.h"

enum {
    /* Doubling pauses, which add up to a second. */
    FIRST_PAUSE_MICROSECONDS = 2000,
    LAST_PAUSE_MICROSECONDS = 512000,
    MAX_BASES = 6,
};

static char directory[PATH_MAX];
static size_t given_from;
static bool launched;

/* The name as a pattern for glob, with a star for what another rank may fill in differently. */
static char wildcards[PATH_MAX];
static bool names_program, may_miss_job;

/* The directories that a relative name may count from. */
struct bases {
    char *paths[MAX_BASES];
    size_t count;
};

static const char *first_of(const char *text, const char *otherwise)
{
    return text && *text ? text : otherwise;
}

static const char *placeholder(char letter)
{
    static char user_number[16];
    switch (letter) {
    case 'j':
        return first_of(launcher_batch_job().id, "nojob");
    case 'a':
        return first_of(launcher_batch_job().array_index, "0");
    case 'p':
        return first_of(program_invocation_short_name, "program");
    case 'u':
        snprintf(user_number, sizeof user_number, "%u", getuid());
        return first_of(getenv("USER"), first_of(getenv("LOGNAME"), user_number));
    default:
        return NULL;
    }
}

static void append_escaped(char *pattern, size_t size, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        words_append(pattern, size, strchr("*?[\\", text[i]) ? "\\%c" : "%c", text[i]);
}

static void append_literally(const char *text, size_t length)
{
    words_append(directory, sizeof directory, "%.*s", (int)length, text);
    append_escaped(wildcards, sizeof wildcards, text, length);
}

static void expand(const char *pattern)
{
    for (; *pattern; pattern++) {
        const char *value = *pattern == '%' ? placeholder(pattern[1]) : NULL;
        if (!value) {
            append_literally(pattern, 1);
            pattern += strncmp(pattern, "%%", 2) == 0;
            continue;
        }
        words_append_plain(directory, sizeof directory, value, "-.");
        words_append(wildcards, sizeof wildcards, "*");
        pattern++;
        names_program |= *pattern == 'p';
        may_miss_job |= *pattern == 'j' || *pattern == 'a';
    }
}

void directory_start(void)
{
    const char *job = launcher_batch_job().id, *home = getenv("HOME");
    const char *pattern = first_of(session.options.output, job ? "rankprof-%p-%j" : "rankprof-%p");
    /* No shell expands the tilde of --output=~/result. */
    if (strncmp(pattern, "~/", 2) == 0 && home) {
        append_literally(home, strlen(home));
        pattern++;
    } else if (*pattern != '/') {
        words_append(directory, sizeof directory, "%s/", session.start_directory);
        given_from = *pattern == '-' ? 0 : strlen(directory);
    }
    expand(pattern);
    launched = launcher_place().launched;
    may_miss_job =
        (may_miss_job || !session.options.output) && !job && launcher_may_hide_batch_job();
}

const char *directory_path(void)
{
    return directory;
}

const char *directory_for_user(void)
{
    bool holds = !launched || launcher_was_started_in(session.start_directory);
    return holds ? directory + given_from : directory;
}

static void add_base(struct bases *bases, const char *path)
{
    char *real = path ? canonicalize_file_name(path) : NULL;
    size_t i = 0;
    while (real && i < bases->count && strcmp(real, bases->paths[i]) != 0)
        i++;
    if (real && i == bases->count)
        bases->paths[bases->count++] = real;
    else
        free(real);
}

/* Where the launcher, or else its first child, is working. */
static void add_launcher_bases(struct bases *bases)
{
    char path[64], children[32];
    snprintf(path, sizeof path, "/proc/%d/cwd", getppid());
    add_base(bases, path);
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", getppid(), getppid());
    words_read_file(path, children, sizeof children);
    snprintf(path, sizeof path, "/proc/%ld/cwd", strtol(children, NULL, 10));
    add_base(bases, path);
    add_base(bases, getenv("PWD"));
    add_base(bases, getenv("PBS_O_WORKDIR"));
    add_base(bases, getenv("SLURM_SUBMIT_DIR"));
}

static bool adopt_directory_of(const char *file, const struct bases *bases)
{
    char pattern[3 * PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/%s", directory, file);
    if (access(pattern, F_OK) == 0)
        return true;
    for (size_t i = 0; i < bases->count; i++) {
        *pattern = '\0';
        if (*wildcards != '/') {
            append_escaped(pattern, sizeof pattern, bases->paths[i], strlen(bases->paths[i]));
            words_append(pattern, sizeof pattern, "/");
        }
        words_append(pattern, sizeof pattern, "%s/%s", wildcards, file);
        glob_t found;
        if (glob(pattern, 0, NULL, &found) != 0)
            continue;
        const char *path = found.gl_pathv[0];
        snprintf(directory, sizeof directory, "%.*s", (int)(strlen(path) - strlen(file) - 1), path);
        given_from = 0;
        globfree(&found);
        return true;
    }
    return false;
}

void directory_follow_rank_zero(const char *file, bool other_program)
{
    if (!may_miss_job && !other_program)
        return;
    struct bases bases = {0};
    add_base(&bases, session.start_directory);
    if (other_program && *wildcards != '/')
        add_launcher_bases(&bases);
    if (may_miss_job || names_program || bases.count > 1)
        for (useconds_t pause = FIRST_PAUSE_MICROSECONDS;
             !adopt_directory_of(file, &bases) && pause <= LAST_PAUSE_MICROSECONDS; pause *= 2)
            usleep(pause);
    while (bases.count)
        free(bases.paths[--bases.count]);
}
