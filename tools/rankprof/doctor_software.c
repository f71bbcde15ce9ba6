/* The doctor's checks of what has to fit together: the library, the launcher and the program. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config.h"
#include "profile/utility.h"
#include "rankprof/doctor.h"
#include "rankprof/installation.h"
#include "rankprof/program.h"
#include "record/session/options.h"
#include "record/session/words.h"

#define REBUILD "build rankprof with ./configure MPICC=<its mpicc> --prefix=<a new directory>"

enum {
    ANSWER_SIZE = 1 << 17,
};

/* What a command prints, to be freed; NULL if it cannot be started. */
static char *ask(const char *command, const char *argument)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    char *words[] = {(char *)command, (char *)argument, NULL};
    pid_t child;
    int error = posix_spawnp(&child, command, &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char *answer = error ? NULL : allocate(ANSWER_SIZE, 1);
    size_t length = 0;
    for (ssize_t got;
         answer && (got = read(ends[0], answer + length, ANSWER_SIZE - 1 - length)) > 0;)
        length += (size_t)got;
    close(ends[0]);
    if (!error)
        waitpid(child, NULL, 0);
    return answer;
}

/* The name of the first library in ldd's answer whose line matches a pattern, to be freed. */
static char *listed_library(const char *answer, const char *const *patterns)
{
    char *lines = copy_text(answer), *name = NULL;
    for (char *rest = lines, *line; !name && (line = strsep(&rest, "\n"));) {
        line += strspn(line, " \t");
        if (words_match(line, patterns))
            name = format_text("%.*s", (int)strcspn(line, " "), line);
    }
    free(lines);
    return name;
}

static const char *const mpi_libraries[] = {"libmpi.so*",  "libmpich.so*",   "libmpi_cray.so*",
                                            "libmpi_gnu*", "libmpi_abi.so*", NULL};
static const char *const lost_libraries[] = {"* => not found*", NULL};

void check_library(struct examination *examination)
{
    char *path = installed_library(LIBRARY_NAME);
    int error = access(path, R_OK) == 0 ? 0 : errno;
    char *answer = error ? NULL : ask("ldd", path);
    char *lost = listed_library(answer, lost_libraries);
    examination->own_mpi = listed_library(answer, mpi_libraries);
    if (error)
        conclude(examination, BROKEN, format_text("%s: %s", path, strerror(error)),
                 "Run make install, and keep bin and lib side by side.");
    else if (lost)
        conclude(examination, BROKEN, format_text("%s needs %s, which is not found", path, lost),
                 "Load the modules that rankprof was built with, or set LD_LIBRARY_PATH.");
    else if (strchr(path, ':'))
        conclude(examination, BROKEN, format_text("%s: its path holds a colon", path),
                 "The loader takes that for a separator. Move the installation.");
    else
        conclude(examination, OK, format_text("%s, built for " BUILT_FOR_MPI, path),
                 strchr(path, ' ') ? "LD_PRELOAD cannot hold a blank: use rankprof run, or preload "
                                     "the bare name with its directory in LD_LIBRARY_PATH."
                                   : NULL);
    free(lost);
    free(answer);
    free(path);
}

void check_launcher(struct examination *examination)
{
    static const struct {
        const char *mark, *family;
    } marks[] = {{"Open MPI", "Open MPI"},
                 {"OpenRTE", "Open MPI"},
                 {"Intel(R) MPI", "Intel MPI"},
                 {"HYDRA", "MPICH"}};
    const char *launcher = examination->launcher, *family = NULL;
    char *answer = ask(launcher, "--version");
    for (size_t i = 0; answer && !family && i < COUNT_OF(marks); i++)
        family = strstr(answer, marks[i].mark) ? marks[i].family : NULL;
    const char *digits = family ? answer + strcspn(answer, "0123456789") : "";
    char *found =
        format_text("%s %.*s", family ? family : "", (int)strspn(digits, "0123456789."), digits);
    if (!answer)
        conclude(examination, LIMITED, format_text("%s is not found", launcher),
                 "Load the module of " BUILT_FOR_MPI ", or name the launcher with --launcher.");
    else if (!family)
        conclude(examination, LIMITED, format_text("%s does not say which MPI it serves", launcher),
                 "Make sure that it starts programs of " BUILT_FOR_MPI ".");
    else if (strncmp(BUILT_FOR_MPI, family, strlen(family)) != 0)
        conclude(
            examination, BROKEN,
            format_text("%s is from %s, but rankprof is built for " BUILT_FOR_MPI, launcher, found),
            "Load the module of " BUILT_FOR_MPI ". To use the other MPI, " REBUILD ".");
    else if (strncmp(BUILT_FOR_MPI, found, strcspn(found, ".") + 1) != 0)
        conclude(
            examination, LIMITED,
            format_text("%s is from %s, but rankprof is built for " BUILT_FOR_MPI, launcher, found),
            "Calls that only the newer MPI has would go unrecorded: " REBUILD ".");
    else
        conclude(examination, OK, format_text("%s is from %s", launcher, found), NULL);
    free(found);
    free(answer);
}

