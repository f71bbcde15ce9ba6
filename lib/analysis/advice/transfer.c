/* Estimates what each MPI call costs when no rank is late. The rest of its time is waiting.
 *
 * The estimate is the shortest call of the same kind and size on any rank: in every collective some
 * rank comes last, and of a sender and a receiver at most one waits. */
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "analysis/advice/study.h"

enum {
    /* Its shortest call may have waited too, because the late rank makes another kind of call or
     * gives another size. */
    MAY_ALWAYS_WAIT = 1 << 0,
    POINT_TO_POINT = 1 << 1, /* shares its estimates with the other such functions */
    COMPLETES = 1 << 2,      /* waits for whatever its requests wait for */
};

/* The first match counts. */
static const struct behaviour {
    const char *pattern; /* after "MPI_" */
    enum wait_kind kind;
    unsigned flags;
} behaviours[] = {
    {"Finalize", WAIT_FINALIZE, 0},
    {"*_init?(_c)", WAIT_NONE, 0},
    {"@(Barrier|Win_fence)", WAIT_BARRIER, 0},
    {"@(Allgatherv|Alltoall[vw]|Neighbor_*)?(_c)", WAIT_COLLECTIVE, MAY_ALWAYS_WAIT},
    {"@(Allreduce|Allgather|Alltoall|Reduce_scatter*|Scan|Exscan)?(_c)", WAIT_COLLECTIVE, 0},
    {"@(Comm_@(dup|split|create|create_group|split_type)|Cart_@(create|sub))", WAIT_COLLECTIVE, 0},
    {"@(Win_@(create|allocate*|free)|File_@(open|close|set_view|*_all))?(_c)", WAIT_COLLECTIVE, 0},
    {"@(Bcast|Scatter?(v))?(_c)", WAIT_LATE_BROADCAST, MAY_ALWAYS_WAIT},
    {"@(Reduce|Gather?(v))?(_c)", WAIT_EARLY_REDUCE, MAY_ALWAYS_WAIT},
    {"@(Recv|Sendrecv*)?(_c)", WAIT_LATE_SENDER, MAY_ALWAYS_WAIT | POINT_TO_POINT},
    {"@(Send|Ssend|Rsend)?(_c)", WAIT_LATE_RECEIVER, MAY_ALWAYS_WAIT | POINT_TO_POINT},
    {"@(Probe|Mprobe|Win_wait)", WAIT_LATE_SENDER, MAY_ALWAYS_WAIT},
    {"Wait*", WAIT_COLLECTIVE, MAY_ALWAYS_WAIT | COMPLETES},
    {"@(Test?(all|any|some)|Iprobe|Improbe|Request_get_status|Win_test)", WAIT_POLLING, 0},
    {"*", WAIT_NONE, 0},
};

double slowest_transfer(double bytes)
{
    return 100e-6 + bytes / 100e6;
}

/* Calls differ by this much without any rank being late: caches, protocols, other traffic. */
static double usual_variation(double bytes)
{
    return 10e-6 + bytes / 1e9;
}

/* What is gathered for each row of calls. */
struct evidence {
    const struct behaviour *behaviour;
    double sized_calls;
    double sized_transfer;
    double awaited_bytes;
    bool awaits_sender;
    bool awaits_receiver;
};

struct shortest_calls {
    struct key_map keys; /* function, communicator, size bin */
    ARRAY(double) seconds;
};

enum {
    NO_SIZE = 255
};

static const struct behaviour *behaviour_of(const char *function)
{
    const char *name = function && strncmp(function, "MPI_", 4) == 0 ? function + 4 : "";
    const struct behaviour *behaviour = behaviours;
    while (fnmatch(behaviour->pattern, name, FNM_EXTMATCH) != 0)
        behaviour++;
    return behaviour;
}

