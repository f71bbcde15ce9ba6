/* The milestones of a process's profile, from the loading of the library to every way out. */
#include "record/session/session.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/clock.h"
#include "record/hidden_thread.h"
#include "record/recorder.h"
#include "record/sampling/sampling.h"
#include "record/session/children.h"
#include "record/session/directory.h"
#include "record/session/interception.h"
#include "record/session/launcher.h"
#include "record/session/library.h"
#include "record/session/metadata.h"
#include "record/session/notes.h"
#include "record/session/signals.h"
#include "record/session/state.h"
#include "record/session/timeline.h"
#include "record/session/words.h"
#include "record/session/writer.h"

/* How long the program waits for a snapshot: in its ordinary course, and when it is dying. */
#define PATIENCE MILLISECONDS(120000)
#define LAST_PATIENCE MILLISECONDS(10000)

/* Programs that only start others. They get no thread and no signal handler from us. */
/* clang-format off */
static const char *const wrapper_programs[] = {
    "sh", "bash", "dash", "ash", "zsh", "*ksh", "ksh93", "csh", "bsd-csh", "tcsh", "fish", "busybox",
    "env", "time", "timeout", "nice", "nohup", "stdbuf", "taskset", "numactl", "hwloc-bind",
    "unshare", "nsenter", "apptainer", "singularity", "gdb", "strace", "perf",
    "mpirun*", "mpiexec*", "orterun", "prterun", "prte", "srun", "aprun", NULL,
};
/* clang-format on */

struct session session;

static pid_t loaded_in; /* differs from getpid() after a fork */
static long run_pid;    /* the process that `rankprof run` became, or 0 */
static bool is_off, has_recorder;
static const char *checker;
static void (*next_exit)(int status);

const struct run_options *session_options(void)
{
    return &session.options;
}

bool session_is_recording(void)
{
    return session.pid == getpid() && !session.finalize_ended;
}

static void read_options(bool warn)
{
    struct run_options options = run_options_default();
    for (const struct run_option *option = run_option_table; option->name; option++) {
        const char *value = getenv(option->variable);
        char problem[RUN_OPTION_PROBLEM_SIZE];
        if (value && !run_option_parse(option, value, &options, problem) && warn)
            session_warn(option->variable, "%s; it is ignored", problem);
    }
    session.options = options;
}

static void read_environment(void)
{
    loaded_in = getpid();
    notes_start();
    checker = interception_checker();
    read_options(false);
    char *directory = getenv(RUN_PROCESS_VARIABLE);
    if (directory)
        run_pid = strtol(directory, &directory, 10);
    if (directory && *directory == ':')
        snprintf(session.start_directory, sizeof session.start_directory, "%s", directory + 1);
    else if (!getcwd(session.start_directory, sizeof session.start_directory))
        snprintf(session.start_directory, sizeof session.start_directory, ".");
}

/* Another library's constructor may create a thread or call MPI_Init before ours has run. */
static void prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
}

static void start_recorder(void)
{
    has_recorder = recorder_start((size_t)(session.options.memory_limit * (1 << 20)));
}

bool session_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    prepare();
    if (is_off || checker || session.options.disable)
        return false;
    pthread_once(&once, start_recorder);
    return has_recorder;
}

static void in_forked_child(void)
{
    signals_stop();
    recorder_notify(RECORDER_FORKED);
}

static void identify(struct identity *identity, const struct session_world *world)
{
    identity->world = *world;
    launcher_name_launch(identity->launch, sizeof identity->launch, session.options.run_id,
                         world->size);
    session.identity = identity;
}

static bool start_recording(bool in_init)
{
    read_options(true);
    if (session.options.disable)
        return false;
    if (checker) {
        session_warn("profile", "none is made, because %s runs under %s",
                     program_invocation_short_name, checker);
        return false;
    }
    if (!session_prepare()) {
        session_warn("profile", "none is made, because there is no memory for it");
        return false;
    }
    session.pid = getpid();
    thread_attach(THREAD_MAIN, 0);
    metadata_start();
    directory_start();

    /* The launcher's word serves a program that has no MPI, or ends or hangs before MPI_Init has
     * returned. It cannot tell a spawned job from its parent. */
    static struct identity expected;
    struct launcher_place place = launcher_place();
    if (!children_is_spawned())
        identify(&expected, &(struct session_world){.rank = place.rank, .size = place.size});

    writer_start(!in_init && place.size == 1);
    signals_start();
    pthread_atfork(NULL, NULL, in_forked_child);
    sampling_start((unsigned)(session.options.sample_rate + 0.5), session.options.counters);
    library_start_extensions(place.rank);
    return true;
}

