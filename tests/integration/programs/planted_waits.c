/* Delays that make ranks wait, each with its cure. Sleeps stand for work, so few cores will do. */
#include <stdlib.h>

#include "planted_delays.h"

/* The cure for an imbalance: every rank does an equal part of the extra work. */
static void do_fair_share(void)
{
    SLEEP((double)DELAY / ranks);
}

static void barrier(void)
{
    for (int step = 0; step < STEPS; step++) {
        SLEEP(BASE);
        if (mend)
            do_fair_share();
        else if (rank == 2)
            PLANT(SLEEP(DELAY)); /* cause: barrier. */
        MPI_Barrier(WORLD);      /* waits: barrier. */
    }
}

static void rotating(void)
{
    for (int step = 0; step < STEPS; step++) {
        SLEEP(3 * BASE);
        if (mend)
            do_fair_share();
        else if (step % ranks == rank)
            PLANT(SLEEP(DELAY)); /* cause: rotating. */
        MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    }
}

static void broadcast(void)
{
    for (int step = 0; step < STEPS; step++) {
        if (mend)
            do_fair_share();
        else if (rank == 1)
            PLANT(SLEEP(DELAY)); /* cause: broadcast. */
        MPI_Bcast(&value, 1, MPI_DOUBLE, 1, WORLD);
        SLEEP(BASE);
    }
}

static void reduce(void)
{
    for (int step = 0; step < STEPS; step++) {
        SLEEP(BASE);
        if (mend)
            do_fair_share();
        else if (rank == 1)
            PLANT(SLEEP(DELAY)); /* cause: reduce. */
        MPI_Reduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, WORLD);
    }
}

static void no_messages(void)
{
    SLEEP(STEPS * BASE);
    if (mend)
        SLEEP((double)STEPS * DELAY / ranks);
    else if (rank == 3)
        PLANT(SLEEP(STEPS * DELAY)); /* cause: no_messages. */
}

static void sender(void)
{
    for (int step = 0; step < STEPS; step++) {
        if (rank == 0 && !mend)
            PLANT(SLEEP(DELAY)); /* cause: sender. */
        if (rank == 0)
            send_to(1);
        else
            receive_from(0);
        if (rank == 1 || mend)
            SLEEP(DELAY);
        MPI_Barrier(WORLD);
    }
}

