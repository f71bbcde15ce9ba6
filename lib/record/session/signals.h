/* Saves the profile when a signal ends the process, and otherwise stays out of the program's way.
 */
#ifndef RANKPROF_RECORD_SESSION_SIGNALS_H
#define RANKPROF_RECORD_SESSION_SIGNALS_H

void signals_start(void);

/* In the child of a fork: hands the signals back to the program. */
void signals_stop(void);

/* Call before the process ends by itself. If another thread is dying of a signal, this never
 * returns, so the process ends as it would have without the time that saving takes. If the calling
 * thread is within the program's handler of a crash, that crash is saved as the ending. */
void signals_before_ending(void);

#endif