static void check_program_libraries(struct examination *examination)
{
    const char *program = examination->program, *own = examination->own_mpi;
    char *answer = ask("ldd", program);
    char *mpi = listed_library(answer, mpi_libraries);
    char *lost = listed_library(answer, lost_libraries);
    const char *profiler = answer ? strstr(answer, "\t" LIBRARY_NAME) : NULL;
    if (lost)
        conclude(examination, BROKEN, format_text("%s needs %s, which is not found", program, lost),
                 "Load the modules that the program was built with.");
    else if (!mpi)
        conclude(
            examination, OK,
            format_text("%s is linked to no MPI; one that it loads later is checked then", program),
            NULL);
    else if (own && strcmp(mpi, own) != 0)
        conclude(examination, BROKEN,
                 format_text("%s uses %s, but rankprof is built for " BUILT_FOR_MPI " (%s)",
                             program, mpi, own),
                 "For the program's MPI, " REBUILD ".");
    else if (profiler && strstr(answer, mpi) < profiler)
        conclude(examination, BROKEN,
                 format_text("%s is linked to %s before librankprof", program, mpi),
                 "Link with $(pkg-config --libs rankprof) ahead of MPI, or use rankprof run.");
    else
        conclude(examination, OK, format_text("%s uses %s", program, mpi), NULL);
    free(lost);
    free(mpi);
    free(answer);
}

void check_program(struct examination *examination)
{
    const char *program = examination->program;
    if (!program)
        return;
    struct program_facts facts = examine_program(program);
    if (facts.has_windows_line_end)
        conclude(examination, BROKEN, format_text("%s is a script with Windows line ends", program),
                 "Convert it, for example with dos2unix.");
    else if (!facts.is_elf)
        conclude(examination, LIMITED, format_text("%s is a script", program),
                 "It can be profiled. To have the program checked, name the one that it starts.");
    else if (facts.obstacle)
        conclude(examination, BROKEN, format_text("%s %s", program, facts.obstacle), facts.cure);
    else
        check_program_libraries(examination);
}

void check_debug_information(struct examination *examination)
{
    const char *program = examination->program;
    if (!program || !examine_program(program).is_elf)
        return;
    enum debug_information found = examine_debug_information(program);
    if (found == HAS_LINES)
        conclude(examination, OK, copy_text("functions and source lines are known"), NULL);
    else
        conclude(examination, LIMITED,
                 copy_text(found == HAS_SYMBOLS
                               ? "functions are known, but no source lines"
                               : "the program is stripped, so its code is shown as addresses"),
                 "Compile with -g, keep the optimisation flags, and do not strip. For a packaged "
                 "program, install its debug package.");
}

void check_collections(struct examination *examination)
{
    for (size_t i = 0; i < COLLECTION_COUNT; i++) {
        char *path = installed_library(collections[i].object);
        char *cure = collections[i].condition
                         ? format_text("It is built only with %s.", collections[i].condition)
                         : copy_text("Run make install.");
        bool installed = access(path, R_OK) == 0;
        conclude(examination, installed ? OK : LIMITED,
                 format_text("%s is %sinstalled", collections[i].name, installed ? "" : "not "),
                 installed ? NULL : cure);
        free(cure);
        free(path);
    }
}
