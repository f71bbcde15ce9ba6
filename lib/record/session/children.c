/* Lets a wrapper learn that its child is the MPI program, and passes the profiler to spawned jobs.
 */
#include "record/session/children.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/session/directory.h"
#include "record/session/library.h"
#include "record/session/state.h"
#include "record/session/words.h"

#define FLAG_NAME "rankprof-wrapper"

enum {
    /* Above the descriptors that scripts redirect. */
    FLAG_DESCRIPTOR = 300,
    MAX_SETTINGS = 32,
};

/* A byte in a nameless file, which descendants reach through /proc even if they inherit nothing. */
static const volatile char *taken_over;
static const char *settings[MAX_SETTINGS + 1];
static size_t setting_count;

void children_expect(void)
{
    int descriptor = memfd_create(FLAG_NAME, MFD_CLOEXEC);
    if (descriptor < 0)
        return;
    void *flag = ftruncate(descriptor, 1) == 0 ? mmap(NULL, 1, PROT_READ, MAP_SHARED, descriptor, 0)
                                               : MAP_FAILED;
    if (flag != MAP_FAILED && fcntl(descriptor, F_DUPFD_CLOEXEC, FLAG_DESCRIPTOR) >= 0)
        taken_over = flag;
    close(descriptor);
}

void children_take_over_from(long pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/fd", pid);
    DIR *descriptors = opendir(path);
    if (!descriptors)
        return;
    for (struct dirent *entry; (entry = readdir(descriptors));) {
        char target[64] = "";
        if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) < 0 ||
            strcmp(target, "/memfd:" FLAG_NAME " (deleted)") != 0)
            continue;
        int flag = openat(dirfd(descriptors), entry->d_name, O_WRONLY | O_CLOEXEC);
        if (flag >= 0) {
            (void)!write(flag, "1", 1);
            close(flag);
        }
    }
    closedir(descriptors);
}

bool children_took_over(void)
{
    return taken_over && *taken_over;
}

bool children_is_spawned(void)
{
    return getenv(SPAWN_VARIABLE) != NULL;
}

static void add_setting(const char *name, const char *value)
{
    char *setting;
    if (value && setting_count < MAX_SETTINGS && asprintf(&setting, "%s=%s", name, value) >= 0)
        settings[setting_count++] = setting;
}

static void add_output(const char *variable)
{
    char pattern[2 * PATH_MAX] = "";
    for (const char *character = directory_path(); *character; character++)
        words_append(pattern, sizeof pattern, *character == '%' ? "%c%%" : "%c", *character);
    add_setting(variable, pattern);
}

static void add_preload(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    char list[2 * PATH_MAX] = "";
    if (!preloaded || !strstr(preloaded, LIBRARY_NAME))
        library_path(list, sizeof list, LIBRARY_NAME);
    if (*list && (access(list, R_OK) != 0 || strpbrk(list, " :")))
        *list = '\0';
    if (preloaded)
        words_append(list, sizeof list, "%s%s", *list ? ":" : "", preloaded);
    add_setting("LD_PRELOAD", list);
    /* A library that is preloaded by its bare name is found through this. */
    if (strncmp(list, "librankprof", strlen("librankprof")) == 0)
        add_setting("LD_LIBRARY_PATH", getenv("LD_LIBRARY_PATH"));
}

static void make_settings(void)
{
    for (const struct run_option *option = run_option_table; option->name; option++) {
        if (option->offset == offsetof(struct run_options, output))
            add_output(option->variable);
        else if (option->offset == offsetof(struct run_options, run_id))
            add_setting(option->variable, session.identity ? session.identity->launch : NULL);
        else
            add_setting(option->variable, getenv(option->variable));
    }
    add_preload();
}

const char *const *session_child_environment(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_settings);
    return settings;
}
