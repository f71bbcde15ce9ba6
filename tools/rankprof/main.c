/* The rankprof command: finds the subcommand, parses its options and runs it. */
#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <string.h>
#include <unistd.h>

#include "profile/utility.h"
#include "rankprof/help.h"

static int dispatch(int count, char **words)
{
    if (count == 0) {
        print_overview(stderr);
        return STATUS_USAGE;
    }
    if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "-V") == 0 ||
        strcmp(words[0], "version") == 0) {
        print_version(stdout);
        return STATUS_DONE;
    }
    const struct command *command = command_find(strcmp(words[0], "-h") ? words[0] : "help");
    return command ? command_invoke(command, count - 1, words + 1) : STATUS_USAGE;
}

int main(int argc, char **argv)
{
    /* Names are taken as UTF-8 and numbers keep their decimal point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* Freed memory is kept for the next table, since fresh pages cost a tenth of the time. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    /* A view can have a hundred megabytes. */
    static char buffer[1 << 16];
    if (!isatty(STDOUT_FILENO))
        setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        report_note("cannot write the output: %s", strerror(errno));
        return STATUS_FAILED;
    }
    return status;
}
