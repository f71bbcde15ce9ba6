/* The doctor's checks of the machine: counters, the clock and the working directory. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "profile/utility.h"
#include "rankprof/doctor.h"
#include "record/sampling/counter_plan.h"
#include "record/session/words.h"

#define CLOCK_SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

void check_counters(struct examination *examination)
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

void check_paranoia(struct examination *examination)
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

void check_clock(struct examination *examination)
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

void check_directory(struct examination *examination)
{
    if (access(".", W_OK | X_OK) == 0)
        conclude(examination, OK, copy_text("results can be written here"), NULL);
    else
        conclude(examination, LIMITED,
                 format_text("results cannot be written here: %s", strerror(errno)),
                 "Give run an -o directory that all nodes can write to.");
}
