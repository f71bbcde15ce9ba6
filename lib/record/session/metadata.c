/* Gathers the facts around a run: command, machine, batch job, settings and resources used. */
#include "record/session/metadata.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "config.h"
#include "format/rank_list.h"
#include "record/session/launcher.h"
#include "record/session/words.h"
#include "record/threads.h"

enum {
    MAX_CPUS = 8192,
    COMMAND_SIZE = 4096,
    ATTRIBUTES_SIZE = 1 << 16,
};

/* Profiles get shared, so a variable is kept only if it is known to be a setting. */
static const char *const allowed_variables[] = {
    "OMPI_MCA_*", "I_MPI_*", "MPICH_*",       "MPIR_CVAR_*",   "MV2_*",          "MVP_*",
    "UCX_*",      "UCC_*",   "HCOLL_*",       "FI_*",          "PSM[23]_*",      "OMP_*",
    "GOMP_*",     "KMP_*",   "*_NUM_THREADS", "LOADEDMODULES", "GLIBC_TUNABLES", NULL,
};
static const char *const batch_variables[] = {
    "PBS_JOBNAME",         "PBS_QUEUE",           "PBS_ARRAY_INDEX",
    "PBS_ARRAYID",         "SLURM_JOB_NAME",      "SLURM_JOB_PARTITION",
    "SLURM_ARRAY_TASK_ID", "SLURM_CPUS_PER_TASK", NULL,
};
/* Secrets, and what launchers put under the same prefixes to wire up a job. */
/* clang-format off */
static const char *const refused_variables[] = {
    "*[Kk][Ee][Yy]*", "*TOKEN*", "*SECRET*", "*PASSW*", "*AUTH*", "*CRED*", "*UUID*", "*_ARGS",
    "OMPI_MCA_orte_*", "OMPI_MCA_ess*", "OMPI_MCA_pmix*", "OMPI_MCA_plm*", "OMPI_MCA_initial_wdir",
    "OMPI_MCA_shmem_RUNTIME_*", "OMPI_MCA_num_procs", "OMPI_MCA_opal_precondition_*",
    "OMPI_MCA_mca_base_env_list*", "*_INTERFACE_HOSTNAME", "I_MPI_INFO_*", "I_MPI_HYDRA_*",
    "I_MPI_PIN_INFO", "MV2_COMM_WORLD_*", NULL,
};
/* clang-format on */

/* Kind, name and value of each attribute, each ending in a zero byte. */
static char attributes[ATTRIBUTES_SIZE];
static size_t attributes_length;
static char command[COMMAND_SIZE];
static char program[NAME_MAX + 1];
static char batch_job[256];
static struct utsname machine;
static cpu_set_t cpus[MAX_CPUS / CPU_SETSIZE];

static void add_attribute(const char *kind, const char *name, const char *value)
{
    if (!value)
        return;
    size_t room = sizeof attributes - attributes_length;
    size_t length = (size_t)snprintf(attributes + attributes_length, room, "%s%c%s%c%s", kind, 0,
                                     name, 0, value);
    if (length < room)
        attributes_length += length + 1;
    else
        session_note("environment", "settings past %d bytes are left out", ATTRIBUTES_SIZE);
}

static void add_variables(void)
{
    for (char **entry = environ; entry && *entry; entry++) {
        char name[128];
        size_t length = strcspn(*entry, "=");
        if (length >= sizeof name || !(*entry)[length])
            continue;
        snprintf(name, sizeof name, "%.*s", (int)length, *entry);
        if (words_match(name, batch_variables))
            add_attribute("batch", name, *entry + length + 1);
        else if (words_match(name, allowed_variables) && !words_match(name, refused_variables))
            add_attribute("environment", name, *entry + length + 1);
    }
    for (const struct run_option *option = run_option_table; option->name; option++)
        if (option->type != RUN_OPTION_TEXT || strcmp(option->name, "counters") == 0)
            add_attribute("option", option->name, getenv(option->variable));
}

static void add_processor(void)
{
    char text[512];
    words_read_file("/proc/cpuinfo", text, sizeof text);
    char *name = strstr(text, "model name\t: ");
    if (name)
        add_attribute("system", "processor", strtok_r(strchr(name, ':') + 2, "\n", &name));
    snprintf(text, sizeof text, "%ld", sysconf(_SC_NPROCESSORS_ONLN));
    add_attribute("system", "cpus", text);
}

