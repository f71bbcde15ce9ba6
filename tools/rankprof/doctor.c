/* rankprof doctor: what works on this machine, and how to mend what does not. */
#include "rankprof/doctor.h"

#include <errno.h>
#include <string.h>

#include "analysis/layout.h"
#include "analysis/text.h"
#include "profile/utility.h"
#include "rankprof/command.h"
#include "rankprof/program.h"

enum {
    LABEL_WIDTH = 30,
};

static const char *const verdict_names[] = {"ok", "limited", "broken"};

void conclude(struct examination *examination, enum verdict verdict, char *finding,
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
        "at the program's debug information, the counters and the clock. Run it on a compute node "
        "if that differs from the login node.\n"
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
