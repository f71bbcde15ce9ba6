/* A parameter sweep: a controller spawns workers, hands out tasks and collects the results.
 *
 * A task is to follow a chaotic orbit and to estimate how fast nearby orbits part from it.
 *   Problem: the workers send back whole orbits, and the controller analyses them one by one.
 *   Cure:    with --mend, each worker analyses its own orbit and sends back one number.
 *
 * Usage, on one rank: controller [--mend] [WORKERS] */
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TASKS = 240,
    ORBIT_LENGTH = 20000,
    ANALYSIS_PASSES = 32,
    NO_MORE_TASKS = -1,
};

static double orbit[ORBIT_LENGTH];

static void follow_orbit(int task)
{
    double growth = 3.6 + 0.4 * task / TASKS;
    orbit[0] = 0.3;
    for (int i = 1; i < ORBIT_LENGTH; i++)
        orbit[i] = growth * orbit[i - 1] * (1 - orbit[i - 1]);
}

static double analyse_orbit(void)
{
    double sum = 0;
    for (int lag = 1; lag <= ANALYSIS_PASSES; lag++) {
        for (int i = lag; i < ORBIT_LENGTH; i++)
            sum += log(1e-9 + fabs(orbit[i] - orbit[i - lag]));
    }
    return sum / ORBIT_LENGTH / ANALYSIS_PASSES;
}

static void work(MPI_Comm controller, bool mend)
{
    for (;;) {
        int task;
        MPI_Recv(&task, 1, MPI_INT, 0, 0, controller, MPI_STATUS_IGNORE);
        if (task == NO_MORE_TASKS)
            return;
        follow_orbit(task);
        if (mend)
            orbit[0] = analyse_orbit();
        MPI_Send(orbit, mend ? 1 : ORBIT_LENGTH, MPI_DOUBLE, 0, 0, controller);
    }
}

static void hand_out_task(MPI_Comm workers, int worker)
{
    static int next;
    int task = next < TASKS ? next++ : NO_MORE_TASKS;
    MPI_Send(&task, 1, MPI_INT, worker, 0, workers);
}

static void control(MPI_Comm workers, int count, bool mend)
{
    double began = MPI_Wtime();
    double total = 0;
    for (int worker = 0; worker < count; worker++)
        hand_out_task(workers, worker);
    for (int done = 0; done < TASKS; done++) {
        MPI_Status status;
        MPI_Recv(orbit, ORBIT_LENGTH, MPI_DOUBLE, MPI_ANY_SOURCE, 0, workers, &status);
        total += mend ? orbit[0] : analyse_orbit();
        hand_out_task(workers, status.MPI_SOURCE);
    }
    printf("mean %.6f of %d tasks, in %.2f s\n", total / TASKS, TASKS, MPI_Wtime() - began);
}

int main(int argc, char **argv)
{
    MPI_Comm others;
    MPI_Init(&argc, &argv);
    bool mend = argc > 1 && strcmp(argv[1], "--mend") == 0;
    int count = argc > 1 + mend ? atoi(argv[1 + mend]) : 3;

    MPI_Comm_get_parent(&others);
    if (others == MPI_COMM_NULL) {
        MPI_Comm_spawn(argv[0], argv + 1, count, MPI_INFO_NULL, 0, MPI_COMM_SELF, &others,
                       MPI_ERRCODES_IGNORE);
        control(others, count, mend);
    } else {
        work(others, mend);
    }
    MPI_Comm_disconnect(&others);
    MPI_Finalize();
    return 0;
}
