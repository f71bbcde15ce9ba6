/* Parses --counters, and tries each event out. */
#include "record/sampling/counter_plan.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* An item of the list: a set, an event, or NAME=EVENT, which counts an event under another name. */
struct item {
    int set; /* SET_COUNT for an event */
    bool too_long;
    char name[EVENT_NAME_SIZE];
    char event[EVENT_NAME_SIZE];
};

static const char separators[] = ", \t\r\n";

static bool next_item(const char **cursor, struct item *item)
{
    const char *text = *cursor + strspn(*cursor, separators);
    int length = strcspn(text, separators);
    *cursor = text + length;
    /* An '=' after a ':' sets a modifier of a native event. */
    int name_length = strcspn(text, ":=");
    bool renamed = name_length > 0 && name_length < length && text[name_length] == '=';
    int skipped = renamed ? name_length + 1 : 0;
    item->too_long = length >= EVENT_NAME_SIZE;
    snprintf(item->name, sizeof item->name, "%.*s", renamed ? name_length : length, text);
    snprintf(item->event, sizeof item->event, "%.*s", length - skipped, text + skipped);
    item->set = 0;
    while (item->set < SET_COUNT && strcasecmp(item->event, counter_set_names[item->set]) != 0)
        item->set++;
    return length > 0;
}

static bool is_none(const struct item *item)
{
    return strcasecmp(item->event, "none") == 0;
}

/* Reports find a known event by its spelling in the table. */
static const char *usual_spelling(const char *name)
{
    enum quantity quantity = quantity_of_event(name);
    for (size_t index = 0; quantity < QUANTITY_COUNT; index++) {
        if (strcasecmp(quantities[quantity].events[index], name) == 0)
            return quantities[quantity].events[index];
    }
    return name;
}

/* Why the kernel counts no cycles, or NULL if it does. PAPI's own answers can be wrong. */
static const char *hardware_problem(void)
{
    struct perf_event_attr cycles = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof cycles,
        .config = PERF_COUNT_HW_CPU_CYCLES,
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    int descriptor = syscall(SYS_perf_event_open, &cycles, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor >= 0) {
        close(descriptor);
        return NULL;
    }
    if (errno == EACCES || errno == EPERM || errno == ENOSYS)
        return "hardware counters are forbidden here (kernel.perf_event_paranoid above 2, or a "
               "container's rules)";
    return "this machine offers no hardware counters (no PMU, as in most virtual machines)";
}

