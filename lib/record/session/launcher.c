/* Finds a process's place, launch and batch job without sending a message. */
#include "record/session/launcher.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#include "record/session/words.h"

enum {
    MAX_ANCESTORS = 16,
    LAUNCH_TEXT_SIZE = 1024,
};

/* An mpirun within a Slurm job passes Slurm's variables on as they were, so it comes first. */
static const struct launcher {
    const char *rank, *size, *local_rank;
    const char *ids[3];
    const char *local_size; /* only if ranks on other nodes may lack mpirun's environment */
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK",
     {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"},
     "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", {NULL}, NULL}, /* Hydra: see append_hydra_port */
    {"PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", {"PALS_APID"}, NULL},
    {"SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS",
     "SLURM_LOCALID",
     {"SLURM_JOB_ID", "SLURM_STEP_ID"},
     NULL},
};

static const struct {
    const char *system, *id, *array_index[2];
} batch_systems[] = {
    {"PBS", "PBS_JOBID", {"PBS_ARRAY_INDEX", "PBS_ARRAYID"}},
    {"Slurm", "SLURM_JOB_ID", {"SLURM_ARRAY_TASK_ID"}},
    {"LSF", "LSB_JOBID", {"LSB_JOBINDEX"}},
};

static const char *variable(const char *name)
{
    const char *value = name ? getenv(name) : NULL;
    return value && *value ? value : NULL;
}

static const struct launcher *find_launcher(void)
{
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++)
        if (variable(launchers[i].rank) && variable(launchers[i].local_rank))
            return &launchers[i];
    return NULL;
}

static int number(const char *name)
{
    const char *value = variable(name);
    return value ? (int)strtol(value, NULL, 10) : 0;
}

struct launcher_place launcher_place(void)
{
    const struct launcher *launcher = find_launcher();
    if (!launcher)
        return (struct launcher_place){.size = 1, .first_on_node = true};
    struct launcher_place place = {number(launcher->rank), number(launcher->size),
                                   number(launcher->local_rank) == 0, true};
    if (place.rank < 0 || place.rank >= place.size)
        return (struct launcher_place){.size = 1, .first_on_node = place.first_on_node};
    return place;
}

struct batch_job launcher_batch_job(void)
{
    for (size_t i = 0; i < sizeof batch_systems / sizeof *batch_systems; i++) {
        const char *id = variable(batch_systems[i].id);
        const char *index = variable(batch_systems[i].array_index[0]);
        if (id)
            return (struct batch_job){batch_systems[i].system, id,
                                      index ? index : variable(batch_systems[i].array_index[1])};
    }
    return (struct batch_job){0};
}

bool launcher_may_hide_batch_job(void)
{
    const struct launcher *launcher = find_launcher();
    return launcher && launcher->local_size &&
           number(launcher->local_size) < number(launcher->size);
}

static long parent_of(long pid)
{
    char path[64], status[512];
    snprintf(path, sizeof path, "/proc/%ld/stat", pid);
    words_read_file(path, status, sizeof status);
    const char *after_name = strrchr(status, ')');
    return after_name ? strtol(after_name + strlen(") S"), NULL, 10) : 0;
}

/* Open MPI's mpirun itself moves for -wdir, so its parent is asked. */
bool launcher_was_started_in(const char *directory)
{
    static const char *const commands[] = {"mpirun*", "mpiexec*", "orterun*", "prterun*", NULL};
    char path[64], name[32] = "", found[PATH_MAX] = "";
    long pid = getppid();
    for (int generation = 0; !words_match(name, commands); generation++) {
        if (generation == MAX_ANCESTORS || pid <= 1)
            return false;
        snprintf(path, sizeof path, "/proc/%ld/comm", pid);
        words_read_file(path, name, sizeof name);
        pid = parent_of(pid);
    }
    snprintf(path, sizeof path, "/proc/%ld/cwd", pid);
    return readlink(path, found, sizeof found - 1) > 0 && strcmp(found, directory) == 0;
}

/* MPICH's Hydra exports no id, but all of its proxies are started with mpiexec's address. */
static void append_hydra_port(char *text, size_t size)
{
    static const char option[] = "\0--control-port";
    long pid = getppid();
    for (int generation = 0; generation < MAX_ANCESTORS && pid > 1; generation++) {
        char path[64], arguments[2048];
        snprintf(path, sizeof path, "/proc/%ld/cmdline", pid);
        size_t length = words_read_file(path, arguments, sizeof arguments);
        const char *found = memmem(arguments, length, option, sizeof option);
        if (found && strstr(arguments, "hydra")) {
            words_append(text, size, "%s", found + sizeof option);
            return;
        }
        pid = parent_of(pid);
    }
}

static void append_launcher_id(char *text, size_t size)
{
    const struct launcher *launcher = find_launcher();
    if (!launcher) {
        if (variable("PMIX_NAMESPACE"))
            words_append(text, size, "%s", variable("PMIX_NAMESPACE"));
        return;
    }
    if (!launcher->ids[0])
        append_hydra_port(text, size);
    for (size_t i = 0; i < sizeof launcher->ids / sizeof *launcher->ids; i++)
        if (variable(launcher->ids[i]))
            words_append(text, size, "%s\n", variable(launcher->ids[i]));
}

static void append_own_id(char *text, size_t size)
{
    static struct timespec first_asked;
    if (!first_asked.tv_sec)
        clock_gettime(CLOCK_REALTIME, &first_asked);
    gethostname(text, size - 1);
    words_append(text, size, " %d %ld.%ld", getpid(), first_asked.tv_sec, first_asked.tv_nsec);
}

static unsigned long digest(const char *text)
{
    return crc32_z(0, (const Bytef *)text, strlen(text));
}

void launcher_name_launch(char *launch, size_t size, const char *chosen, int ranks)
{
    *launch = '\0';
    if (chosen) {
        words_append_plain(launch, size, chosen, "-");
        if (strcmp(launch, chosen) != 0) {
            launch[size - sizeof "-01234567"] = '\0';
            words_append(launch, size, "-%08lx", digest(chosen));
        }
        return;
    }

    /* A launcher's ids may be keys to the job's network, so only their digest is kept. */
    char text[LAUNCH_TEXT_SIZE] = "";
    if (ranks == 1)
        append_own_id(text, sizeof text);
    else
        append_launcher_id(text, sizeof text);
    const char *job = launcher_batch_job().id;
    if (job && !(find_launcher() && find_launcher()->local_size)) {
        words_append_plain(launch, size - sizeof "-01234567", job, "-");
        words_append(launch, size, "-");
    }
    if (*text)
        words_append(launch, size, "%08lx", digest(text));
    else
        words_append(launch, size, "none");
}