static void stop_measuring(void)
{
    static atomic_flag stopped = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&stopped))
        recorder_notify(RECORDER_STOPS);
}

bool session_init_begins(void)
{
    prepare();
    if (run_pid && run_pid != getpid())
        children_take_over_from(run_pid);
    if (is_off || session.options.disable || interception_has_wrong_mpi())
        return false;
    is_off = !session.pid && !start_recording(true);
    if (!session_is_recording())
        return false;
    hidden_thread_reveal();
    thread_attach(THREAD_PROGRAM, 0);
    recorder_notify(RECORDER_INIT_BEGINS);
    session.init_began = clock_ticks();
    return true;
}

static void begin_elapsed_time(void)
{
    uint64_t now = clock_ticks();
    session.paused_before_run = recorder_paused_ticks(now);
    session.init_ended = now;
}

void session_init_ended(const struct session_world *world)
{
    static struct identity identity;
    identify(&identity, world);
    library_start_extensions(world->rank);
    begin_elapsed_time();
    writer_save(PATIENCE);
    recorder_notify(RECORDER_INIT_ENDED);
    /* Our own start is no part of the program's elapsed time. */
    begin_elapsed_time();
}

static void end_elapsed_time(void)
{
    uint64_t now = clock_ticks();
    timeline_ends();
    session.finalize_began = now;
}

void session_finalize_begins(void)
{
    if (!session_is_recording())
        return;
    end_elapsed_time();
    stop_measuring();
}

void session_finalize_ended(void)
{
    if (!session_is_recording())
        return;
    session.finalize_ended = clock_ticks();
    writer_save(PATIENCE);
}

void session_interrupt(const char *reason, uint32_t frame)
{
    static struct ending ending;
    static atomic_flag known = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&known)) {
        memcpy(ending.reason, reason, strnlen(reason, sizeof ending.reason - 1));
        ending.frame = frame;
        session.interruption = &ending;
    }
    writer_save(LAST_PATIENCE);
}

void session_aborts(int error_code, uint32_t frame)
{
    if (!session_is_recording())
        return;
    signals_before_ending();
    char reason[32];
    snprintf(reason, sizeof reason, "MPI_Abort(%d)", error_code);
    session_interrupt(reason, frame);
}

/* A destructor may yet call MPI_Finalize, whose snapshot then replaces this one. */
static void process_ends(int status)
{
    if (session_is_recording())
        signals_before_ending();
    if (!session_is_recording()) {
        if (!session.pid && !is_off && run_pid == getpid() && !children_took_over() && !status)
            session_warn("profile",
                         "none was made, because %s started no MPI program here. For a program "
                         "without MPI, put rankprof run or exec directly before it.",
                         program_invocation_short_name);
    } else if (session.init_began || session.interruption) {
        char reason[64];
        snprintf(reason, sizeof reason, "exit(%d) without MPI_Finalize", status);
        session_interrupt(reason, 0);
    } else {
        end_elapsed_time();
        session_finalize_ended();
    }
}

static void at_exit(int status, void *unused)
{
    (void)unused;
    if (getpid() != loaded_in && getpid() != session.pid)
        return;
    if (!session.init_began && !is_off)
        interception_check_bypass();
    if (!session.init_began && session_is_recording()) {
        stop_measuring();
        if (launcher_place().size > 1 && !children_took_over())
            session_warn("MPI calls", "none were recorded, because %s did not call MPI_Init",
                         program_invocation_short_name);
    }
    process_ends(status);
}

EXPORTED void _exit(int status)
{
    process_ends(status);
    if (next_exit)
        next_exit(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

EXPORTED void _Exit(int status)
{
    _exit(status);
}

static bool is_wrapper_program(void)
{
    char path[PATH_MAX] = "";
    return readlink("/proc/self/exe", path, sizeof path - 1) > 0 &&
           words_match(basename(path), wrapper_programs);
}

/* Runs in every process that the library is preloaded into. Only the one that `rankprof run` has
 * become starts recording here; others do at MPI_Init. */
__attribute__((constructor)) static void library_loaded(int count, char **arguments)
{
    (void)count;
    int saved_errno = errno;
    next_exit = dlsym(RTLD_NEXT, "_exit");
    prepare();
    if (interception_has_wrong_mpi()) {
        if (run_pid)
            children_take_over_from(run_pid);
        interception_withdraw(arguments);
        is_off = true;
    }
    is_off = is_off || session.options.disable || interception_is_second_copy();
    if (!is_off) {
        interception_check_link_order();
        on_exit(at_exit, NULL);
    }
    if (!is_off && run_pid == getpid() && !session.pid) {
        children_expect();
        if (!is_wrapper_program())
            is_off = !start_recording(false);
    }
    errno = saved_errno;
}
