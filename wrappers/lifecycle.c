/* Reports MPI's milestones to the session. */
#include "wrappers/lifecycle.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "record/regions.h"
#include "record/session/session.h"
#include "record/stack.h"
#include "wrappers/requests.h"
#include "wrappers/scopes.h"
#include "wrappers/spawn.h"

static atomic_bool is_profiled;
static atomic_bool has_world_model;
static atomic_bool is_announced;
static atomic_int open_sessions;
static struct session_world world;

static void start_once(void)
{
    is_profiled = session_init_begins();
    if (is_profiled)
        callers_start();
}

void start_recording(struct call *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)call;
    pthread_once(&once, start_once);
}

static void learn_world(MPI_Group group)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    PMPI_Get_library_version(version, &length);
    world.mpi_library = version;
    PMPI_Group_rank(group, &world.rank);
    PMPI_Group_size(group, &world.size);
    PMPI_Group_free(&group);
}

void world_model_began(struct call *call)
{
    int level = MPI_THREAD_SINGLE;
    MPI_Comm parent = MPI_COMM_NULL;
    PMPI_Query_thread(&level);
    PMPI_Comm_get_parent(&parent);
    has_world_model = true;
    if (level == MPI_THREAD_MULTIPLE)
        requests_are_shared = world.concurrent_calls = true;
    if (!world.size) {
        world.token = parent == MPI_COMM_NULL ? 0 : spawn_own_token();
        learn_world(world_group());
    }
    int *application = NULL, has_application = 0;
    PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &application, &has_application);
    world.application = has_application ? *application : 0;
    communicator_add(MPI_COMM_WORLD, "MPI_Init", call->site->frame);
    communicator_add(MPI_COMM_SELF, "MPI_Init", call->site->frame);
    if (parent != MPI_COMM_NULL)
        spawn_meet_parents(parent);
}

void announce_world(struct call *call)
{
    if (call->result != MPI_SUCCESS || !world.size || atomic_exchange(&is_announced, true))
        return;
    session_init_ended(&world);
    call->caller->calls.last_ended = clock_ticks();
}

void world_model_ends(struct call *call)
{
    (void)call;
    if (is_announced && !open_sessions)
        session_finalize_begins();
}

static void finish(void)
{
    callers_stop();
    if (atomic_exchange(&is_announced, false))
        session_finalize_ended();
}

void world_model_ended(struct call *call)
{
    (void)call;
    has_world_model = false;
    if (!open_sessions)
        finish();
}

struct member_list world_members(void)
{
    return (struct member_list){.count = world.size, .world = (uint32_t)world.token};
}

#ifdef MPI_SESSION_NULL

struct open_session {
    struct open_session *next;
    MPI_Session handle;
};

static struct open_session *sessions;
static pthread_mutex_t sessions_lock = PTHREAD_MUTEX_INITIALIZER;

static MPI_Session session_at(const struct call *call, const void *argument)
{
    return call->fortran ? PMPI_Session_f2c(*(const MPI_Fint *)argument)
                         : *(const MPI_Session *)argument;
}

static MPI_Group session_world_group(void)
{
    MPI_Group group = MPI_GROUP_NULL;
    pthread_mutex_lock(&sessions_lock);
    if (sessions)
        PMPI_Group_from_session_pset(sessions->handle, "mpi://WORLD", &group);
    pthread_mutex_unlock(&sessions_lock);
    return group;
}

/* A program may open another session after it has closed its last, so only its exit ends the run.
 */
static void finish_at_exit(void)
{
    if (!is_announced || open_sessions || has_world_model)
        return;
    session_finalize_begins();
    finish();
}

void session_model_began(struct call *call, const void *session)
{
    static atomic_bool has_exit_handler;
    struct open_session *open = malloc(sizeof *open);
    if (!open)
        return;
    /* Each session has a thread level of its own. */
    requests_are_shared = world.concurrent_calls = true;
    pthread_mutex_lock(&sessions_lock);
    *open = (struct open_session){sessions, session_at(call, session)};
    sessions = open;
    open_sessions++;
    pthread_mutex_unlock(&sessions_lock);
    if (!world.size)
        learn_world(world_group());
    if (!atomic_exchange(&has_exit_handler, true))
        atexit(finish_at_exit);
}

void session_model_ends(struct call *call, const void *session)
{
    pthread_mutex_lock(&sessions_lock);
    struct open_session **link = &sessions;
    while (session && *link && (*link)->handle != session_at(call, session))
        link = &(*link)->next;
    struct open_session *open = session ? *link : NULL;
    if (open) {
        *link = open->next;
        open_sessions--;
    }
    pthread_mutex_unlock(&sessions_lock);
    free(open);
}

#else

static MPI_Group session_world_group(void)
{
    return MPI_GROUP_NULL;
}

#endif

MPI_Group world_group(void)
{
    MPI_Group group = MPI_GROUP_NULL;
    if (!has_world_model)
        return session_world_group();
    PMPI_Comm_group(MPI_COMM_WORLD, &group);
    return group;
}

void note_abort(struct call *call, int code, const void *return_address)
{
    static atomic_bool is_noted;
    (void)call;
    if (is_announced && !atomic_exchange(&is_noted, true))
        session_aborts(code, stack_here((uintptr_t)return_address));
}

bool control_has_name(int level)
{
    return is_profiled && session_options()->pcontrol_regions && (level == 1 || level == -1);
}

static void call_with_name(void (*function)(const char *), struct text name)
{
    if (!name.characters)
        return;
    name = fortran_text(name.characters, strnlen(name.characters, name.length));
    char *copy = strndup(name.characters, name.length);
    function(copy);
    free(copy);
}

/* Resuming before the call and pausing after it makes both count. */
void control_before(struct call *call, int level)
{
    (void)call;
    if (is_profiled && !session_options()->pcontrol_regions && level == 1)
        rankprof_resume();
}

void control_after(struct call *call, int level, struct text name)
{
    (void)call;
    if (control_has_name(level))
        call_with_name(level == 1 ? rankprof_region_begin : rankprof_region_end, name);
    else if (!session_options()->pcontrol_regions && level == 0)
        rankprof_pause();
}
