/* Heat flow in a plate: a Jacobi solver with a halo exchange between strips of rows.
 *
 * The first quarter of the plate is a reacting layer, whose cells cost far more than the others.
 *   Problem: every rank gets the same number of rows, so the first ranks get all the costly ones.
 *   Cure:    with --mend, the strips are cut so that they cost the same.
 *
 * Usage: heat [--mend] [STEPS] */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROWS = 512,
    COLUMNS = 512,
    REACTING_ROWS = ROWS / 4,
    REACTION_STEPS = 8,
    REACTING_ROW_COST = 52, /* in units of a plain row */
};

struct strip {
    int first_row;
    int rows;
    double (*old)[COLUMNS]; /* rows 0 and rows + 1 are the halos */
    double (*new)[COLUMNS];
};

static int row_cost(int row)
{
    return row < REACTING_ROWS ? REACTING_ROW_COST : 1;
}

static int first_row_by_count(int rank, int ranks)
{
    return ROWS * rank / ranks;
}

static int first_row_by_cost(int rank, int ranks)
{
    long total = 0;
    for (int row = 0; row < ROWS; row++)
        total += row_cost(row);
    int row = 0;
    for (long cost = 0; cost < total * rank / ranks; row++)
        cost += row_cost(row);
    return row;
}

static void exchange_halos(struct strip *strip, int rank, int ranks)
{
    int up = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int down = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Irecv(strip->old[0], COLUMNS, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(strip->old[strip->rows + 1], COLUMNS, MPI_DOUBLE, down, 0, MPI_COMM_WORLD,
              &requests[1]);
    MPI_Isend(strip->old[1], COLUMNS, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(strip->old[strip->rows], COLUMNS, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

/* Returns the heat that the strip holds afterwards. */
static double diffuse(struct strip *strip)
{
    double(*old)[COLUMNS] = strip->old;
    double heat = 0;
    for (int i = 1; i <= strip->rows; i++) {
        for (int j = 1; j < COLUMNS - 1; j++) {
            strip->new[i][j] = (old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1]) / 4;
            heat += strip->new[i][j];
        }
    }
    return heat;
}

static void react(struct strip *strip)
{
    for (int i = 1; i <= strip->rows && strip->first_row + i <= REACTING_ROWS; i++) {
        for (int j = 1; j < COLUMNS - 1; j++) {
            double t = strip->new[i][j];
            for (int k = 0; k < REACTION_STEPS; k++)
                t += 0.01 * sqrt(1 + t) / (1 + t * t);
            strip->new[i][j] = t;
        }
    }
}

static double total_heat(double own)
{
    double total;
    MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return total;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    int mend = argc > 1 && strcmp(argv[1], "--mend") == 0;
    int steps = argc > 1 + mend ? atoi(argv[1 + mend]) : 600;
    int (*first_row)(int, int) = mend ? first_row_by_cost : first_row_by_count;
    struct strip strip = {.first_row = first_row(rank, ranks)};
    strip.rows = first_row(rank + 1, ranks) - strip.first_row;
    if (steps < 1 || strip.rows < 1) {
        fprintf(stderr, "usage: heat [--mend] [STEPS], on at most %d ranks\n", REACTING_ROWS);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    strip.old = calloc(strip.rows + 2, sizeof *strip.old);
    strip.new = calloc(strip.rows + 2, sizeof *strip.new);

    double began = MPI_Wtime();
    double heat = 0;
    for (int step = 0; step < steps; step++) {
        exchange_halos(&strip, rank, ranks);
        double own_heat = diffuse(&strip);
        react(&strip);
        heat = total_heat(own_heat);
        double(*spare)[COLUMNS] = strip.old;
        strip.old = strip.new;
        strip.new = spare;
    }
    if (rank == 0)
        printf("heat %.6e after %d steps, in %.2f s\n", heat, steps, MPI_Wtime() - began);

    free(strip.old);
    free(strip.new);
    MPI_Finalize();
    return 0;
}
