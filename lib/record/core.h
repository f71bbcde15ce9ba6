/* What the files of the recorder's core call among themselves. */
#ifndef RANKPROF_RECORD_CORE_H
#define RANKPROF_RECORD_CORE_H

#include "record/recorder.h"

/* Whether recorder_start has succeeded in this very process. */
bool recorder_is_running(void);

void parts_thread_began(struct thread_state *thread);
void parts_thread_ends(struct thread_state *thread);

bool threads_start(void);
void threads_save(struct encoder *encoder, uint64_t now);

void regions_thread_began(struct thread_state *thread);
void regions_thread_ends(struct thread_state *thread);
void regions_notify(enum recorder_event event);
void regions_save(struct encoder *encoder, uint64_t now);

#endif
