/* The data caches of the processor that the rank starts on. */
#ifndef RANKPROF_ACCESS_MACHINE_H
#define RANKPROF_ACCESS_MACHINE_H

#include "format/encoder.h"

void machine_read(void);
void machine_save(struct encoder *encoder);

#endif
