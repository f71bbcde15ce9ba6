/* The sizes and exchanges of the programs in which ranks wait for each other. */
#ifndef PLANTED_DELAYS_H
#define PLANTED_DELAYS_H

#include "planted.h"

enum {
    STEPS = 8,
    DELAY = 48, /* milliseconds */
    BASE = 8,
    LARGE = 1 << 18,
};

static char buffer[LARGE];
static double value, sum;

static void send_to(int peer)
{
    MPI_Send(&value, 1, MPI_DOUBLE, peer, 0, WORLD);
}

static void receive_from(int peer)
{
    MPI_Recv(&value, 1, MPI_DOUBLE, peer, 0, WORLD, MPI_STATUS_IGNORE);
}

/* Even ranks send first and odd ones receive first, so their work ends at different calls. */
static void swap_in_order(void)
{
    if (rank % 2 == 0)
        send_to(rank + 1);
    receive_from(rank ^ 1);
    if (rank % 2 == 1)
        send_to(rank - 1);
}

#endif
