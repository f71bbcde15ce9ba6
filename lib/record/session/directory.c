/* Names the result directory, alike on all ranks. */
#include "record/session/directory.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "record/session/launcher.h"
#include "record/session/state.h"
#include "record/session/words.h"

enum {
    FIRST_PAUSE_MICROSECONDS = 4000,
    LAST_PAUSE_MICROSECONDS = 1100000,
};

static char directory[PATH_MAX];
static size_t given_from;
static char candidates[2 * PATH_MAX]; /* a pattern for glob; empty if the name is certain */

static const char *first_of(const char *text, const char *otherwise)
{
    return text && *text ? text : otherwise;
}

static const char *program_name(void)
{
    /* The programs of one launch have to agree on the directory. */
    if (strcmp(first_of(getenv("OMPI_NUM_APP_CTX"), "1"), "1") != 0)
        return "mpmd";
    return first_of(program_invocation_short_name, "program");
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
        return program_name();
    case 'u':
        snprintf(user_number, sizeof user_number, "%u", getuid());
        return first_of(getenv("USER"), first_of(getenv("LOGNAME"), user_number));
    default:
        return NULL;
    }
}

static void append(const char *text, size_t length)
{
    words_append(directory, sizeof directory, "%.*s", (int)length, text);
    for (size_t i = 0; i < length; i++)
        words_append(candidates, sizeof candidates, strchr("*?[\\", text[i]) ? "\\%c" : "%c",
                     text[i]);
}

/* Returns whether the name depends on the batch job. */
static bool expand(const char *pattern)
{
    bool names_job = false;
    for (; *pattern; pattern++) {
        const char *value = *pattern == '%' ? placeholder(pattern[1]) : NULL;
        if (!value) {
            append(pattern, 1);
            pattern += strncmp(pattern, "%%", 2) == 0;
            continue;
        }
        char plain[NAME_MAX + 1] = "";
        words_append_plain(plain, sizeof plain, value, "-.");
        bool is_job = strchr("ja", *++pattern);
        words_append(directory, sizeof directory, "%s", plain);
        words_append(candidates, sizeof candidates, "%s", is_job ? "*" : plain);
        names_job |= is_job;
    }
    return names_job;
}

void directory_start(void)
{
    const char *job = launcher_batch_job().id, *home = getenv("HOME");
    const char *pattern = first_of(session.options.output, job ? "rankprof-%p-%j" : "rankprof-%p");
    /* No shell expands the tilde of --output=~/result. */
    if (strncmp(pattern, "~/", 2) == 0 && home) {
        append(home, strlen(home));
        pattern++;
    } else if (*pattern != '/') {
        append(session.start_directory, strlen(session.start_directory));
        append("/", 1);
        given_from = *pattern == '-' ? 0 : strlen(directory);
    }
    bool names_job = expand(pattern) || !session.options.output;
    if (!session.options.output)
        words_append(candidates, sizeof candidates, "*");
    if (!names_job || job || !launcher_may_hide_batch_job())
        *candidates = '\0';
}

const char *directory_path(void)
{
    return directory;
}

const char *directory_as_given(void)
{
    return directory + given_from;
}

void directory_follow_rank_zero(const char *file)
{
    if (!*candidates)
        return;
    words_append(candidates, sizeof candidates, "/%s", file);
    for (useconds_t pause = FIRST_PAUSE_MICROSECONDS; pause < LAST_PAUSE_MICROSECONDS; pause *= 2) {
        glob_t found;
        if (glob(candidates, 0, NULL, &found) == 0) {
            const char *path = found.gl_pathv[0];
            snprintf(directory, sizeof directory, "%.*s", (int)(strlen(path) - strlen(file) - 1),
                     path);
            globfree(&found);
            break;
        }
        usleep(pause);
    }
    *candidates = '\0';
}