static void copy_command(void)
{
    char words[COMMAND_SIZE];
    size_t length = words_read_file("/proc/self/cmdline", words, sizeof words);
    for (const char *word = words; word < words + length; word += strlen(word) + 1) {
        if (word != words)
            words_append(command, sizeof command, " ");
        words_append_quoted(command, sizeof command, word);
    }
    snprintf(program, sizeof program, "%s", program_invocation_short_name);
}

void metadata_start(void)
{
    copy_command();
    uname(&machine);
    add_attribute("system", "kernel", machine.release);
    add_attribute("system", "architecture", machine.machine);
    add_attribute("system", "libc", gnu_get_libc_version());
    add_attribute("system", "rankprof", PACKAGE_VERSION);
    add_processor();
    struct batch_job job = launcher_batch_job();
    add_attribute("batch", "system", job.system);
    if (job.id)
        snprintf(batch_job, sizeof batch_job, "%s", job.id);
    add_variables();
}

static uint64_t status_field(const char *text, const char *name, uint64_t unit)
{
    const char *found = strstr(text, name);
    return found ? strtoull(found + strlen(name), NULL, 10) * unit : FORMAT_UNKNOWN;
}

/* getrusage would include the memory of the launcher that this process was forked from. */
struct process_status metadata_process_status(void)
{
    char text[8192];
    words_read_file("/proc/thread-self/status", text, sizeof text);
    return (struct process_status){status_field(text, "\nVmRSS:", 1024),
                                   status_field(text, "\nVmHWM:", 1024),
                                   status_field(text, "\nThreads:", 1)};
}

/* OpenMP binds each thread to a part of what the rank was given, so the threads' sets are united.
 * MPI may bind the rank within MPI_Init, so earlier sets do not count. */
static uint64_t save_cpus(struct encoder *encoder)
{
    static bool seen_after_init;
    if (!seen_after_init)
        CPU_ZERO_S(sizeof cpus, cpus);
    seen_after_init = session.init_ended != 0;
    for (const struct thread_state *thread = threads_first(); thread; thread = thread->next) {
        cpu_set_t own[MAX_CPUS / CPU_SETSIZE];
        pid_t id = thread->id;
        if (id && sched_getaffinity(id, sizeof own, own) == 0)
            CPU_OR_S(sizeof cpus, cpus, cpus, own);
    }
    static uint32_t numbers[MAX_CPUS];
    static char text[MAX_CPUS * sizeof "8191"];
    size_t count = 0;
    for (uint32_t cpu = 0; count < (size_t)CPU_COUNT_S(sizeof cpus, cpus); cpu++)
        if (CPU_ISSET_S(cpu, sizeof cpus, cpus))
            numbers[count++] = cpu;
    rank_list_fold(text, sizeof text, numbers, count);
    return count ? encoder_text(encoder, text) : 0;
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

/* A kernel that keeps no such statistics shows zeros. */
static uint64_t queued_time(void)
{
    char text[128], *rest;
    words_read_file("/proc/self/schedstat", text, sizeof text);
    return strtoull(text, &rest, 10) ? strtoull(rest, NULL, 10) : FORMAT_UNKNOWN;
}

static void save_attribute(struct encoder *encoder, const char *kind, const char *name,
                           const char *value)
{
    ENCODE_ROW(encoder, attributes, encoder_text(encoder, kind), encoder_text(encoder, name),
               encoder_text(encoder, value));
}

void metadata_save(struct encoder *encoder, const struct identity *identity,
                   struct process_row *row)
{
    for (const char *kind = attributes; kind < attributes + attributes_length;) {
        const char *name = strchr(kind, '\0') + 1;
        const char *value = strchr(name, '\0') + 1;
        save_attribute(encoder, kind, name, value);
        kind = strchr(value, '\0') + 1;
    }
    if (identity->world.mpi_library)
        save_attribute(encoder, "mpi", "library", identity->world.mpi_library);

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    row->host = encoder_text(encoder, machine.nodename);
    row->pid = (uint64_t)session.pid;
    row->cpus = save_cpus(encoder);
    row->program = encoder_text(encoder, program);
    row->command = encoder_text(encoder, command);
    row->label = encoder_text(encoder, session.options.label);
    row->batch_job = encoder_text(encoder, *batch_job ? batch_job : NULL);
    row->peak_memory = metadata_process_status().peak_bytes;
    row->user_time = nanoseconds(usage.ru_utime);
    row->system_time = nanoseconds(usage.ru_stime);
    row->voluntary_switches = (uint64_t)usage.ru_nvcsw;
    row->queued_time = queued_time();
    row->forced_switches = (uint64_t)usage.ru_nivcsw;
}
