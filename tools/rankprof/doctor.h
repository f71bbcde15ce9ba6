/* The checks of rankprof doctor. Each concludes with a row for what it has looked at. */
#ifndef RANKPROF_DOCTOR_H
#define RANKPROF_DOCTOR_H

#include "analysis/table.h"

enum verdict {
    OK,
    LIMITED, /* a profile will lack something */
    BROKEN,  /* there will be no profile */
};

struct examination {
    struct table *table;
    const char *check;
    const char *launcher;
    const char *program; /* a path, or NULL */
    char *own_mpi;       /* the file name of the MPI library that ours loads, or NULL */
    bool broken;
};

/* Takes over `finding`. The cure may be NULL. */
void conclude(struct examination *examination, enum verdict verdict, char *finding,
              const char *cure);

/* doctor_software.c; check_program needs what check_library has found. */
void check_library(struct examination *examination);
void check_launcher(struct examination *examination);
void check_program(struct examination *examination);
void check_debug_information(struct examination *examination);
void check_collections(struct examination *examination);

/* doctor_machine.c */
void check_counters(struct examination *examination);
void check_paranoia(struct examination *examination);
void check_clock(struct examination *examination);
void check_directory(struct examination *examination);

#endif