/* Adds a sentence, unless it has been said. */
__attribute__((format(printf, 2, 3))) static void explain(struct counter_plan *plan,
                                                          const char *format, ...)
{
    char sentence[COUNTER_PROBLEM_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    size_t length = strlen(plan->problem);
    if (!strstr(plan->problem, sentence) && length + strlen(sentence) + 2 < sizeof plan->problem)
        stpcpy(stpcpy(plan->problem + length, length ? "; " : ""), sentence);
}

static bool is_planned(const struct counter_plan *plan, const char *name)
{
    for (size_t index = 0; index < plan->event_count; index++) {
        if (strcasecmp(plan->events[index].name, name) == 0)
            return true;
    }
    return false;
}

static bool can_read(const struct event_source *sources, size_t count, bool multiplexed,
                     const char **problem)
{
    int set = event_set_open(sources, count, multiplexed, syscall(SYS_gettid), problem);
    if (set != NO_EVENT_SET)
        event_set_close(set);
    return set != NO_EVENT_SET;
}

static const char *join_group(struct counter_plan *plan, struct planned_event *planned,
                              const char *event)
{
    struct event_source source;
    const char *problem = event_sets_load();
    if (problem)
        return problem;
    if (!event_find(event, &source))
        return "PAPI knows no such event here";
    struct counter_group *group = plan->groups;
    while (group < plan->groups + plan->group_count &&
           group->sources->component != source.component)
        group++;
    if (group == plan->groups + COUNTER_GROUP_LIMIT)
        return "the events are of too many PAPI components";

    planned->group = group - plan->groups;
    for (planned->position = 0; planned->position < group->count; planned->position++) {
        if (group->sources[planned->position].code == source.code)
            return NULL;
    }
    group->sources[group->count] = source;
    if (!can_read(group->sources, group->count + 1, group->multiplexed, &problem)) {
        /* For other components, PAPI would multiplex with a timer signal. */
        if (group->multiplexed || !group->count || !source.per_thread ||
            !can_read(&source, 1, false, &problem) ||
            !can_read(group->sources, group->count + 1, true, &problem))
            return problem ? problem : "PAPI cannot count it";
        group->multiplexed = true;
    }
    plan->group_count += group->count++ == 0;
    return NULL;
}

/* Returns NULL, or why the event cannot be counted. */
static const char *add_event(struct counter_plan *plan, const char *name, const char *event)
{
    if (is_planned(plan, name))
        return NULL;
    if (plan->event_count == COUNTER_LIMIT)
        return "there are too many events";
    struct planned_event planned = {.group = -1, .position = quantity_of_event(event)};
    const char *problem =
        planned.position < KERNEL_QUANTITY_COUNT ? NULL : join_group(plan, &planned, event);
    if (problem)
        return problem;
    snprintf(planned.name, sizeof planned.name, "%s", usual_spelling(name));
    plan->events[plan->event_count++] = planned;
    return NULL;
}

static bool add_quantity(struct counter_plan *plan, enum quantity quantity)
{
    for (const char *const *event = quantities[quantity].events; *event; event++) {
        if (is_planned(plan, *event))
            return true;
    }
    for (const char *const *event = quantities[quantity].events; *event; event++) {
        if (!add_event(plan, *event, *event))
            return true;
    }
    return false;
}

/* Whether the CPU's events are worth trying. */
static bool cpu_can_count(struct counter_plan *plan)
{
    const char *problem = hardware_problem();
    if (problem || (problem = event_sets_load()))
        explain(plan, "%s", problem);
    else if ((problem = event_sets_cpu_problem()))
        explain(plan, "PAPI cannot count on this CPU (%s); a newer PAPI may", problem);
    return !problem;
}

static void add_sets(struct counter_plan *plan, unsigned sets, bool with_cpu)
{
    char missing[COUNTER_PROBLEM_SIZE] = "";
    for (enum quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++) {
        size_t length = strlen(missing);
        if (quantities[quantity].sets & sets && (with_cpu || quantity < KERNEL_QUANTITY_COUNT) &&
            !add_quantity(plan, quantity))
            snprintf(missing + length, sizeof missing - length, "%s%s", length ? ", " : "",
                     quantities[quantity].meaning);
    }
    if (*missing)
        explain(plan, "on this CPU, PAPI cannot count %s", missing);
}

static bool is_known(const char *event)
{
    struct event_source source;
    /* Another component may work only within the program, as sde does. */
    if (quantity_of_event(event) < QUANTITY_COUNT || strstr(event, ":::") || event_sets_load())
        return true;
    /* Where PAPI knows no CPU, it cannot judge the name of a native event. */
    return event_find(event, &source) || (event_sets_cpu_problem() && strchr(event, ':'));
}

void counter_plan_make(struct counter_plan *plan, const char *list)
{
    memset(plan, 0, sizeof *plan);
    unsigned sets = 0;
    bool is_default = true;
    struct item item;
    for (const char *cursor = list ? list : ""; next_item(&cursor, &item);) {
        is_default = false;
        if (is_none(&item))
            continue;
        add_quantity(plan, QUANTITY_CPU_TIME);
        if (item.set < SET_COUNT) {
            sets |= 1U << item.set;
            continue;
        }
        const char *problem = add_event(plan, item.name, item.event);
        bool of_cpu = !strstr(item.event, ":::");
        if (problem && of_cpu && is_known(item.event) && !cpu_can_count(plan))
            explain(plan, "%s is not counted", item.event);
        else if (problem)
            explain(plan, "%s is not counted: %s", item.event, problem);
    }
    /* The program's own counting could run out of counters, or shut PAPI down under us. */
    if (is_default && dlsym(RTLD_DEFAULT, "PAPI_library_init")) {
        explain(plan,
                "the program uses PAPI itself, so only --counters turns hardware counters on");
        add_sets(plan, 1U << SET_DEFAULT, false);
    } else if (is_default || sets) {
        add_sets(plan, is_default ? 1U << SET_DEFAULT : sets, cpu_can_count(plan));
    }
}

bool counters_check(const char *list, char *problem, size_t size)
{
    struct item item;
    size_t count = 0;
    for (const char *cursor = list ? list : ""; next_item(&cursor, &item);) {
        if (item.too_long) {
            snprintf(problem, size, "a counter's name has at most %d characters: '%.40s...'",
                     EVENT_NAME_SIZE - 1, item.name);
            return false;
        }
        if (++count >= COUNTER_LIMIT) {
            snprintf(problem, size, "at most %d counters can be named", COUNTER_LIMIT - 1);
            return false;
        }
        if (item.set == SET_COUNT && !is_none(&item) && !is_known(item.event)) {
            snprintf(problem, size,
                     "unknown counter '%s'; give a set (general, cache, frontend, branch, flops), "
                     "none, or an event that papi_avail or papi_native_avail lists",
                     item.event);
            return false;
        }
    }
    return true;
}
