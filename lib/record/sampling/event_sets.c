/* The only file that calls PAPI. */
#include "record/sampling/event_sets.h"

#include <config.h>
#include <dlfcn.h>
#include <papi.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* clang-format off */
#define PAPI_FUNCTIONS(F) \
    F(library_init) F(thread_init) F(unregister_thread) F(multiplex_init) F(strerror) \
    F(event_name_to_code) F(get_event_component) F(get_component_info) F(create_eventset) \
    F(assign_eventset_component) F(attach) F(set_multiplex) F(add_event) F(start) F(read) F(stop) \
    F(cleanup_eventset) F(destroy_eventset)
/* clang-format on */

#define DECLARE_POINTER(name) __typeof__(PAPI_##name) *name;
static struct {
    PAPI_FUNCTIONS(DECLARE_POINTER)
} papi;

/* PAPI finds a set without a lock, in an array that it frees when it adds one. */
static atomic_bool sets_changing;
static atomic_int readers;

static unsigned long thread_identity(void)
{
    return syscall(SYS_gettid);
}

static const char *load(void)
{
    static char problem[256];
    void *library = dlopen(PAPI_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    bool complete = library != NULL;
#define FIND_POINTER(name) complete = complete && (papi.name = dlsym(library, "PAPI_" #name));
    PAPI_FUNCTIONS(FIND_POINTER)
    if (!complete) {
        snprintf(problem, sizeof problem, "PAPI cannot be loaded: %s", dlerror());
        return problem;
    }
    int status = papi.library_init(PAPI_VER_CURRENT);
    if (status == PAPI_VER_CURRENT)
        status = papi.thread_init(thread_identity);
    if (status == PAPI_OK)
        return NULL;
    const char *reason = status < 0 ? papi.strerror(status) : NULL;
    snprintf(problem, sizeof problem,
             "PAPI does not start (%s); after an upgrade of PAPI, rebuild rankprof",
             reason ? reason : "it is of another version");
    return problem;
}

const char *event_sets_load(void)
{
    static bool tried;
    static const char *problem;
    if (!tried)
        problem = load();
    tried = true;
    return problem;
}

const char *event_sets_cpu_problem(void)
{
    const PAPI_component_info_t *cpu = papi.get_component_info(0);
    if (!cpu)
        return "it has no component";
    return cpu->disabled ? cpu->disabled_reason : NULL;
}

bool event_find(const char *name, struct event_source *source)
{
    if (strlen(name) >= PAPI_MAX_STR_LEN ||
        papi.event_name_to_code((char *)name, &source->code) != PAPI_OK)
        return false;
    source->component = papi.get_event_component(source->code);
    const PAPI_component_info_t *component = papi.get_component_info(source->component);
    source->per_thread = component && strcmp(component->name, "perf_event") == 0;
    /* Others open files or call into a driver to read. */
    source->signal_safe = source->per_thread || (component && strcmp(component->name, "sde") == 0);
    return true;
}

static void exclude_readers(void)
{
    sets_changing = true;
    while (readers)
        sched_yield();
}

/* An attached set is read through the kernel, not from the processor's registers, and so is right
 * on any thread. PAPI refuses to attach where there is no PMU, but then it always reads that way.
 */
static int attach(int set, pid_t thread)
{
    int status = papi.attach(set, thread);
    return status == PAPI_ENOEVNT && (unsigned long)thread == thread_identity() ? PAPI_OK : status;
}

int event_set_open(const struct event_source *events, size_t count, bool multiplexed, pid_t thread,
                   const char **problem)
{
    int set = PAPI_NULL;
    exclude_readers();
    int status = papi.create_eventset(&set);
    sets_changing = false;
    if (status == PAPI_OK)
        status = papi.assign_eventset_component(set, events->component);
    if (status == PAPI_OK && events->per_thread)
        status = attach(set, thread);
    if (status == PAPI_OK && multiplexed)
        status = papi.multiplex_init();
    if (status == PAPI_OK && multiplexed)
        status = papi.set_multiplex(set);
    for (size_t index = 0; status == PAPI_OK && index < count; index++)
        status = papi.add_event(set, events[index].code);
    if (status == PAPI_OK)
        status = papi.start(set);
    /* PAPI accepts events that the kernel then cannot schedule. */
    long long values[COUNTER_LIMIT];
    if (status == PAPI_OK)
        status = papi.read(set, values);
    if (status == PAPI_OK)
        return set;
    *problem = papi.strerror(status);
    if (set != PAPI_NULL)
        event_set_close(set);
    return NO_EVENT_SET;
}

bool event_set_read(int set, long long *values)
{
    readers++;
    bool read = !sets_changing && papi.read(set, values) == PAPI_OK;
    readers--;
    return read;
}

void event_set_close(int set)
{
    papi.stop(set, NULL);
    papi.cleanup_eventset(set);
    papi.destroy_eventset(&set);
}

void event_sets_leave_thread(void)
{
    papi.unregister_thread();
}