static struct evidence *gather_evidence(const struct study *study)
{
    struct evidence *evidence = allocate(study->calls->count, sizeof *evidence);
    struct key_map functions = {.width = 1};
    ARRAY(const struct behaviour *) found = {0};
    for (size_t n = 1; n <= study->calls->count; n++) {
        uint64_t function = ROW(study->calls, calls, n)->function;
        size_t index = key_map_add(&functions, KEY(function));
        if (index >= found.count)
            *ARRAY_APPEND(&found) = behaviour_of(profile_text(study->profile, function));
        evidence[n - 1].behaviour = found.items[index];
    }
    free(found.items);
    key_map_free(&functions);

    const struct rows *peers = selection_rows(study->everyone, TABLE_peers);
    for (size_t n = 1; n <= peers->count; n++) {
        const struct peers_row *peer = ROW(peers, peers, n);
        if (!peer->call || peer->call > study->calls->count)
            continue;
        struct evidence *own = &evidence[peer->call - 1];
        own->awaits_sender |= peer->direction == PEER_AWAITED_SENDER;
        own->awaits_receiver |= peer->direction == PEER_AWAITED_RECEIVER;
        own->awaited_bytes += known(peer->bytes);
    }
    return evidence;
}

/* Notes a duration, and returns the shortest so far among the calls that are like this one. */
static double shortest_like(struct shortest_calls *shortest, const struct calls_row *call,
                            const struct evidence *evidence, uint64_t bin, uint64_t duration)
{
    const uint64_t *key = evidence->behaviour->flags & POINT_TO_POINT
                              ? KEY(0, 0, bin)
                              : KEY(call->function, call->communicator, bin);
    size_t index = key_map_add(&shortest->keys, key);
    if (index >= shortest->seconds.count)
        *ARRAY_APPEND(&shortest->seconds) = INFINITY;
    double *seconds = &shortest->seconds.items[index];
    if (duration != FORMAT_UNKNOWN)
        *seconds = fmin(*seconds, known_seconds(duration));
    return *seconds;
}

static double bounded(double transfer, const struct evidence *evidence, double bytes)
{
    bool doubtful = isfinite(transfer) && (evidence->behaviour->flags & MAY_ALWAYS_WAIT);
    return doubtful ? fmin(transfer, slowest_transfer(bytes)) : transfer;
}

static void estimate_by_size(const struct study *study, struct evidence *evidence,
                             struct shortest_calls *shortest)
{
    const struct rows *sizes = selection_rows(study->everyone, TABLE_sizes);
    /* The first pass finds the shortest calls, and the second applies them. */
    for (int pass = 0; pass < 2; pass++)
        for (size_t n = 1; n <= sizes->count; n++) {
            const struct sizes_row *size = ROW(sizes, sizes, n);
            if (!size->call || size->call > study->calls->count || size->bin > 64)
                continue;
            struct evidence *own = &evidence[size->call - 1];
            double transfer = shortest_like(shortest, ROW(study->calls, calls, size->call), own,
                                            size->bin, size->min_time);
            if (pass == 0 || !isfinite(transfer))
                continue;
            own->sized_calls += known(size->calls);
            own->sized_transfer +=
                known(size->calls) * bounded(transfer, own, ldexp(1, (int)size->bin));
        }
}

static enum wait_kind kind_of(const struct evidence *evidence)
{
    if ((evidence->behaviour->flags & COMPLETES) && evidence->awaits_sender)
        return WAIT_LATE_SENDER;
    if ((evidence->behaviour->flags & COMPLETES) && evidence->awaits_receiver)
        return WAIT_LATE_RECEIVER;
    return evidence->behaviour->kind;
}

/* MPI_Finalize takes longest on the rank that comes last, so its shortest call tells nothing. But
 * the moments at which the ranks entered it say how long they wait on average. */
static double mean_wait_at_finalize(const struct study *study, uint32_t job_number)
{
    const struct job *job = study->jobs + job_number;
    double last = 0;
    double sum = 0;
    double count = 0;
    for (size_t p = job->first_process; p < job->first_process + job->size; p++) {
        const struct process_row *row = study->processes[p].row;
        if (!row || row->finalize_began == FORMAT_UNKNOWN || isnan(study->all_time.elapsed[p]))
            continue;
        last = fmax(last, study->all_time.elapsed[p]);
        sum += study->all_time.elapsed[p];
        count++;
    }
    return last - sum / count;
}

