/* Runs that are easily misjudged: in each, the nearest suspect is not the cause, or none is. */
#include <rankprof.h>
#include <signal.h>
#include <unistd.h>

#include "planted_delays.h"

/* Each rank has more work than the one before it, and meets only its neighbours. */
static void ramp(void)
{
    int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int right = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    for (int step = 0; step < STEPS; step++) {
        SLEEP(BASE * (1 + rank));
        MPI_Sendrecv(&value, 1, MPI_DOUBLE, left, 0, &sum, 1, MPI_DOUBLE, right, 0, WORLD,
                     MPI_STATUS_IGNORE);
    }
}

/* The work is equal, and varies a little. */
static void jitter(void)
{
    for (int step = 0; step < STEPS; step++) {
        SLEEP(DELAY + (step % ranks == rank) * BASE);
        swap_in_order();
    }
}

/* The two phases are out of balance in opposite ways, and end on one line. */
static void opposite(void)
{
    for (int step = 0; step < STEPS; step++) { /* clang-format off */
        SLEEP(rank ? BASE : 3 * BASE); MPI_Barrier(WORLD); SLEEP(rank ? 3 * BASE : BASE); MPI_Barrier(WORLD);
    } /* clang-format on */
}

static void two_phases(void)
{
    for (int step = 0; step < STEPS; step++) {
        rankprof_region_begin("first");
        if (rank == 0)
            SLEEP(DELAY); /* cause: first phase. */
        MPI_Barrier(WORLD);
        rankprof_region_end("first");
        rankprof_region_begin("second");
        if (rank == 1)
            SLEEP(DELAY / 2.0); /* cause: second phase. */
        MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
        rankprof_region_end("second");
    }
}

static void spinning(void)
{
    for (int step = 0; step < STEPS; step++) {
        if (rank == 0) {
            SLEEP(DELAY); /* cause: spinning. */
            send_to(1);
            continue;
        }
        MPI_Request request;
        MPI_Irecv(&value, 1, MPI_DOUBLE, 0, 0, WORLD, &request);
        for (int done = 0; !done;)
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
}

static void dozing(void)
{
    for (int step = 0; step < STEPS; step++) {
        if (rank == 0) {
            SLEEP(BASE);
            send_to(1);
        }
        for (int found = rank == 0; !found;) {
            /* The first probe may only fetch the message that the second finds. */
            for (int attempt = 0; attempt < 2 && !found; attempt++)
                MPI_Iprobe(0, 0, WORLD, &found, MPI_STATUS_IGNORE);
            if (!found)
                SLEEP(DELAY); /* cause: dozing. */
        }
        if (rank == 1)
            receive_from(0);
        MPI_Barrier(WORLD);
    }
}

static void rest(int milliseconds)
{
    SLEEP(milliseconds);
}

static void extra_work(void)
{
    rest(DELAY); /* cause: helper. */
}

static void helper(void)
{
    for (int step = 0; step < STEPS; step++) {
        rest(BASE);
        if (rank == 1)
            extra_work();
        MPI_Barrier(WORLD);
    }
}

static void printing(void)
{
    FILE *file = tmpfile();
    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; rank == 0 && i < 100000; i++)
            fprintf(file, "%.17g\n", 1.0 / (i + 1)); /* cause: printing. */
        MPI_Barrier(WORLD);
    }
    fclose(file);
}

/* Both ranks run the same line for as long, but one after the other. */
static void sweep(void)
{
    for (int step = 0; step < STEPS; step++) {
        if (rank == 1)
            receive_from(0);
        COMPUTE(10); /* cause: sweep. */
        if (rank == 0)
            send_to(1);
        MPI_Barrier(WORLD);
    }
}

/* The test binds each rank to a core, which it may then have to share. */
static void share_core(bool shares, int steps)
{
    pid_t other = shares ? fork() : -1;
    if (other == 0) {
        alarm(10);
        for (;;)
            COMPUTE(1);
    }
    for (int step = 0; step < steps; step++) {
        COMPUTE(200.0 / steps);
        MPI_Barrier(WORLD);
    }
    if (other > 0)
        kill(other, SIGKILL);
}

static void intruder(void)
{
    share_core(rank == 1, 1);
}

/* The ranks lose their cores at different moments, and so keep waiting for each other. */
static void intruders(void)
{
    share_core(true, 1000);
}

/* Nothing is planted here: all the time is transfer. */
static void bandwidth(void)
{
    static char received[LARGE];
    for (int i = 0; i < 1000 * STEPS; i++)
        MPI_Sendrecv(buffer, LARGE, MPI_CHAR, 1 - rank, 0, received, LARGE, MPI_CHAR, 1 - rank, 0,
                     WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"ramp", ramp},           {"jitter", jitter},
        {"opposite", opposite},   {"two_phases", two_phases},
        {"spinning", spinning},   {"dozing", dozing},
        {"helper", helper},       {"printing", printing},
        {"sweep", sweep},         {"intruder", intruder},
        {"intruders", intruders}, {"bandwidth", bandwidth},
    };
    return run_scenario(scenarios, argc, argv);
}
