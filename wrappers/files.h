/* MPI-IO: bytes and time for each file name. A write counts as sent and a read as received. */
#ifndef RANKPROF_WRAPPERS_FILES_H
#define RANKPROF_WRAPPERS_FILES_H

#include "wrappers/fortran.h"
#include "wrappers/requests.h"

void file_opened(struct call *call, struct text name, const void *file);
void note_write(struct call *call, handle_key file, MPI_Count count, handle_key type);
void note_read(struct call *call, handle_key file, const any_status *status);

/* For the half of a split collective that has no bytes to count. */
void note_write_time(struct call *call, handle_key file);
void note_read_time(struct call *call, handle_key file);

/* A read may stop short at the end of the file, so it counts once it is complete. */
void post_read(struct call *call, handle_key file, const void *request);
void post_write(struct call *call, handle_key file, const void *request);
void file_request_ended(const struct request *request, uint64_t bytes_read, uint64_t time);

void files_save(struct encoder *encoder);

#endif