static void estimate_finalize(struct study *study)
{
    struct {
        double time;
        double calls;
    } *jobs = allocate(study->job_count, sizeof *jobs);
    for (size_t n = 1; n <= study->calls->count; n++)
        if (study->models[n - 1].kind == WAIT_FINALIZE) {
            jobs[study->calls->jobs[n - 1]].time +=
                known_seconds(ROW(study->calls, calls, n)->time);
            jobs[study->calls->jobs[n - 1]].calls += known(ROW(study->calls, calls, n)->calls);
        }
    for (size_t i = 0; i < study->calls->count; i++) {
        struct call_model *model = &study->models[i];
        uint32_t job = study->calls->jobs[i];
        if (model->kind != WAIT_FINALIZE)
            continue;
        model->transfer = jobs[job].time / jobs[job].calls - mean_wait_at_finalize(study, job);
        if (!isfinite(model->transfer))
            model->kind = WAIT_NONE;
    }
    free(jobs);
}

void model_calls(struct study *study)
{
    struct evidence *evidence = gather_evidence(study);
    struct shortest_calls shortest = {.keys.width = 3};
    estimate_by_size(study, evidence, &shortest);
    for (size_t n = 1; n <= study->calls->count; n++) {
        const struct calls_row *call = ROW(study->calls, calls, n);
        shortest_like(&shortest, call, &evidence[n - 1], NO_SIZE, call->min_time);
    }

    for (size_t n = 1; n <= study->calls->count; n++) {
        const struct calls_row *call = ROW(study->calls, calls, n);
        const struct evidence *own = &evidence[n - 1];
        struct call_model *model = &study->models[n - 1];
        double bytes = fmax(known(call->bytes_sent), known(call->bytes_received));
        if (own->behaviour->flags & COMPLETES)
            bytes = own->awaited_bytes;
        bytes /= fmax(1, known(call->calls));
        model->payload = bytes;
        double unsized = (own->behaviour->flags & COMPLETES) && call->min_time != FORMAT_UNKNOWN
                             ? known_seconds(call->min_time)
                             : shortest_like(&shortest, call, own, NO_SIZE, FORMAT_UNKNOWN);
        model->transfer = own->sized_calls > 0 ? own->sized_transfer / own->sized_calls
                                               : bounded(unsized, own, bytes);
        model->kind = isfinite(model->transfer) ? kind_of(own) : WAIT_NONE;
        model->noise = call_is_io(profile_text(study->profile, call->function))
                           ? INFINITY
                           : usual_variation(bytes) + model->transfer;
    }
    estimate_finalize(study);
    key_map_free(&shortest.keys);
    free(shortest.seconds.items);
    free(evidence);
}

double call_waiting(const struct call_model *model, const struct calls_row *call)
{
    double time = known_seconds(call->time);
    if (model->kind == WAIT_NONE)
        return 0;
    if (model->kind == WAIT_POLLING)
        return time * known(call->empty_polls) / fmax(1, known(call->calls));
    return fmax(0, time - known(call->calls) * model->transfer);
}

const char *wait_kind_name(enum wait_kind kind)
{
    static const char *const names[] = {
        [WAIT_BARRIER] = "wait_at_barrier",     [WAIT_COLLECTIVE] = "wait_at_collective",
        [WAIT_FINALIZE] = "wait_at_finalize",   [WAIT_LATE_BROADCAST] = "late_broadcast",
        [WAIT_EARLY_REDUCE] = "early_reduce",   [WAIT_LATE_SENDER] = "late_sender",
        [WAIT_LATE_RECEIVER] = "late_receiver", [WAIT_POLLING] = "polling",
    };
    return names[kind];
}

bool wait_is_for_peer(enum wait_kind kind)
{
    return kind == WAIT_LATE_SENDER || kind == WAIT_LATE_RECEIVER || kind == WAIT_POLLING;
}

bool call_is_io(const char *function)
{
    return function && strncmp(function, "MPI_File_", strlen("MPI_File_")) == 0;
}
