/* rankprof doctor: what works on this machine, and how to mend what does not. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/layout.h"
#include "analysis/text.h"
#include "config.h"
#include "profile/utility.h"
#include "rankprof/command.h"
#include "rankprof/installation.h"
#include "record/sampling/counter_plan.h"
#include "record/session/options.h"
#include "record/session/words.h"

#define REBUILD "build rankprof with ./configure MPICC=<its mpicc> --prefix=<a new directory>"
#define CLOCK_SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

enum {
    ANSWER_SIZE = 1 << 17,
    LABEL_WIDTH = 30,
};

enum verdict {
    OK,
    LIMITED, /* a profile will lack something */
    BROKEN,  /* there will be no profile */
};

static const char *const verdict_names[] = {"ok", "limited", "broken"};

struct examination {
    struct table *table;
    const char *check;
    const char *launcher;
    const char *program; /* a path, or NULL */
    char *own_mpi;       /* the file name of the MPI library that ours loads, or NULL */
    bool broken;
};

/* Takes over `finding`. */
static void conclude(struct examination *examination, enum verdict verdict, char *finding,
                     const char *cure)
{
    struct table *table = examination->table;
    struct cell *row = table_add_row(table);
    row[0] = cell_text(table, examination->check);
    row[1] = cell_text(table, verdict_names[verdict]);
    row[2] = cell_text(table, finding);
    row[3] = cell_text(table, cure);
    examination->broken |= verdict == BROKEN;
    free(finding);
}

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

static void check_library(struct examination *examination)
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
    else
        conclude(examination, OK, format_text("%s, built for " BUILT_FOR_MPI, path), NULL);
    free(lost);
    free(answer);
    free(path);
}

static void check_launcher(struct examination *examination)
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

static void check_program(struct examination *examination)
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

static void check_debug_information(struct examination *examination)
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

static void check_counters(struct examination *examination)
{
    static struct counter_plan plan;
    counter_plan_make(&plan, "general");
    char events[COUNTER_LIMIT * EVENT_NAME_SIZE] = "";
    for (size_t i = 0; i < plan.event_count; i++)
        words_append(events, sizeof events, "%s%s", i ? ", " : "", plan.events[i].name);
    if (*plan.problem)
        conclude(examination, LIMITED,
                 format_text("%s. Counted: %s", plan.problem, *events ? events : "nothing"),
                 "MPI times and hotspots do not need them. Try a compute node; a virtual machine "
                 "has to be given the processor's counters, and a new processor a new PAPI.");
    else
        conclude(examination, OK, copy_text(events), NULL);
}

static void check_paranoia(struct examination *examination)
{
    char text[32];
    if (!words_read_file("/proc/sys/kernel/perf_event_paranoid", text, sizeof text)) {
        conclude(examination, LIMITED, copy_text("this kernel offers no perf events"),
                 "Hardware counters need a kernel with CONFIG_PERF_EVENTS.");
        return;
    }
    long level = strtol(text, NULL, 10);
    if (level > 2)
        conclude(examination, LIMITED, format_text("%ld: only root may read counters", level),
                 "Ask the administrator for: sysctl kernel.perf_event_paranoid=2");
    else
        conclude(examination, OK, format_text("%ld: users may read their own counters", level),
                 NULL);
}

static void check_clock(struct examination *examination)
{
    char name[64];
    words_read_file(CLOCK_SOURCE, name, sizeof name);
    name[strcspn(name, "\n")] = '\0';
    if (strcmp(name, "tsc") == 0 || strcmp(name, "arch_sys_counter") == 0)
        conclude(examination, OK, format_text("%s, which is read without the kernel", name), NULL);
    else
        conclude(examination, LIMITED,
                 format_text("%s: times are right, but each MPI call costs more",
                             *name ? name : "unknown"),
                 "Ask the administrator whether " CLOCK_SOURCE " can be tsc.");
}

static void check_directory(struct examination *examination)
{
    if (access(".", W_OK | X_OK) == 0)
        conclude(examination, OK, copy_text("results can be written here"), NULL);
    else
        conclude(examination, LIMITED,
                 format_text("results cannot be written here: %s", strerror(errno)),
                 "Give run an -o directory that all nodes can write to.");
}

static void check_collections(struct examination *examination)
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

static const struct {
    const char *name;
    void (*make)(struct examination *examination);
} checks[] = {
    {"library", check_library},       {"launcher", check_launcher},
    {"program", check_program},       {"debug information", check_debug_information},
    {"counters", check_counters},     {"perf_event_paranoid", check_paranoia},
    {"clock", check_clock},           {"directory", check_directory},
    {"--collect", check_collections},
};

static void print(const struct table *table)
{
    struct text_style style = command_text_style();
    for (size_t i = 0; i < table->row_count; i++) {
        const struct cell *row = table_row(table, i);
        enum ink colour = strcmp(row[1].text, verdict_names[OK]) == 0        ? INK_GOOD
                          : strcmp(row[1].text, verdict_names[LIMITED]) == 0 ? INK_FAIR
                                                                             : INK_POOR;
        printf("%-21s%s%-9s%s", row[0].text, ink(&style, colour), row[1].text,
               ink(&style, INK_PLAIN));
        text_wrap(stdout, row[2].text, LABEL_WIDTH, style.width);
        if (cell_as_text(row[3])) {
            printf("%*s", LABEL_WIDTH, "");
            text_wrap(stdout, row[3].text, LABEL_WIDTH, style.width);
        }
    }
}

static int run(const struct invocation *invocation)
{
    static const struct column columns[] = {{"check", UNIT_TEXT, NULL},
                                            {"verdict", UNIT_TEXT, NULL},
                                            {"message", UNIT_TEXT, NULL},
                                            {"advice", UNIT_TEXT, NULL}};
    const char *name = invocation->arguments[0], *launcher = option_text(invocation, "launcher");
    char *program = name ? find_program(name) : NULL;
    if (name && !program) {
        report_note("cannot run %s: %s", name, strerror(errno));
        return STATUS_FAILED;
    }
    /* Answers are searched for English words, and must not show this shell's own preloads. */
    setenv("LC_ALL", "C", 1);
    unsetenv("LD_PRELOAD");
    struct examination examination = {.table = table_new(columns, COUNT_OF(columns)),
                                      .launcher = launcher ? launcher : "mpirun",
                                      .program = program};
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        examination.check = checks[i].name;
        checks[i].make(&examination);
    }
    if (command_prints_text(invocation))
        print(examination.table);
    else
        command_print_table(invocation, "doctor", examination.table);
    table_free(examination.table);
    free(examination.own_mpi);
    free(program);
    return examination.broken ? STATUS_FAILED : STATUS_DONE;
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = "check what works on this machine, and say how to mend what does not",
    .arguments = "[PROGRAM]",
    .max_arguments = 1,
    .description =
        "Checks that the library, the launcher and the program belong to the same MPI, and looks "
        "at "
        "the program's debug information, the counters and the clock. Run it on a compute node if "
        "that differs from the login node.\n"
        "The exit status is 1 if a run would give no profile, and 0 if it would at most lack "
        "something.",
    .options = (const struct command_option[]){{.name = "launcher",
                                                .value = "PROGRAM",
                                                .help = "the launcher to check (default: mpirun)"},
                                               OPTION_FORMAT,
                                               {0}},
    .example = "rankprof doctor ./app",
    .run = run,
};
