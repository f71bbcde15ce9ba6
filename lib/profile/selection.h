/* What a selection keeps besides its public members. */
#ifndef RANKPROF_PROFILE_SELECTION_H
#define RANKPROF_PROFILE_SELECTION_H

#include "profile/columns.h"

/* Whether the stored totals and spreads of a table hold for the selection, once the rows of other
 * jobs are left out. */
bool selection_is_whole(const struct selection *selection, enum table_id table);

/* For a whole selection: whether it takes in the job of row n. */
bool selection_has_row(const struct selection *selection, enum table_id table, size_t number);

#endif