static void waitall(void)
{
    for (int step = 0; step < STEPS; step++) {
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Irecv(&sum, 1, MPI_DOUBLE, (rank + ranks - 1) % ranks, 0, WORLD, &requests[0]);
        if (rank == 1 && !mend)
            PLANT(SLEEP(DELAY)); /* cause: waitall. */
        MPI_Isend(&value, 1, MPI_DOUBLE, (rank + 1) % ranks, 0, WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
        if (rank != 1 || mend)
            SLEEP(DELAY);
        MPI_Barrier(WORLD);
    }
}

static void receiver(void)
{
    for (int step = 0; step < STEPS; step++) {
        if (rank == 1 && !mend)
            PLANT(SLEEP(DELAY)); /* cause: receiver. */
        if (rank == 0)
            MPI_Send(buffer, LARGE, MPI_CHAR, 1, 0, WORLD);
        else
            MPI_Recv(buffer, LARGE, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
        if (rank == 0 || mend)
            SLEEP(DELAY);
        MPI_Barrier(WORLD);
    }
}

/* A value passes from the last rank down to rank 0. */
static void chain(void)
{
    bool first = rank == ranks - 1;
    for (int step = 0; step < STEPS; step++) {
        if (first && !mend)
            PLANT(SLEEP(DELAY)); /* cause: chain. */
        if (!first)
            receive_from(rank + 1);
        if (rank > 0)
            send_to(rank - 1);
        if (!first || mend)
            SLEEP(DELAY);
        MPI_Barrier(WORLD);
    }
}

/* Each rank works before it passes the value on, although the value does not depend on the work. */
static void pipeline(void)
{
    for (int step = 0; step < STEPS; step++) {
        if (rank > 0)
            receive_from(rank - 1);
        if (!mend)
            PLANT(SLEEP(DELAY / 2.0)); /* cause: pipeline. */
        if (rank < ranks - 1)
            send_to(rank + 1);
        if (mend)
            SLEEP(DELAY / 2.0);
        MPI_Barrier(WORLD);
    }
}

/* Only neighbours meet, so the delay reaches the far ranks through the near ones. */
static void halo(void)
{
    int left = (rank + ranks - 1) % ranks;
    int right = (rank + 1) % ranks;
    for (int step = 0; step < STEPS; step++) {
        bool slow = rank == 4 && !mend;
        double work = BASE + (mend ? (double)DELAY / ranks : slow * DELAY);
        double began = now();
        SLEEP(work); /* cause: halo. */
        planted += slow * (now() - began - 1e-3 * BASE);
        MPI_Sendrecv(&value, 1, MPI_DOUBLE, left, 0, &sum, 1, MPI_DOUBLE, right, 0, WORLD,
                     MPI_STATUS_IGNORE);
        MPI_Sendrecv(&value, 1, MPI_DOUBLE, right, 1, &sum, 1, MPI_DOUBLE, left, 1, WORLD,
                     MPI_STATUS_IGNORE);
    }
}

static void odd_even(void)
{
    for (int step = 0; step < STEPS; step++) {
        SLEEP(3 * BASE);
        if (mend)
            do_fair_share();
        else if (rank == 0)
            PLANT(SLEEP(DELAY)); /* cause: odd_even. */
        swap_in_order();
    }
}

/* Rank 0 hands out tasks, and rank 1's first one outlasts all the others. */
static void long_task(void)
{
    MPI_Status status;
    for (int left = 3 * STEPS + ranks - 1; rank == 0 && left > 0; left--) {
        MPI_Recv(&value, 1, MPI_DOUBLE, MPI_ANY_SOURCE, 0, WORLD, &status);
        value = left >= ranks;
        send_to(status.MPI_SOURCE);
    }
    for (bool first = true; rank > 0; first = false) {
        send_to(0);
        receive_from(0);
        if (value == 0)
            break;
        SLEEP(mend ? 3 * BASE : BASE);
        if (!mend && first && rank == 1)
            SLEEP(STEPS * DELAY); /* cause: long_task. */
    }
}

/* Rank 0 checks each result before it hands out the next task. The workers could do that. */
static void bottleneck(void)
{
    for (int step = 0; step < STEPS; step++) {
        for (int worker = 1; rank == 0 && worker < ranks; worker++) {
            receive_from(worker);
            if (!mend)
                PLANT(SLEEP(DELAY / 3.0)); /* cause: bottleneck. */
            send_to(worker);
        }
        if (rank > 0) {
            if (mend)
                SLEEP(DELAY / 3.0);
            send_to(0);
            receive_from(0);
        }
    }
}

/* The test gives ranks 2 and 3 a host of their own. */
static void node(void)
{
    for (int step = 0; step < STEPS; step++) {
        bool slow = rank / 2 == 1 && !mend;
        double began = now();
        SLEEP(3 * BASE + slow * DELAY); /* cause: node. */
        planted += slow * (now() - began - 3e-3 * BASE);
        MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    }
}

static void start(void)
{
    SLEEP(STEPS * DELAY);
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"barrier", barrier},
        {"rotating", rotating},
        {"broadcast", broadcast},
        {"reduce", reduce},
        {"no_messages", no_messages},
        {"sender", sender},
        {"waitall", waitall},
        {"receiver", receiver},
        {"chain", chain},
        {"pipeline", pipeline},
        {"halo", halo},
        {"odd_even", odd_even},
        {"long_task", long_task},
        {"bottleneck", bottleneck},
        {"node", node},
        {"start", start},
    };
    if (getenv("PLANTED_SLOW_START") && argc == 2)
        SLEEP(1000);
    return run_scenario(scenarios, argc, argv);
}
